package dev.lockstep.fit;

import dev.lockstep.data.Rows;

/** What scaling needs to know of each column, over the rows that have weight. */
final class ColumnStatistics {
    final int[] nonZeros;
    final double[] largestMagnitude;
    final boolean[] notBinary;
    int rows;

    /** Welford's running mean and sum of squared deviations, over the non-zeros alone. */
    private final double[] nonZeroMean;

    private final double[] nonZeroSquares;

    ColumnStatistics(Rows data) {
        nonZeros = new int[data.features()];
        largestMagnitude = new double[data.features()];
        notBinary = new boolean[data.features()];
        nonZeroMean = new double[data.features()];
        nonZeroSquares = new double[data.features()];
        Entries entries = new Entries(data);
        for (int row = 0; row < data.size(); row++) {
            entries.load(row);
            if (data.weight(row) > 0) {
                rows++;
                for (int i = 0; i < entries.count; i++) {
                    add(entries.columns[i], entries.values[i]);
                }
            }
        }
    }

    private void add(int column, double value) {
        double deviation = value - nonZeroMean[column];
        nonZeroMean[column] += deviation / ++nonZeros[column];
        nonZeroSquares[column] += deviation * (value - nonZeroMean[column]);
        largestMagnitude[column] = Math.max(largestMagnitude[column], Math.abs(value));
        notBinary[column] |= value != 1;
    }

    double mean(int column) {
        return nonZeroMean[column] * share(column);
    }

    double deviation(int column) {
        double between = share(column) * (1 - share(column)) * nonZeroMean[column] * nonZeroMean[column];
        return Math.sqrt(nonZeroSquares[column] / rows + between);
    }

    /** The share of rows in which the column is not zero. */
    double share(int column) {
        return (double) nonZeros[column] / rows;
    }
}
