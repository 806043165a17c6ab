package dev.lockstep.prepare;

import dev.lockstep.data.Rows;
import java.io.Serializable;
import java.util.function.IntUnaryOperator;

/** What scaling needs to know of each column, over the rows that have weight. A column may go under another number, its slot. */
public final class ColumnStatistics implements Serializable {
    private static final long serialVersionUID = 1;

    final long[] nonZeros;
    final double[] largestMagnitude;
    final boolean[] notBinary;
    private long rows;

    /** Welford's running mean and sum of squared deviations, over the non-zeros alone. */
    private final double[] nonZeroMean;

    private final double[] nonZeroSquares;

    public ColumnStatistics(Rows data, IntUnaryOperator slotOf, int slots) {
        nonZeros = new long[slots];
        largestMagnitude = new double[slots];
        notBinary = new boolean[slots];
        nonZeroMean = new double[slots];
        nonZeroSquares = new double[slots];
        Entries entries = new Entries(data);
        for (int row = 0; row < data.size(); row++) {
            entries.load(row);
            if (data.weight(row) > 0) {
                rows++;
                for (int i = 0; i < entries.count; i++) {
                    add(slotOf.applyAsInt(entries.columns[i]), entries.values[i]);
                }
            }
        }
    }

    private void add(int slot, double value) {
        double deviation = value - nonZeroMean[slot];
        nonZeroMean[slot] += deviation / (double) ++nonZeros[slot];
        nonZeroSquares[slot] += deviation * (value - nonZeroMean[slot]);
        largestMagnitude[slot] = Math.max(largestMagnitude[slot], Math.abs(value));
        notBinary[slot] |= value != 1;
    }

    /** Takes in the statistics of other rows with the same slots. */
    public void merge(ColumnStatistics other) {
        rows += other.rows;
        for (int slot = 0; slot < nonZeros.length; slot++) {
            long before = nonZeros[slot];
            nonZeros[slot] += other.nonZeros[slot];
            double part = (double) other.nonZeros[slot] / (double) Math.max(1, nonZeros[slot]);
            double gap = other.nonZeroMean[slot] - nonZeroMean[slot];
            nonZeroMean[slot] += part * gap;
            nonZeroSquares[slot] += other.nonZeroSquares[slot] + (double) before * part * gap * gap;
            largestMagnitude[slot] = Math.max(largestMagnitude[slot], other.largestMagnitude[slot]);
            notBinary[slot] |= other.notBinary[slot];
        }
    }

    public long rows() {
        return rows;
    }

    double mean(int slot) {
        return nonZeroMean[slot] * share(slot);
    }

    double deviation(int slot) {
        double between = share(slot) * (1 - share(slot)) * nonZeroMean[slot] * nonZeroMean[slot];
        return Math.sqrt(nonZeroSquares[slot] / (double) rows + between);
    }

    /** The share of rows in which the column is not zero. */
    double share(int slot) {
        return (double) nonZeros[slot] / (double) rows;
    }
}
