package dev.lockstep.data;

import dev.lockstep.internal.Require;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Labelled rows, dense or compressed sparse (CSR), in the caller's arrays. Nothing is copied: refill the arrays and
 * train on the same {@code Rows} again. Shapes are checked here, and contents when a row is used. Accessors take O(1)
 * and do not allocate. Threads may share an instance while no one writes to its arrays.
 */
public final class Rows {
    static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

    private final Object values;
    private final int @Nullable [] indices;
    private final int @Nullable [] offsets;
    private final int features;
    private final double[] labels;
    private final double @Nullable [] weights;

    private Rows(
            Object values,
            int @Nullable [] indices,
            int @Nullable [] offsets,
            int features,
            double[] labels,
            double @Nullable [] weights) {
        this.values = values;
        this.indices = indices;
        this.offsets = offsets;
        this.features = features;
        this.labels = labels;
        this.weights = weights;
    }

    /**
     * Wraps one row of {@code features} values for each label, row after row.
     *
     * @throws IllegalArgumentException if the lengths disagree
     */
    public static Rows dense(double[] values, int features, double[] labels) {
        return checkedDense(values, features, labels);
    }

    /** As {@link #dense(double[], int, double[])}, for float values. */
    public static Rows dense(float[] values, int features, double[] labels) {
        return checkedDense(values, features, labels);
    }

    /**
     * Wraps CSR arrays: row i has the entries from {@code offsets[i]} up to {@code offsets[i + 1]}. Its indices are
     * zero-based and in any order; a repeated one counts as the sum of its values.
     *
     * @throws IllegalArgumentException if the lengths disagree, or the offsets fall or leave the arrays
     */
    public static Rows sparse(int[] offsets, int[] indices, double[] values, int features, double[] labels) {
        return checkedSparse(offsets, indices, values, features, labels);
    }

    /** As {@link #sparse(int[], int[], double[], int, double[])}, for float values. */
    public static Rows sparse(int[] offsets, int[] indices, float[] values, int features, double[] labels) {
        return checkedSparse(offsets, indices, values, features, labels);
    }

    /**
     * Returns a copy of several sparse blocks as one, which is as wide as the widest, in O(entries).
     *
     * @throws IllegalArgumentException if a block is dense, their types differ, or they have more than 2³¹ − 9 rows or entries
     */
    public static Rows concat(List<Rows> blocks) {
        Precision type = blocks.isEmpty() ? Precision.DOUBLE : blocks.get(0).precision();
        if (!blocks.stream().allMatch(block -> block.isSparse() && block.precision() == type)) {
            throw new IllegalArgumentException("the blocks must all be sparse, and of one precision");
        }
        long rows = blocks.stream().mapToLong(Rows::size).sum();
        long entries = blocks.stream()
                .mapToLong(block -> block.offset(block.size()) - block.offset(0))
                .sum();
        Require.that(
                Math.max(rows, entries) <= MAX_LENGTH,
                "the number of rows or entries",
                Math.max(rows, entries),
                "at most 2^31 - 9");
        int[] offsets = new int[(int) rows + 1];
        int[] indices = new int[(int) entries];
        Object values = type == Precision.DOUBLE ? new double[indices.length] : new float[indices.length];
        double[] labels = new double[(int) rows];
        double[] weights = blocks.stream().allMatch(block -> block.weights == null) ? null : new double[labels.length];
        int row = 0;
        for (Rows block : blocks) {
            int from = block.offset(0);
            int to = offsets[row];
            System.arraycopy(block.indices(), from, indices, to, block.offset(block.size()) - from);
            System.arraycopy(block.values, from, values, to, block.offset(block.size()) - from);
            for (int i = 0; i < block.size(); i++, row++) {
                offsets[row + 1] = to + block.offset(i + 1) - from;
                labels[row] = block.labels[i];
                if (weights != null) {
                    weights[row] = block.weight(i);
                }
            }
        }
        return new Rows(
                values,
                indices,
                offsets,
                blocks.stream().mapToInt(Rows::features).max().orElse(0),
                labels,
                weights);
    }

    private static Rows checkedDense(Object values, int features, double[] labels) {
        checkFeatures(features);
        checkLength("values", Array.getLength(values), (long) features * labels.length, "features times labels");
        return new Rows(values, null, null, features, labels, null);
    }

    private static Rows checkedSparse(int[] offsets, int[] indices, Object values, int features, double[] labels) {
        checkFeatures(features);
        checkLength("offsets", offsets.length, labels.length + 1L, "one more than labels");
        checkLength("values", Array.getLength(values), indices.length, "one for each index");
        int previous = 0;
        for (int i = 0; i < offsets.length; i++) {
            if (offsets[i] < previous || offsets[i] > indices.length) {
                throw new IllegalArgumentException("offsets[" + i + "] is " + offsets[i] + "; it must be from "
                        + previous + " to " + indices.length);
            }
            previous = offsets[i];
        }
        return new Rows(values, indices, offsets, features, labels, null);
    }

    private static void checkFeatures(int features) {
        if (features < 0) {
            throw new IllegalArgumentException("features is " + features + "; it must not be negative");
        }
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
        checkLength("weights", weights.length, size(), "one for each row");
        return new Rows(values, indices, offsets, features, labels, weights);
    }

    /**
     * Returns the same rows with other labels.
     *
     * @throws IllegalArgumentException if there is not one label for each row
     */
    public Rows withLabels(double[] labels) {
        checkLength("labels", labels.length, size(), "one for each row");
        return new Rows(values, indices, offsets, features, labels, weights);
    }

    /** Returns the number of rows. */
    public int size() {
        return labels.length;
    }

    /** Returns the number of columns. */
    public int features() {
        return features;
    }

    /** Returns whether the rows are CSR. */
    public boolean isSparse() {
        return indices != null;
    }

    /** Returns the type of the values. */
    public Precision precision() {
        return values instanceof float[] ? Precision.FLOAT : Precision.DOUBLE;
    }

    /** Returns a row's label. */
    public double label(int row) {
        return labels[row];
    }

    /** Returns a row's weight, which is 1 unless weights were given. */
    public double weight(int row) {
        return weights == null ? 1 : weights[row];
    }

    /** Returns where a row starts in the values; it ends at {@code offset(row + 1)}. */
    public int offset(int row) {
        return offsets == null ? Objects.checkIndex(row, labels.length + 1) * features : offsets[row];
    }

    /**
     * Returns the wrapped values.
     *
     * @throws IllegalStateException if they are floats
     */
    public double[] doubleValues() {
        if (values instanceof double[] doubles) {
            return doubles;
        }
        throw new IllegalStateException("these rows hold floats");
    }

    /**
     * Returns the wrapped values.
     *
     * @throws IllegalStateException if they are doubles
     */
    public float[] floatValues() {
        if (values instanceof float[] floats) {
            return floats;
        }
        throw new IllegalStateException("these rows hold doubles");
    }

    /**
     * Returns the wrapped column indices.
     *
     * @throws IllegalStateException if the rows are dense
     */
    public int[] indices() {
        if (indices == null) {
            throw new IllegalStateException("dense rows have no indices");
        }
        return indices;
    }
}
