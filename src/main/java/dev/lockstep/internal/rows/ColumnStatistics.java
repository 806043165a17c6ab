package dev.lockstep.internal.rows;

import java.io.Serializable;

/**
 * The statistics that scaling needs for each column, indexed by its slot in {@link Columns}. The rows' weights affect
 * only {@link #meanWeight}.
 */
public final class ColumnStatistics implements Serializable {
    private static final long serialVersionUID = 1;

    /**
     * The upper 32 bits of a double are a cheap logarithm: they rise by this with each doubling, and nearly evenly in
     * between.
     */
    private static final int OCTAVE = 1 << 20, BITS_OF_ONE = 1023 * OCTAVE;

    public final Columns columns;
    public final long[] nonZeros;
    public final double[] largestMagnitude;
    public long rows;
    private double weights;

    /** Welford's running mean and sum of squared deviations, and the sum of logarithms, over the non-zeros alone. */
    private final double[] nonZeroMean, nonZeroSquares, logarithms;

    public ColumnStatistics(Block data, Columns columns) {
        this.columns = columns;
        nonZeros = new long[columns.count];
        largestMagnitude = new double[columns.count];
        nonZeroMean = new double[columns.count];
        nonZeroSquares = new double[columns.count];
        logarithms = new double[columns.count];
        rows = data.size();
        data.forEach(this::add);
    }

    private void add(RowView row) {
        weights += row.weight;
        for (int at = row.from; at < row.to; at++) {
            double value = row.value(at), magnitude = Math.abs(value);
            if (value != 0) {
                int slot = columns.slot(row.column(at));
                double deviation = value - nonZeroMean[slot];
                nonZeroMean[slot] += deviation / (double) ++nonZeros[slot];
                nonZeroSquares[slot] += deviation * (value - nonZeroMean[slot]);
                logarithms[slot] += (int) (Double.doubleToRawLongBits(magnitude) >> 32) - BITS_OF_ONE;
                if (magnitude > largestMagnitude[slot]) {
                    largestMagnitude[slot] = magnitude;
                }
            }
        }
    }

    /** Merges in the statistics of other rows with the same slots. */
    public ColumnStatistics merge(ColumnStatistics other) {
        rows += other.rows;
        weights += other.weights;
        for (int slot = 0; slot < nonZeros.length; slot++) {
            long before = nonZeros[slot];
            nonZeros[slot] += other.nonZeros[slot];
            double part = (double) other.nonZeros[slot] / (double) Math.max(1, nonZeros[slot]);
            double gap = other.nonZeroMean[slot] - nonZeroMean[slot];
            nonZeroMean[slot] += part * gap;
            nonZeroSquares[slot] += other.nonZeroSquares[slot] + (double) before * part * gap * gap;
            logarithms[slot] += other.logarithms[slot];
            largestMagnitude[slot] = Math.max(largestMagnitude[slot], other.largestMagnitude[slot]);
        }
        return this;
    }

    /** From now on, describes rows whose weights have been divided by their mean. */
    public void normaliseWeights() {
        weights = (double) rows;
    }

    public double meanWeight() {
        return weights / (double) rows;
    }

    public boolean isBinary(int slot) {
        return nonZeroMean[slot] == 1 && nonZeroSquares[slot] == 0;
    }

    public double mean(int slot) {
        return nonZeroMean[slot] * share(slot);
    }

    public double deviation(int slot) {
        double between = share(slot) * (1 - share(slot)) * nonZeroMean[slot] * nonZeroMean[slot];
        return Math.sqrt(nonZeroSquares[slot] / (double) rows + between);
    }

    /** The root mean square of the non-zeros, or their largest magnitude where squares leave a double's range. */
    public double size(int slot) {
        double mean = nonZeroMean[slot], size = Math.sqrt(nonZeroSquares[slot] / (double) nonZeros[slot] + mean * mean);
        return size > 0 && Double.isFinite(size) ? size : largestMagnitude[slot];
    }

    /** The geometric mean of the non-zeros' magnitudes, within a few percent. No outlier moves it far. */
    public double typicalSize(int slot) {
        long bits = (long) (logarithms[slot] / (double) nonZeros[slot]) + BITS_OF_ONE;
        return Math.max(Double.MIN_NORMAL, Double.longBitsToDouble(bits << 32));
    }

    /** The share of rows in which the column is not zero. */
    public double share(int slot) {
        return (double) nonZeros[slot] / (double) rows;
    }

    /** The number of columns that are not zero throughout. */
    public int used() {
        int used = 0;
        for (long count : nonZeros) {
            used += count > 0 ? 1 : 0;
        }
        return used;
    }

    /** The mean number of non-zeros in a row. */
    public double rowLength() {
        long entries = 0;
        for (long count : nonZeros) {
            entries += count;
        }
        return (double) entries / (double) rows;
    }
}
