package dev.lockstep.prepare;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.format.ModelFile;
import dev.lockstep.format.SectionWriter;
import dev.lockstep.internal.Require;
import dev.lockstep.sgd.LinearModel;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The map from a user's columns to the features that the optimizer sees: (value − centre) / spread, with columns that
 * are always zero left out, so that memory follows the columns in use and not the largest index.
 */
public final class Scaling implements Serializable {
    private static final long serialVersionUID = 1;

    /** Below this share of non-zeros the data is text-like, and standardising would let common words swamp a row. */
    private static final double TEXT_DENSITY = 0.05;

    /** From this share of non-zeros on, dense rows train faster than sparse ones. */
    private static final double DENSE_STORAGE_DENSITY = 0.3;

    private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

    /** Whether to scale at all, or only to leave out unused columns. */
    private final boolean scale;

    /** Each column's feature, or −1. This and the next three grow by doubling. */
    private int[] featureOf = {};

    private int[] columnOf = {};
    private double[] centre = {};
    private double[] spread = {};
    private int columns;
    private int features;

    /** The features with a centre, ascending. They are non-zero where their column is zero. */
    private int[] centred = {};

    private Scaling(boolean scale) {
        this.scale = scale;
    }

    public Scaling(Rows rows, boolean scale, boolean intercept) {
        this(scale);
        extend(rows);
        if (scale) {
            standardise(new ColumnStatistics(rows, column -> featureOf[column], features), j -> j, intercept);
        }
    }

    /** Returns the scaling of rows that lie elsewhere, from statistics with a slot for each column. */
    public static Scaling ofColumns(ColumnStatistics statistics, boolean scale, boolean intercept) {
        Scaling scaling = new Scaling(scale);
        scaling.widen(statistics.nonZeros.length);
        for (int column = 0; column < scaling.columns; column++) {
            if (statistics.nonZeros[column] > 0) {
                scaling.addFeature(column, 0, scale ? Math.max(1, statistics.largestMagnitude[column]) : 1);
            }
        }
        if (scale) {
            scaling.standardise(statistics, j -> scaling.columnOf[j], intercept);
        }
        return scaling;
    }

    private void standardise(ColumnStatistics statistics, IntUnaryOperator slotOf, boolean intercept) {
        boolean text = IntStream.range(0, features)
                        .map(slotOf)
                        .mapToDouble(statistics::share)
                        .sum()
                < TEXT_DENSITY * features;
        for (int j = 0; j < features && !text; j++) {
            int slot = slotOf.applyAsInt(j);
            if (statistics.notBinary[slot] && statistics.share(slot) >= 0.5) {
                double deviation = statistics.deviation(slot);
                centre[j] = intercept ? statistics.mean(slot) : 0;
                // A constant column has no deviation, and one of huge values overflows it.
                spread[j] = deviation > 0 && Double.isFinite(deviation) ? deviation : statistics.largestMagnitude[slot];
            }
        }
        findCentred();
    }

    private void findCentred() {
        centred = IntStream.range(0, features).filter(j -> centre[j] != 0).toArray();
    }

    public int features() {
        return features;
    }

    /** Gives a feature to each column that these rows are the first to use, and divides it by its largest magnitude there. */
    public void extend(Rows rows) {
        widen(rows.features());
        int known = features;
        Entries entries = new Entries(rows);
        for (int row = 0; row < rows.size(); row++) {
            entries.load(row);
            for (int i = 0; i < entries.count && rows.weight(row) > 0; i++) {
                int column = entries.columns[i];
                if (featureOf[column] < 0) {
                    addFeature(column, 0, 1);
                }
                int j = featureOf[column];
                if (scale && j >= known) {
                    spread[j] = Math.max(spread[j], Math.abs(entries.values[i]));
                }
            }
        }
    }

    private void widen(int newColumns) {
        columns = Math.max(columns, newColumns);
        if (columns > featureOf.length) {
            int old = featureOf.length;
            featureOf = Arrays.copyOf(featureOf, (int) Math.max(columns, Math.min(2L * old, MAX_ARRAY)));
            Arrays.fill(featureOf, old, featureOf.length, -1);
        }
    }

    private void addFeature(int column, double itsCentre, double itsSpread) {
        if (features == columnOf.length) {
            columnOf = Arrays.copyOf(columnOf, 2 * features + 16);
            centre = Arrays.copyOf(centre, columnOf.length);
            spread = Arrays.copyOf(spread, columnOf.length);
        }
        featureOf[column] = features;
        columnOf[features] = column;
        centre[features] = itsCentre;
        spread[features++] = itsSpread;
    }

    /** Returns scaled rows with these labels and so many features, in whichever storage trains faster. */
    public Rows apply(Rows rows, double[] labels, Precision precision, int width) {
        Entries entries = new Entries(rows);
        long stored = (long) rows.size() * centred.length;
        for (int row = 0; row < rows.size(); row++) {
            entries.load(row);
            for (int i = 0; i < entries.count; i++) {
                int j = featureOf[entries.columns[i]];
                stored += j >= 0 && centre[j] == 0 ? 1 : 0;
            }
        }
        long cells = (long) rows.size() * width;
        boolean dense = stored >= DENSE_STORAGE_DENSITY * cells && cells <= MAX_ARRAY;
        if (stored > MAX_ARRAY) {
            throw new IllegalArgumentException("the scaled rows have " + stored + " entries; at most 2^31 - 9 fit");
        }
        RowStore store = new RowStore(dense, precision, width, labels, (int) (dense ? cells : stored));
        double[] centredValues = new double[centred.length == 0 ? 0 : centred[centred.length - 1] + 1];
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
        double[] weights = RowStore.weightsOf(rows);
        return weights == null ? store.rows() : store.rows().withWeights(weights);
    }

    /** Returns the model that gives the same scores, times a sign, on the user's own columns. */
    public LinearModel restore(LinearModel scaled, double sign) {
        double[] weights = new double[columns];
        double intercept = sign * scaled.intercept();
        for (int j = 0; j < features; j++) {
            weights[columnOf[j]] = sign * scaled.weight(j) / spread[j];
            intercept -= weights[columnOf[j]] * centre[j];
        }
        return LinearModel.of(weights, intercept);
    }

    public Scaling copy() {
        Scaling copy = new Scaling(scale);
        copy.widen(columns);
        IntStream.range(0, features).forEach(j -> copy.addFeature(columnOf[j], centre[j], spread[j]));
        copy.findCentred();
        return copy;
    }

    public void write(SectionWriter out) {
        out.putInt(features);
        IntStream.range(0, features)
                .forEach(j -> out.putInt(columnOf[j]).putDouble(centre[j]).putDouble(spread[j]));
    }

    public static Scaling read(ByteBuffer in, boolean scale, int columns) {
        Scaling scaling = new Scaling(scale);
        scaling.widen(columns);
        for (int left = ModelFile.count(in, Integer.BYTES + 2 * Double.BYTES); left > 0; left--) {
            int column = in.getInt();
            Require.that(column >= 0 && column < columns, "a scaled column", column, "one of the model's");
            scaling.addFeature(column, in.getDouble(), Require.positive("a column's spread", in.getDouble()));
        }
        scaling.findCentred();
        return scaling;
    }
}
