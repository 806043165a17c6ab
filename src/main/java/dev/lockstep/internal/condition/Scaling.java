package dev.lockstep.internal.condition;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.RowPrefetcher;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.ScaledColumns;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A map from a user's columns to the features that the optimizer sees: (value − centre) / spread, with columns that
 * are always zero left out, so that memory follows the columns in use and not the largest index.
 */
public final class Scaling implements Serializable {
    private static final long serialVersionUID = 1;

    /**
     * A standard deviation below {@code NOISE} times a column's magnitude is rounding error. A column whose values are
     * all below {@code TINY} is scaled up.
     */
    private static final double NOISE = 1e-12, TINY = 0.01;

    private static final int PREFETCHED_ROWS = 32;

    /** Whether to scale at all, or only to leave out unused columns. */
    private final boolean scale;

    /** Each column's feature, or −1, and each feature's column, centre and spread. They grow by doubling. */
    public int[] featureOf = {}, columnOf = {};

    public double[] centre = {}, spread = {};
    public int columns, features;

    /** No feature from here on has a centre. */
    private int centredBelow;

    /** Only a preconditioner has one. It is applied after centring and scaling. */
    Decorrelation decorrelation = Decorrelation.NONE;

    /** Starts with no features. */
    public Scaling(boolean scale, int columns) {
        this.scale = scale;
        widen(columns);
    }

    public Scaling(boolean scale, ScaledColumns from) {
        this(scale, from.columns);
        for (int j = 0; j < from.count(); j++) {
            addFeature(from.columnOf[j], from.centre[j], from.spread[j]);
        }
    }

    /**
     * Gives a feature to each column in use that has none, and divides it by its largest magnitude if that exceeds 1.
     */
    public Scaling extend(ColumnStatistics statistics) {
        widen(statistics.columns.limit);
        int[] bySlot = statistics.columns.toArray();
        for (int slot = 0; slot < bySlot.length; slot++) {
            if (statistics.nonZeros[slot] > 0 && featureOf[bySlot[slot]] < 0) {
                addFeature(bySlot[slot], 0, scale ? Math.max(1, statistics.largestMagnitude[slot]) : 1);
            }
        }
        return this;
    }

