package dev.lockstep.fit;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The map from a user's columns to the features that the optimizer sees: (value − centre) / spread, with columns that
 * are always zero left out, so that memory follows the columns in use and not the largest index.
 */
final class Scaling {
    /** Below this share of non-zeros the data is text-like, and standardising would let common words swamp a row. */
    private static final double TEXT_DENSITY = 0.05;

    /** From this share of non-zeros on, dense rows train faster than sparse ones. */
    private static final double DENSE_STORAGE_DENSITY = 0.3;

    private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

    /** Each feature's column, ascending. */
    private final int[] columns;

    /** Each column's feature, or −1. */
    private final int[] featureOf;

    private final double[] centre;
    private final double[] spread;

    /** The features with a centre, which are therefore non-zero where their column is zero. */
    private final int[] centred;

    Scaling(Rows rows, boolean scale, boolean intercept) {
        ColumnStatistics statistics = new ColumnStatistics(rows);
        columns = IntStream.range(0, rows.features())
                .filter(column -> statistics.nonZeros[column] > 0)
                .toArray();
        featureOf = new int[rows.features()];
        centre = new double[columns.length];
        spread = new double[columns.length];
        Arrays.fill(featureOf, -1);
        Arrays.fill(spread, 1);
        boolean text = Arrays.stream(columns).mapToDouble(statistics::share).sum() < TEXT_DENSITY * columns.length;
        for (int j = 0; j < columns.length; j++) {
            int column = columns[j];
            featureOf[column] = j;
            if (!scale || !statistics.notBinary[column]) {
                continue;
            }
            if (text || statistics.share(column) < 0.5) {
                spread[j] = Math.max(1, statistics.largestMagnitude[column]);
                continue;
            }
            double deviation = statistics.deviation(column);
            centre[j] = intercept ? statistics.mean(column) : 0;
            // A constant column has no deviation, and one of huge values overflows it.
            spread[j] = deviation > 0 && Double.isFinite(deviation) ? deviation : statistics.largestMagnitude[column];
        }
        centred = IntStream.range(0, columns.length).filter(j -> centre[j] != 0).toArray();
    }

    /** Returns scaled rows with these labels, in whichever storage trains faster. */
    Rows apply(Rows rows, double[] labels, Precision precision) {
        Entries entries = new Entries(rows);
        long stored = (long) rows.size() * centred.length;
        for (int row = 0; row < rows.size(); row++) {
            entries.load(row);
            for (int i = 0; i < entries.count; i++) {
                int j = featureOf[entries.columns[i]];
                stored += j >= 0 && centre[j] == 0 ? 1 : 0;
            }
        }
        long cells = (long) rows.size() * columns.length;
        boolean dense = stored >= DENSE_STORAGE_DENSITY * cells && cells <= MAX_ARRAY;
        if (stored > MAX_ARRAY) {
            throw new IllegalArgumentException("the scaled rows have " + stored + " entries; at most 2^31 - 9 fit");
        }
        RowStore store = new RowStore(dense, precision, columns.length, labels, (int) (dense ? cells : stored));
        double[] centredValues = new double[columns.length];
        for (int row = 0; row < rows.size(); row++) {
            entries.load(row);
            for (int i = 0; i < entries.count; i++) {
                int j = featureOf[entries.columns[i]];
                if (j >= 0 && centre[j] == 0) {
                    store.add(row, j, entries.values[i] / spread[j]);
                } else if (j >= 0) {
                    centredValues[j] = entries.values[i];
                }
            }
            for (int j : centred) {
                store.add(row, j, (centredValues[j] - centre[j]) / spread[j]);
                centredValues[j] = 0;
            }
            store.endRow(row);
        }
        return store.rows();
    }

    /** Returns the model that gives the same scores on the user's own columns. */
    LinearModel restore(LinearModel scaled) {
        double[] weights = new double[featureOf.length];
        double intercept = scaled.intercept();
        for (int j = 0; j < columns.length; j++) {
            weights[columns[j]] = scaled.weight(j) / spread[j];
            intercept -= weights[columns[j]] * centre[j];
        }
        return LinearModel.of(weights, intercept);
    }
}
