package dev.lockstep.data;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Concatenation;
import dev.lockstep.internal.rows.ExternalRows;
import java.lang.reflect.Array;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Labelled rows, dense or compressed sparse (CSR), in the caller's arrays or buffers. Nothing is copied: refill them and
 * train on the same {@code Rows} again. Shapes are checked here, and contents when a row is used. Accessors take O(1)
 * and do not allocate, unless they say so. Threads may share an instance while no one writes to its contents.
 *
 * <p>Short rows train fastest in one flat array. Rows in buffers are copied through a small block on the heap, which an
 * optimizer, or a thread that scores them, allocates when they first come: about 50 KiB for each kind, or enough for the longest row.
 */
public final class Rows {
    private static final String NO_VALUES = "these rows hold no values, as all are 1; ask isOnes first";

    static {
        Internals.OF_ROWS.share(rows -> rows.block);
    }

    private final Block block;

    Rows(Block block) {
        this.block = block;
    }

    /**
     * Wraps one row of {@code features} values for each label, row after row.
     *
     * @throws IllegalArgumentException if the lengths disagree
     */
    public static Rows dense(double[] values, int features, double[] labels) {
        return dense(new Block(null, null, values, null, features, labels), Require.given("values", values).length);
    }

    /** As {@link #dense(double[], int, double[])}, for float values. */
    public static Rows dense(float[] values, int features, double[] labels) {
        return dense(new Block(null, null, null, values, features, labels), Require.given("values", values).length);
    }

    /**
     * Wraps an array for each row. All have the length of the first, which is the number of features. You may put other
     * arrays of that length in their places.
     *
     * @throws IllegalArgumentException if the lengths disagree
     */
    public static Rows dense(double[][] rows, double[] labels) {
        return ofArrays(rows, new ExternalRows(rows, null), labels);
    }

    /** As {@link #dense(double[][], double[])}, for float values. */
    public static Rows dense(float[][] rows, double[] labels) {
        return ofArrays(rows, new ExternalRows(null, rows), labels);
    }

    /**
     * As {@link #dense(double[], int, double[])}, for what remains in a buffer, which may be direct, memory-mapped or
     * read-only. Its position and limit are read now, and never changed.
     */
    public static Rows dense(DoubleBuffer values, int features, double[] labels) {
        ExternalRows external = new ExternalRows(null, Require.given("values", values), null);
        return dense(new Block(null, external, features, labels), values.remaining());
    }

    /** As {@link #dense(DoubleBuffer, int, double[])}, for float values. */
    public static Rows dense(FloatBuffer values, int features, double[] labels) {
        ExternalRows external = new ExternalRows(null, null, Require.given("values", values));
        return dense(new Block(null, external, features, labels), values.remaining());
    }

    /**
     * Wraps CSR arrays: row i has the entries from {@code offsets[i]} up to {@code offsets[i + 1]}. Its indices are
     * zero-based and in any order; a repeated one counts as the sum of its values.
     *
     * @throws IllegalArgumentException if the lengths disagree, or the offsets fall or leave the arrays
     */
    public static Rows sparse(int[] offsets, int[] indices, double[] values, int features, double[] labels) {
        return sparse(
                new Block(offsets, indices, values, null, features, labels),
                offsets,
                Require.given("indices", indices).length,
                Require.given("values", values).length);
    }

    /** As {@link #sparse(int[], int[], double[], int, double[])}, for float values. */
    public static Rows sparse(int[] offsets, int[] indices, float[] values, int features, double[] labels) {
        return sparse(
                new Block(offsets, indices, null, values, features, labels),
                offsets,
                Require.given("indices", indices).length,
                Require.given("values", values).length);
    }

    /** As {@link #sparse(int[], int[], double[], int, double[])}, where every value is 1. That saves storing and reading them. */
    public static Rows ones(int[] offsets, int[] indices, int features, double[] labels) {
        Block block = new Block(offsets, Require.given("indices", indices), null, null, features, labels);
        return sparse(block, offsets, indices.length, indices.length);
    }

    /** As {@link #sparse(int[], int[], double[], int, double[])}, for what remains in {@linkplain #dense(DoubleBuffer, int, double[]) buffers}. */
    public static Rows sparse(int[] offsets, IntBuffer indices, DoubleBuffer values, int features, double[] labels) {
        ExternalRows external =
                new ExternalRows(Require.given("indices", indices), Require.given("values", values), null);
        return sparse(new Block(offsets, external, features, labels), offsets, indices.remaining(), values.remaining());
    }

    /** As {@link #sparse(int[], IntBuffer, DoubleBuffer, int, double[])}, for float values. */
    public static Rows sparse(int[] offsets, IntBuffer indices, FloatBuffer values, int features, double[] labels) {
        ExternalRows external =
                new ExternalRows(Require.given("indices", indices), null, Require.given("values", values));
        return sparse(new Block(offsets, external, features, labels), offsets, indices.remaining(), values.remaining());
    }

    /** As {@link #sparse(int[], IntBuffer, DoubleBuffer, int, double[])}, where every value is 1. */
    public static Rows ones(int[] offsets, IntBuffer indices, int features, double[] labels) {
        ExternalRows external = new ExternalRows(Require.given("indices", indices), null, null);
        return sparse(
                new Block(offsets, external, features, labels), offsets, indices.remaining(), indices.remaining());
    }

