package dev.lockstep.internal.rows;

import org.jspecify.annotations.Nullable;

/**
 * The only row type of the internal packages: a range of someone else's arrays, with a label and a weight. Reusable.
 */
public final class RowView {
    /** The number of a row that is in no block. */
    public static final int ALONE = -1;

    static final int[] NO_INDICES = {};
    static final double[] NO_DOUBLES = {};
    static final float[] NO_FLOATS = {};

    /** Null for a dense row. */
    public int @Nullable [] indices;

    /** The values are in this array or the next, and the other is null. A sparse row of ones has neither. */
    public double @Nullable [] doubles;

    public float @Nullable [] floats;
    public int from, to;
    public double label = Double.NaN;
    public double weight = 1;

    /** The row's index in its block, for error messages. */
    public int number = ALONE;

    /** These hold copies of rows that are in buffers or are computed. They grow to fit the longest. */
    private int[] ownIndices = NO_INDICES;

    private double[] ownDoubles = NO_DOUBLES;
    private float[] ownFloats = NO_FLOATS;

    public RowView point(
            int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        // Storing a reference, even the same one, can cost a memory fence in G1's write barrier.
        if (this.doubles != doubles || this.floats != floats || this.indices != indices) {
            this.indices = indices;
            this.doubles = doubles;
            this.floats = floats;
        }
        this.from = from;
        this.to = to;
        return this;
    }

    /** Points the view at a row of weight 1 that is in no block. */
    public RowView alone(
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to,
            double label) {
        number = ALONE;
        weight = 1;
        this.label = label;
        return point(indices, doubles, floats, from, to);
    }

    /** Points the view at {@code length} entries in arrays of its own, for the caller to fill. */
    public void pointAtOwn(boolean withIndices, boolean withDoubles, boolean withFloats, int length) {
        if (withIndices && ownIndices.length < length) {
            ownIndices = new int[roomFor(length)];
        }
        if (withDoubles && ownDoubles.length < length) {
            ownDoubles = new double[roomFor(length)];
        }
        if (withFloats && ownFloats.length < length) {
            ownFloats = new float[roomFor(length)];
        }
        point(
                withIndices ? ownIndices : null,
                withDoubles ? ownDoubles : null,
                withFloats ? ownFloats : null,
                0,
                length);
    }

    private static int roomFor(int length) {
        return Math.max(length, length + length / 4);
    }

    /** Drops the references to the caller's arrays, so that they can be collected. */
    public void release() {
        indices = null;
        doubles = null;
        floats = null;
    }

    public boolean isSparse() {
        return indices != null;
    }

    /** Returns an entry's column. As in {@link #value}, {@code at} runs from {@link #from} up to {@link #to}. */
    public int column(int at) {
        return indices == null ? at - from : indices[at];
    }

    public double value(int at) {
        return doubles != null ? doubles[at] : floats != null ? floats[at] : 1;
    }
}
