package dev.lockstep.prepare;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Arrays for rows in any storage and precision, to be filled in order. */
public final class RowStore {
    private final boolean dense;
    private final int features;
    private final double[] labels;
    private final int[] offsets;
    private final int[] indices;
    private final Object values;
    private int size;

    RowStore(boolean dense, Precision precision, int features, double[] labels, int capacity) {
        this.dense = dense;
        this.features = features;
        this.labels = labels;
        offsets = new int[dense ? 0 : labels.length + 1];
        indices = new int[dense ? 0 : capacity];
        values = precision == Precision.DOUBLE ? new double[capacity] : new float[capacity];
    }

    Rows rows() {
        if (values instanceof double[] doubles) {
            return dense
                    ? Rows.dense(doubles, features, labels)
                    : Rows.sparse(offsets, indices, doubles, features, labels);
        }
        float[] floats = (float[]) values;
        return dense ? Rows.dense(floats, features, labels) : Rows.sparse(offsets, indices, floats, features, labels);
    }

    void add(int row, int feature, double value) {
        int at = dense ? row * features + feature : size++;
        if (!dense) {
            indices[at] = feature;
        }
        if (values instanceof double[] doubles) {
            doubles[at] = value;
        } else {
            ((float[]) values)[at] = (float) value;
        }
    }

    void endRow(int row) {
        if (!dense) {
            offsets[row + 1] = size;
        }
    }

    /** Makes a row the copy of {@code source}'s values from one offset to another. Rows must come in order from 0. */
    void copy(int row, Rows source, int from, int to) {
        int at = dense ? row * features : offsets[row];
        Object sourceValues = values instanceof double[] ? source.doubleValues() : source.floatValues();
        System.arraycopy(sourceValues, from, values, at, to - from);
        if (!dense) {
            System.arraycopy(source.indices(), from, indices, at, to - from);
            offsets[row + 1] = at + (to - from);
        }
    }

    /** Returns a copy of the rows' weights, or null if all are 1. */
    public static double @Nullable [] weightsOf(Rows rows) {
        boolean weighted = IntStream.range(0, rows.size()).anyMatch(row -> rows.weight(row) != 1);
        return weighted
                ? IntStream.range(0, rows.size()).mapToDouble(rows::weight).toArray()
                : null;
    }
}