    /**
     * Returns a copy of several blocks as one, in O(entries). It is as wide as the widest, and dense, float
     * or of ones if all of them are.
     *
     * @throws IllegalArgumentException if they have more than 2³¹ − 9 rows or entries
     */
    public static Rows concat(List<Rows> blocks) {
        Stream<Block> each = Require.given("blocks", blocks).stream().map(rows -> Require.given("a block", rows).block);
        return new Rows(Concatenation.of(each.toList()));
    }

    private static Rows ofArrays(Object[] rows, ExternalRows external, double[] labels) {
        checkLength(
                "rows",
                Require.given("rows", rows).length,
                Require.given("labels", labels).length,
                "one for each label");
        int features = rows.length == 0 ? 0 : Array.getLength(Require.given("rows[0]", rows[0]));
        for (int i = 1; i < rows.length; i++) {
            if (rows[i] == null || Array.getLength(rows[i]) != features) {
                String name = "rows[" + i + "]";
                checkLength(name, Array.getLength(Require.given(name, rows[i])), features, "as rows[0] has");
            }
        }
        return new Rows(new Block(null, external, features, labels));
    }

    private static Rows dense(Block block, int values) {
        checkFeaturesAndLabels(block);
        checkLength(nameOfValues(block), values, (long) block.features * block.size(), "features times labels");
        return new Rows(block);
    }

    private static Rows sparse(Block block, int[] offsets, int indices, int values) {
        checkFeaturesAndLabels(block);
        checkLength("offsets", Require.given("offsets", offsets).length, block.size() + 1L, "one more than labels");
        checkLength(nameOfValues(block), values, indices, "one for each index");
        for (int i = 0, previous = 0; i < offsets.length; previous = offsets[i++]) {
            if (offsets[i] < previous || offsets[i] > values) {
                Require.that(false, "offsets[" + i + "]", offsets[i], "from " + previous + " to " + values);
            }
        }
        return new Rows(block);
    }

    private static String nameOfValues(Block block) {
        return block.external == null ? "values" : "what remains of values, from its position to its limit,";
    }

    private static void checkFeaturesAndLabels(Block block) {
        Require.that(block.features >= 0, "features", block.features, "0 or more");
        Require.given("labels", block.labels);
    }

    private static void checkLength(String name, int length, long needed, String rule) {
        if (length != needed) {
            throw new IllegalArgumentException(name + " has length " + length + "; it needs " + needed + ", " + rule);
        }
    }

    /**
     * Returns the same rows with one weight each.
     *
     * @throws IllegalArgumentException if there is not one weight for each row
     */
    public Rows withWeights(double[] weights) {
        checkLength("weights", Require.given("weights", weights).length, size(), "one for each row");
        return new Rows(block.with(block.labels, weights));
    }

    /**
     * Returns the same rows with other labels.
     *
     * @throws IllegalArgumentException if there is not one label for each row
     */
    public Rows withLabels(double[] labels) {
        checkLength("labels", Require.given("labels", labels).length, size(), "one for each row");
        return new Rows(block.with(labels, block.weights));
    }

    /** Returns the number of rows. */
    public int size() {
        return block.size();
    }

    /** Returns the number of columns. */
    public int features() {
        return block.features;
    }

    /** Returns whether the rows are CSR. */
    public boolean isSparse() {
        return block.isSparse();
    }

    /** Returns whether the rows are indices alone, whose values are all 1. */
    public boolean isOnes() {
        return block.isOnes();
    }

    /** Returns the type of the values; double for rows of ones. */
    public Precision precision() {
        return block.floats != null ? Precision.FLOAT : Precision.DOUBLE;
    }

    /** Returns a row's label. */
    public double label(int row) {
        return block.labels[row];
    }

    /** Returns a row's weight, which is 1 unless weights were given. */
    public double weight(int row) {
        return block.weight(row);
    }

    /**
     * Returns where a row starts in the values; it ends at {@code offset(row + 1)}.
     *
     * @throws IllegalStateException if each row has an array of its own
     */
    public int offset(int row) {
        if (block.external != null && !block.external.isBuffered()) {
            throw new IllegalStateException("each of these rows has an array of its own");
        }
        return block.from(block.isSparse() ? row : Objects.checkIndex(row, size() + 1));
    }

    /**
     * Returns the wrapped values.
     *
     * @throws IllegalStateException if they are floats, {@linkplain #isOnes ones}, or not in one array
     */
    public double[] doubleValues() {
        return held(block.doubles, block.isOnes() ? NO_VALUES : "these rows hold floats");
    }

    /**
     * Returns the wrapped values.
     *
     * @throws IllegalStateException if they are doubles, ones, or not in one array
     */
    public float[] floatValues() {
        return held(block.floats, block.isOnes() ? NO_VALUES : "these rows hold doubles");
    }

    /**
     * Returns the wrapped column indices.
     *
     * @throws IllegalStateException if the rows are dense, or in buffers
     */
    public int[] indices() {
        return held(block.indices, "dense rows have no indices");
    }

    private <A> A held(@Nullable A array, String otherwise) {
        if (block.external != null) {
            throw new IllegalStateException("these rows are in buffers or in an array each, not in one array");
        }
        if (array == null) {
            throw new IllegalStateException(otherwise);
        }
        return array;
    }
}