    /** The same from the rows themselves, in time that does not grow with the columns. */
    public void extend(Block rows) {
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

    /** Fits this scaling to the rows that have these statistics. Columns that they do not use are unchanged. */
    public Scaling settle(ColumnStatistics statistics, boolean intercept) {
        extend(statistics);
        boolean text = isText(statistics);
        for (int j = 0; j < features && scale; j++) {
            int slot = slotOf(j, statistics);
            if (slot >= 0 && !text && isMostlyNonZero(statistics, slot)) {
                standardise(j, statistics, intercept);
            } else if (slot >= 0) {
                double largest = statistics.largestMagnitude[slot];
                set(j, 0, largest > 1 || (largest < TINY && !text) ? largest : 1);
            }
        }
        return this;
    }

    /**
     * Divides each column by a given deviation, unless that is zero or has overflowed. Centring a rare column would
     * make the rows dense.
     */
    public void standardiseBy(ColumnStatistics statistics, boolean intercept, IntToDoubleFunction deviationOfColumn) {
        for (int j = 0; j < features; j++) {
            double deviation = deviationOfColumn.applyAsDouble(columnOf[j]);
            if (deviation > 0 && Double.isFinite(deviation)) {
                set(
                        j,
                        intercept && share(j, statistics) >= 0.5 ? statistics.mean(slotOf(j, statistics)) : 0,
                        deviation);
            }
        }
    }

    /** Returns −1 for a feature whose column these statistics have only seen as zero. */
    int slotOf(int feature, ColumnStatistics statistics) {
        int slot = statistics.columns.slot(columnOf[feature]);
        return slot >= 0 && statistics.nonZeros[slot] > 0 ? slot : -1;
    }

    static boolean isText(ColumnStatistics statistics) {
        return statistics.rowLength() < Constants.TEXT_DENSITY * statistics.used();
    }

    public static boolean isMostlyNonZero(ColumnStatistics statistics, int slot) {
        return !statistics.isBinary(slot) && statistics.share(slot) >= 0.5;
    }

    void standardise(int j, ColumnStatistics statistics, boolean intercept) {
        int slot = slotOf(j, statistics);
        double deviation = statistics.deviation(slot), largest = statistics.largestMagnitude[slot];
        set(j, intercept ? statistics.mean(slot) : 0, isSpread(deviation, largest) ? deviation : largest);
    }

    /** Whether a standard deviation is usable: above the rounding error at this magnitude, and not overflowed. */
    static boolean isSpread(double deviation, double size) {
        return deviation > NOISE * size && Double.isFinite(deviation);
    }

    private void widen(int newColumns) {
        columns = Math.max(columns, newColumns);
        if (columns > featureOf.length) {
            // The final model has a weight for each column, too.
            Heap.require("training on " + columns + " features", (double) columns * (Integer.BYTES + Double.BYTES));
            int old = featureOf.length;
            featureOf = Arrays.copyOf(featureOf, (int) Math.max(columns, Math.min(2L * old, Block.MAX_LENGTH)));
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
        set(features++, itsCentre, itsSpread);
    }

    void set(int j, double itsCentre, double itsSpread) {
        centre[j] = itsCentre;
        spread[j] = itsSpread;
        centredBelow = itsCentre == 0 ? centredBelow : Math.max(centredBelow, j + 1);
    }

    /**
     * Returns a scaled copy of the rows, with {@code width} features. No row may repeat a column.
     *
     * @param arranged the same rows in the order wanted; reading them in that order only once saves cache misses
     * @param mayBeDense whether to store them dense if that trains faster
     */
    public Block apply(Block rows, Block arranged, Precision precision, int width, boolean mayBeDense) {
        int[] alwaysStored = IntStream.range(0, decorrelation.replaced.length > 0 ? features : centredBelow)
                .filter(this::isAlwaysStored)
                .toArray();
        long stored = (long) rows.size() * alwaysStored.length, cells = (long) rows.size() * width;
        RowView row = new RowView();
        for (int i = 0; i < rows.size(); i++) {
            stored += countOthers(rows.load(i, row));
        }
        boolean dense = mayBeDense && stored >= Constants.DENSE_STORAGE * (double) cells && cells <= Block.MAX_LENGTH;
        boolean ones = !dense
                && rows.isOnes()
                && alwaysStored.length == 0
                && Arrays.stream(spread, 0, features).allMatch(by -> by == 1);
        Block scaled = ones
                ? Block.allocateOnes(width, arranged.labels, stored)
                : Block.allocate(dense, precision, width, arranged.labels, dense ? cells : stored);
        double[] values = new double[alwaysStored.length == 0 ? 0 : alwaysStored[alwaysStored.length - 1] + 1],
                replacements = decorrelation.offsets.clone();
        RowPrefetcher prefetcher = new RowPrefetcher();
        for (int i = 0, entry = 0; i < rows.size(); i++) {
            if (i % PREFETCHED_ROWS == 0) {
                prefetcher.prefetch(arranged, i, i + Math.min(PREFETCHED_ROWS, rows.size() - i));
            }
            entry = put(arranged.load(i, row), alwaysStored, values, replacements, scaled, i, entry);
        }
        return scaled.with(arranged.labels, arranged.weights);
    }

    private int countOthers(RowView row) {
        int count = 0;
        for (int at = row.from; at < row.to; at++) {
            int j = row.value(at) == 0 ? -1 : featureOf[row.column(at)];
            count += j >= 0 && !isAlwaysStored(j) ? 1 : 0;
        }
        return count;
    }

    /** Whether a feature is non-zero where its column is zero. */
    private boolean isAlwaysStored(int j) {
        return centre[j] != 0 || decorrelation.replaces(j);
    }

    private int put(
            RowView row, int[] alwaysStored, double[] values, double[] replacements, Block scaled, int i, int entry) {
        for (int at = row.from; at < row.to; at++) {
            int j = row.value(at) == 0 ? -1 : featureOf[row.column(at)];
            if (j >= 0 && isAlwaysStored(j)) {
                values[j] = row.value(at);
            } else if (j >= 0) {
                double value = row.value(at) / spread[j];
                decorrelation.add(j, value, replacements);
                scaled.put(i, entry++, j, value);
            }
        }
        for (int j : alwaysStored) {
            double value = (values[j] - centre[j]) / spread[j];
            values[j] = 0;
            decorrelation.add(j, value, replacements);
            if (!decorrelation.replaces(j)) {
                // Newton's method would fit a constant column's rounding noise.
                scaled.put(i, entry++, j, Math.abs(value) < 16 * NOISE ? 0 : value);
            }
        }
        for (int k = 0; k < replacements.length; k++) {
            scaled.put(i, entry++, decorrelation.replaced[k], replacements[k]);
            replacements[k] = decorrelation.offsets[k];
        }
        scaled.endRow(i, entry);
        return entry;
    }

    /** The mean of ‖x‖² over the scaled rows that have these statistics, without the intercept's 1. */
    public double meanNorm(ColumnStatistics statistics) {
        return IntStream.range(0, features)
                .mapToDouble(j -> meanSquare(j, statistics))
                .sum();
    }

    /** The same for one feature. */
    public double meanSquare(int j, ColumnStatistics statistics) {
        int slot = slotOf(j, statistics);
        double offset = ((slot < 0 ? 0 : statistics.mean(slot)) - centre[j]) / spread[j];
        double deviation = slot < 0 ? 0 : Math.min(statistics.deviation(slot), statistics.size(slot)) / spread[j];
        return offset * offset + deviation * deviation;
    }

    /** The share of those rows in which a feature's column is not zero. */
    public double share(int j, ColumnStatistics statistics) {
        return slotOf(j, statistics) < 0 ? 0 : statistics.share(slotOf(j, statistics));
    }

    /**
     * Converts models from another scaling to this one, keeping their scores. Its features must be a prefix of these.
     */
    public Models convert(Models models, Scaling from) {
        return models.map(model -> convert(from.decorrelation.undo(model), from));
    }

    private Model convert(Model model, Scaling from) {
        double[] weights = new double[features];
        double intercept = model.intercept;
        for (int j = 0; j < Math.min(from.features, model.weights.length); j++) {
            weights[j] = model.weights[j] * (spread[j] / from.spread[j]);
            intercept += model.weights[j] * ((centre[j] - from.centre[j]) / from.spread[j]);
        }
        return decorrelation.apply(weights, intercept);
    }

    /** Returns the model that gives the same scores, times a sign, on the user's own columns. */
    public Model restore(Model scaled, double sign) {
        double[] weights = new double[columns];
        double intercept = sign * scaled.intercept;
        for (int j = 0; j < features; j++) {
            // Adding 0 turns −0, which a sparse model would hold, into 0.
            weights[columnOf[j]] = sign * scaled.weights[j] / spread[j] + 0.0;
            intercept -= weights[columnOf[j]] * centre[j];
        }
        return Model.checked(weights, intercept);
    }

    /** Returns an immutable copy of the current columns, centres and spreads. */
    public ScaledColumns snapshot() {
        return new ScaledColumns(
                columns,
                Arrays.copyOf(columnOf, features),
                Arrays.copyOf(centre, features),
                Arrays.copyOf(spread, features));
    }

    public Scaling copy() {
        return new Scaling(scale, snapshot());
    }

    /** Returns a scaling with the same features, in their original units. */
    public Scaling unscaled() {
        Scaling plain = copy();
        IntStream.range(0, features).forEach(j -> plain.set(j, 0, 1));
        return plain;
    }
}
