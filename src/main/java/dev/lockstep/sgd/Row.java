package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.RowView;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one row in the caller's arrays: a slice, dense or sparse, double or float, with a label and a
 * weight. Each setter takes O(1), allocates nothing, leaves the other properties as they were and returns this view.
 * A slice outside its arrays throws {@link IndexOutOfBoundsException}. Not thread-safe.
 */
public final class Row {
    private final RowView view = new RowView().point(null, new double[0], null, 0, 0);

    /** Makes a view with no values, no label and weight 1. */
    public Row() {}

    /** Points the view at {@code length} dense values. */
    public Row dense(double[] values, int offset, int length) {
        return point(null, values, null, offset, length);
    }

    /** Points the view at {@code length} dense values. */
    public Row dense(float[] values, int offset, int length) {
        return point(null, null, values, offset, length);
    }

    /** Points the view at {@code count} sparse entries, at the same offset in both arrays. */
    public Row sparse(int[] indices, double[] values, int offset, int count) {
        return point(Require.given("indices", indices), values, null, offset, count);
    }

    /** Points the view at {@code count} sparse entries, at the same offset in both arrays. */
    public Row sparse(int[] indices, float[] values, int offset, int count) {
        return point(Require.given("indices", indices), null, values, offset, count);
    }

    /** Points the view at {@code count} sparse entries whose values are all 1. That is faster than storing them. */
    public Row ones(int[] indices, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, Require.given("indices", indices).length);
        view.point(indices, null, null, offset, offset + count);
        return this;
    }

    /** Sets the label, which a step needs and a prediction does not. */
    public Row label(double label) {
        view.label = label;
        return this;
    }

    /** Sets the weight. A row of weight 0 is skipped. */
    public Row weight(double weight) {
        view.weight = weight;
        return this;
    }

    private Row point(int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int at, int n) {
        int capacity = doubles != null ? doubles.length : Require.given("values", floats).length;
        Objects.checkFromIndexSize(at, n, indices == null ? capacity : Math.min(capacity, indices.length));
        view.point(indices, doubles, floats, at, at + n);
        return this;
    }

    static RowView viewOf(Row row) {
        return Require.given("row", row).view;
    }
}
