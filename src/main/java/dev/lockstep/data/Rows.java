package dev.lockstep.data;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Concatenation;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Labelled rows, dense or compressed sparse (CSR), in the caller's arrays. Nothing is copied: refill the arrays and
 * train on the same {@code Rows} again. Shapes are checked here, and contents when a row is used. Accessors take O(1)
 * and do not allocate. Threads may share an instance while no one writes to its arrays.
 */
public final class Rows {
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
        return dense(new Block(null, null, values, null, features, labels));
    }

    /** As {@link #dense(double[], int, double[])}, for float values. */
    public static Rows dense(float[] values, int features, double[] labels) {
        return dense(new Block(null, null, null, values, features, labels));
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
                Require.given("values", values).length);
    }

    /** As {@link #sparse(int[], int[], double[], int, double[])}, for float values. */
    public static Rows sparse(int[] offsets, int[] indices, float[] values, int features, double[] labels) {
        return sparse(
                new Block(offsets, indices, null, values, features, labels),
                offsets,
                Require.given("values", values).length);
    }

    /** As {@link #sparse(int[], int[], double[], int, double[])}, where every value is 1. That is faster than storing them. */
    public static Rows ones(int[] offsets, int[] indices, int features, double[] labels) {
        Block block = new Block(offsets, Require.given("indices", indices), null, null, features, labels);
        return sparse(block, offsets, indices.length);
    }

    /**
     * Returns a copy of several blocks as one, in O(entries). It is as wide as the widest, and dense, float
     * or of ones if all of them are.
     *
     * @throws IllegalArgumentException if they have more than 2³¹ − 9 rows or entries
     */
    public static Rows concat(List<Rows> blocks) {
        Stream<Block> each = Require.given("blocks", blocks).stream()
                .map(rows -> Require.given("a block", rows).block.current());
        return new Rows(Concatenation.of(each.toList()));
    }

    private static Rows dense(Block block) {
        checkFeaturesAndLabels(block);
        int values = block.doubles != null ? block.doubles.length : Require.given("values", block.floats).length;
        checkLength("values", values, (long) block.features * block.size(), "features times labels");
        return new Rows(block);
    }

    private static Rows sparse(Block block, int[] offsets, int values) {
        checkFeaturesAndLabels(block);
        checkLength("offsets", Require.given("offsets", offsets).length, block.size() + 1L, "one more than labels");
        checkLength("values", values, Require.given("indices", block.indices).length, "one for each index");
        for (int i = 0, previous = 0; i < offsets.length; previous = offsets[i++]) {
            if (offsets[i] < previous || offsets[i] > values) {
                Require.that(false, "offsets[" + i + "]", offsets[i], "from " + previous + " to " + values);
            }
        }
        return new Rows(block);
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
        return block.current().isOnes();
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

    /** Returns where a row starts in the values; it ends at {@code offset(row + 1)}. */
    public int offset(int row) {
        return block.from(block.isSparse() ? row : Objects.checkIndex(row, size() + 1));
    }

    /**
     * Returns the wrapped values. Rows of ones have none, so the first call allocates them, in O(entries); from then on
     * these are ordinary sparse rows, and see what you write there.
     *
     * @throws IllegalStateException if they are floats
     */
    public double[] doubleValues() {
        block.spellOutOnes();
        return held(block.current().doubles, "these rows hold floats");
    }

    /**
     * Returns the wrapped values.
     *
     * @throws IllegalStateException if they are doubles
     */
    public float[] floatValues() {
        return held(block.floats, "these rows hold doubles");
    }

    /**
     * Returns the wrapped column indices.
     *
     * @throws IllegalStateException if the rows are dense
     */
    public int[] indices() {
        return held(block.indices, "dense rows have no indices");
    }

    private static <A> A held(@Nullable A array, String otherwise) {
        if (array == null) {
            throw new IllegalStateException(otherwise);
        }
        return array;
    }
}
