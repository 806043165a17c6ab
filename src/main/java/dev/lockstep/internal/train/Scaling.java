package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.RowView;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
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

    /** Whether to scale at all, or only to leave out unused columns. */
    private final boolean scale;

    /** Each column's feature, or −1, and each feature's column, centre and spread. They grow by doubling. */
    public int[] featureOf = {}, columnOf = {};

    public double[] centre = {}, spread = {};
    public int columns, features;

    /** No feature from here on has a centre. */
    private int centredBelow;

    /** Starts with no features; {@link #addFeature} adds them. */
    public Scaling(boolean scale, int columns) {
        this.scale = scale;
        widen(columns);
    }

    public Scaling(Block rows, boolean scale, boolean intercept) {
        this(scale, 0);
        extend(rows);
        if (scale) {
            standardise(new ColumnStatistics(rows, column -> featureOf[column], features), j -> j, intercept);
        }
    }

    /** Returns the scaling of rows that lie elsewhere, from statistics with a slot for each column. */
    static Scaling ofColumns(ColumnStatistics statistics, boolean scale, boolean intercept) {
        Scaling scaling = new Scaling(scale, statistics.nonZeros.length);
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
        DoubleStream shares = IntStream.range(0, features).map(slotOf).mapToDouble(statistics::share);
        boolean text = shares.sum() < TEXT_DENSITY * features;
        for (int j = 0; j < features && !text; j++) {
            int slot = slotOf.applyAsInt(j);
            if (statistics.notBinary[slot] && statistics.share(slot) >= 0.5) {
                double deviation = statistics.deviation(slot);
                centredBelow = j + 1;
                centre[j] = intercept ? statistics.mean(slot) : 0;
                // A constant column has no deviation, and one of huge values overflows it.
                spread[j] = deviation > 0 && Double.isFinite(deviation) ? deviation : statistics.largestMagnitude[slot];
            }
        }
    }

    /** Gives a feature to each column that these rows are the first to use, and divides it by its largest magnitude there. */
    void extend(Block rows) {
        widen(rows.features);
        int known = features;
        rows.forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                int column = row.column(at);
                if (featureOf[column] < 0 && row.value(at) != 0) {
                    addFeature(column, 0, 1);
                }
                int j = featureOf[column];
                if (scale && j >= known) {
                    spread[j] = Math.max(spread[j], Math.abs(row.value(at)));
                }
            }
        });
    }

    private void widen(int newColumns) {
        columns = Math.max(columns, newColumns);
        if (columns > featureOf.length) {
            int old = featureOf.length;
            featureOf = Arrays.copyOf(featureOf, (int) Math.max(columns, Math.min(2L * old, Block.MAX_LENGTH)));
            Arrays.fill(featureOf, old, featureOf.length, -1);
        }
    }

    public void addFeature(int column, double itsCentre, double itsSpread) {
        if (features == columnOf.length) {
            columnOf = Arrays.copyOf(columnOf, 2 * features + 16);
            centre = Arrays.copyOf(centre, columnOf.length);
            spread = Arrays.copyOf(spread, columnOf.length);
        }
        featureOf[column] = features;
        columnOf[features] = column;
        centre[features] = itsCentre;
        spread[features++] = itsSpread;
        centredBelow = itsCentre == 0 ? centredBelow : features;
    }

    /** Returns the rows scaled, with so many features, in whichever storage trains faster. No row may repeat a column. */
    public Block apply(Block rows, Precision precision, int width) {
        // A feature with a centre is non-zero where its column is zero.
        int[] centred =
                IntStream.range(0, centredBelow).filter(j -> centre[j] != 0).toArray();
        long stored = (long) rows.size() * centred.length + countUncentred(rows), cells = (long) rows.size() * width;
        boolean dense = stored >= DENSE_STORAGE_DENSITY * cells && cells <= Block.MAX_LENGTH;
        boolean ones = !dense
                && rows.isOnes()
                && centred.length == 0
                && Arrays.stream(spread, 0, features).allMatch(by -> by == 1);
        Block scaled = ones
                ? Block.allocateOnes(width, rows.labels, stored)
                : Block.allocate(dense, precision, width, rows.labels, dense ? cells : stored);
        double[] centredValues = new double[centredBelow];
        RowView row = new RowView();
        for (int i = 0, entry = 0; i < rows.size(); i++) {
            for (int at = rows.load(i, row).from; at < row.to; at++) {
                int j = row.value(at) == 0 ? -1 : featureOf[row.column(at)];
                if (j >= 0 && centre[j] == 0) {
                    scaled.put(i, entry++, j, row.value(at) / spread[j]);
                } else if (j >= 0) {
                    centredValues[j] = row.value(at);
                }
            }
            for (int j : centred) {
                scaled.put(i, entry++, j, (centredValues[j] - centre[j]) / spread[j]);
                centredValues[j] = 0;
            }
            scaled.endRow(i, entry);
        }
        return scaled.with(rows.labels, rows.weights);
    }

    private long countUncentred(Block rows) {
        long count = 0;
        RowView row = new RowView();
        for (int i = 0; i < rows.size(); i++) {
            for (int at = rows.load(i, row).from; at < row.to; at++) {
                int j = row.value(at) == 0 ? -1 : featureOf[row.column(at)];
                count += j >= 0 && centre[j] == 0 ? 1 : 0;
            }
        }
        return count;
    }

    /** Returns the model that gives the same scores, times a sign, on the user's own columns. */
    Model restore(Model scaled, double sign) {
        double[] weights = new double[columns];
        double intercept = sign * scaled.intercept;
        for (int j = 0; j < features; j++) {
            weights[columnOf[j]] = sign * scaled.weights[j] / spread[j];
            intercept -= weights[columnOf[j]] * centre[j];
        }
        return Model.checked(weights, intercept);
    }

    Scaling copy() {
        Scaling copy = new Scaling(scale, columns);
        IntStream.range(0, features).forEach(j -> copy.addFeature(columnOf[j], centre[j], spread[j]));
        return copy;
    }
}
