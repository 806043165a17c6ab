package dev.lockstep.sgd;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import org.jspecify.annotations.Nullable;

/**
 * What makes a row acceptable. Throughout this package a row is {@code (indices, values, from, to)}: values is a
 * {@code double[]} or a {@code float[]}, and indices is null when the row is dense.
 */
final class RowRules {
    /** The index of a row that is in no block. */
    static final int ALONE = -1;

    private RowRules() {}

    static Object values(Rows rows) {
        return rows.precision() == Precision.DOUBLE ? rows.doubleValues() : rows.floatValues();
    }

    static int @Nullable [] indices(Rows rows) {
        return rows.isSparse() ? rows.indices() : null;
    }

    static double value(Object values, int at) {
        return values instanceof double[] doubles ? doubles[at] : ((float[]) values)[at];
    }

    static boolean isLabel(double label, boolean classes) {
        return classes ? Math.abs(label) == 1 : Double.isFinite(label);
    }

    /** Whether a row with this label and weight takes a step, its values permitting. */
    static boolean isOrdinary(double label, double weight, boolean classes) {
        return isLabel(label, classes) && weight > 0 && weight <= Double.MAX_VALUE;
    }

    static void checkLabelAndWeight(int row, double label, double weight, boolean classes) {
        if (!isLabel(label, classes)) {
            throw new RefusedRowException(
                    row, "the label is " + label + "; it must be " + (classes ? "-1 or +1" : "finite"));
        }
        if (!(weight >= 0 && weight <= Double.MAX_VALUE)) {
            throw new RefusedRowException(row, "the weight is " + weight + "; it must be finite and not negative");
        }
    }

    static void checkSameLength(int[] indices, double[] values) {
        if (indices.length != values.length) {
            throw new RefusedRowException(
                    ALONE, "there are " + indices.length + " indices and " + values.length + " values");
        }
    }

    static void checkExtent(int row, int @Nullable [] indices, int from, int to, int features) {
        if (indices == null && to - from != features) {
            throw new RefusedRowException(
                    row, "the row has " + (to - from) + " values; it must have " + features + ", one for each feature");
        }
        if (indices != null && !isInside(indices, from, to)) {
            throw new RefusedRowException(
                    row, "its offsets are " + from + " and " + to + "; they must rise within 0 to " + indices.length);
        }
    }

    static boolean isInside(int[] indices, int from, int to) {
        return 0 <= from && from <= to && to <= indices.length;
    }

    /** Reads every entry, so steps call this only once a score has come out non-finite. */
    static void checkEntries(
            int row, int @Nullable [] indices, Object values, int from, int to, int features, Precision precision) {
        for (int i = from; i < to; i++) {
            int feature = indices == null ? i - from : indices[i];
            if (feature < 0 || feature >= features) {
                throw new RefusedRowException(
                        row, "an index is " + feature + "; it must be from 0 to " + (features - 1));
            }
            double value = value(values, i);
            if (!Double.isFinite(value)) {
                throw new RefusedRowException(row, "feature " + feature + " is " + value + "; it must be finite");
            }
            if (precision == Precision.FLOAT && Float.isInfinite((float) value)) {
                throw new RefusedRowException(row, "feature " + feature + " is " + value + "; it must fit a float");
            }
        }
    }
}
