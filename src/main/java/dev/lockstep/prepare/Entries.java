package dev.lockstep.prepare;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.RefusedRowException;
import java.util.Arrays;

/** One row's non-zeros, checked, in column order and with repeats summed: the same whatever the storage. */
public final class Entries {
    private final Rows rows;
    public int[] columns = new int[16];
    public double[] values = new double[16];
    public int count;

    public Entries(Rows rows) {
        this.rows = rows;
    }

    public void load(int row) {
        int from = rows.offset(row);
        int to = rows.offset(row + 1);
        if (to - from > columns.length) {
            columns = new int[Math.max(to - from, 2 * columns.length)];
            values = new double[columns.length];
        }
        count = 0;
        boolean ascending = true;
        for (int i = from; i < to; i++) {
            int column = rows.isSparse() ? rows.indices()[i] : i - from;
            double value = valueAt(rows, i);
            if (column < 0 || column >= rows.features()) {
                throw new RefusedRowException(
                        row, "an index is " + column + "; it must be from 0 to " + (rows.features() - 1));
            }
            if (!Double.isFinite(value)) {
                throw new RefusedRowException(row, "feature " + column + " is " + value + "; it must be finite");
            }
            if (value != 0) {
                ascending &= count == 0 || column > columns[count - 1];
                columns[count] = column;
                values[count++] = value;
            }
        }
        if (!ascending) {
            sortAndMerge();
        }
    }

    /** Loads a row, and returns it as a sparse block of its own. */
    public Rows copyOf(int row) {
        load(row);
        return Rows.sparse(
                        new int[] {0, count},
                        Arrays.copyOf(columns, count),
                        Arrays.copyOf(values, count),
                        rows.features(),
                        new double[] {rows.label(row)})
                .withWeights(new double[] {rows.weight(row)});
    }

    static double valueAt(Rows rows, int offset) {
        return rows.precision() == Precision.DOUBLE ? rows.doubleValues()[offset] : rows.floatValues()[offset];
    }

    private void sortAndMerge() {
        double[] unsorted = Arrays.copyOf(values, count);
        long[] keys = new long[count];
        Arrays.setAll(keys, i -> (long) columns[i] << 32 | i);
        Arrays.sort(keys);
        count = 0;
        for (long key : keys) {
            int column = (int) (key >> 32);
            double sum = unsorted[(int) key] + (count > 0 && columns[count - 1] == column ? values[--count] : 0);
            columns[count] = column;
            values[count] = sum;
            count += sum == 0 ? 0 : 1;
        }
    }

    public static void checkLabelAndWeight(Rows rows, int row) {
        if (!Double.isFinite(rows.label(row))) {
            throw new RefusedRowException(row, "the label is " + rows.label(row) + "; it must be finite");
        }
        if (!(Double.isFinite(rows.weight(row)) && rows.weight(row) >= 0)) {
            throw new RefusedRowException(
                    row, "the weight is " + rows.weight(row) + "; it must be finite and not negative");
        }
    }
}
