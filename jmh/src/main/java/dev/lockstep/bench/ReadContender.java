package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import org.jspecify.annotations.Nullable;

/** The memory floor: one load from each cache line of the rows, in address order, and nothing else. */
final class ReadContender implements Contender {
    private final Rows rows;
    private final boolean isFloat;

    /** Keeps the loads alive. */
    long checksum;

    ReadContender(Workload work) {
        rows = work.rows;
        isFloat = work.cell.isFloat();
    }

    @Override
    public void pass() {
        checksum += isFloat ? read(rows.floatValues()) : read(rows.doubleValues());
        checksum += rows.isSparse() ? read(rows.indices()) : 0;
    }

    private static long read(double[] values) {
        long sum = 0;
        for (int i = 0; i < values.length; i += 8) {
            sum += Double.doubleToRawLongBits(values[i]);
        }
        return sum;
    }

    private static long read(float[] values) {
        long sum = 0;
        for (int i = 0; i < values.length; i += 16) {
            sum += Float.floatToRawIntBits(values[i]);
        }
        return sum;
    }

    private static long read(int[] values) {
        long sum = 0;
        for (int i = 0; i < values.length; i += 16) {
            sum += values[i];
        }
        return sum;
    }

    @Override
    public @Nullable LinearModel estimate() {
        return null;
    }
}
