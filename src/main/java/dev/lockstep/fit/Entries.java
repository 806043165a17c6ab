package dev.lockstep.fit;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;

/** One row's non-zeros, checked, in column order and with repeats summed: the same whatever the storage. */
final class Entries {
    private final Rows rows;
    int[] columns = new int[16];
    double[] values = new double[16];
    int count;

    Entries(Rows rows) {
        this.rows = rows;
    }

    void load(int row) {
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
            double value = rows.precision() == Precision.DOUBLE ? rows.doubleValues()[i] : rows.floatValues()[i];
            if (column < 0 || column >= rows.features()) {
                throw refuse(row, "an index is " + column + "; it must be from 0 to " + (rows.features() - 1));
            }
            if (!Double.isFinite(value)) {
                throw refuse(row, "feature " + column + " is " + value + "; it must be finite");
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

    double squaredNorm() {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i] * values[i];
        }
        return sum;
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

    static IllegalArgumentException refuse(int row, String cause) {
        return new IllegalArgumentException("row " + row + ": " + cause);
    }
}
