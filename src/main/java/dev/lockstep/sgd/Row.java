package dev.lockstep.sgd;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one row in the caller's arrays: a slice, dense or sparse, double or float, with a label and a
 * weight. Each setter takes O(1), allocates nothing, leaves the other properties as they were and returns this view.
 * A slice outside its arrays throws {@link IndexOutOfBoundsException}. Not thread-safe.
 */
public final class Row {
    private static final double[] NO_VALUES = {};

    Object values = NO_VALUES;
    int @Nullable [] indices;
    int from;
    int to;
    double label = Double.NaN;
    double weight = 1;

    /** Makes a view with no values, no label and weight 1. */
    public Row() {}

    /** Points the view at {@code length} dense values. */
    public Row dense(double[] values, int offset, int length) {
        return point(null, values, values.length, offset, length);
    }

    /** Points the view at {@code length} dense values. */
    public Row dense(float[] values, int offset, int length) {
        return point(null, values, values.length, offset, length);
    }

    /** Points the view at {@code count} sparse entries, at the same offset in both arrays. */
    public Row sparse(int[] indices, double[] values, int offset, int count) {
        return point(indices, values, Math.min(indices.length, values.length), offset, count);
    }

    /** Points the view at {@code count} sparse entries, at the same offset in both arrays. */
    public Row sparse(int[] indices, float[] values, int offset, int count) {
        return point(indices, values, Math.min(indices.length, values.length), offset, count);
    }

    /** Sets the label, which a step needs and a prediction does not. */
    public Row label(double label) {
        this.label = label;
        return this;
    }

    /** Sets the weight. A row of weight 0 is skipped. */
    public Row weight(double weight) {
        this.weight = weight;
        return this;
    }

    private Row point(int @Nullable [] newIndices, Object newValues, int capacity, int offset, int length) {
        from = Objects.checkFromIndexSize(offset, length, capacity);
        to = offset + length;
        // Storing a reference, even the same one, can cost a memory fence in G1's write barrier.
        if (values != newValues || indices != newIndices) {
            values = newValues;
            indices = newIndices;
        }
        return this;
    }
}
