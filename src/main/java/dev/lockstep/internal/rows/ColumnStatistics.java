package dev.lockstep.internal.rows;

import java.io.Serializable;
import java.util.function.IntUnaryOperator;

/** What scaling needs to know of each column. A column may go under another number, its slot. */
public final class ColumnStatistics implements Serializable {
    private static final long serialVersionUID = 1;

    public final long[] nonZeros;
    public final double[] largestMagnitude;
    public final boolean[] notBinary;
    public long rows;

    /** Welford's running mean and sum of squared deviations, over the non-zeros alone. */
    private final double[] nonZeroMean, nonZeroSquares;

    public ColumnStatistics(Block data, IntUnaryOperator slotOf, int slots) {
        nonZeros = new long[slots];
        largestMagnitude = new double[slots];
        notBinary = new boolean[slots];
        nonZeroMean = new double[slots];
        nonZeroSquares = new double[slots];
        rows = data.size();
        data.forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                if (row.value(at) != 0) {
                    add(slotOf.applyAsInt(row.column(at)), row.value(at));
                }
            }
        });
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

    public double mean(int slot) {
        return nonZeroMean[slot] * share(slot);
    }

    public double deviation(int slot) {
        double between = share(slot) * (1 - share(slot)) * nonZeroMean[slot] * nonZeroMean[slot];
        return Math.sqrt(nonZeroSquares[slot] / (double) rows + between);
    }

    /** The share of rows in which the column is not zero. */
    public double share(int slot) {
        return (double) nonZeros[slot] / (double) rows;
    }
}
