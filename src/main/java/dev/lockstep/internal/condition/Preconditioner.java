package dev.lockstep.internal.condition;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import java.util.Arrays;

/** Maps that treat each column by itself, under which the automatic step gets further than under the scale. */
public final class Preconditioner {
    /** Medians are taken over so many rows of the sample. */
    private static final int ROWS = 255;

    /** The interquartile range of a normal law, in deviations; and how much larger a deviation is when outliers set it. */
    private static final double QUARTILES = 1.35, INFLATED = 8;

    /** The rarest column counts as having this share of the mean column's non-zeros. */
    private static final double RAREST = 1e-3;

    /** No outlier is left larger than about this, so that its square fits a float. */
    private static final double WIDEST = 1e12;

    private Preconditioner() {}

    /**
     * Standardises the filled columns, and brings the values of the others to a size of about 1.
     *
     * @param scale has the features, and keeps its say on those that these rows lack
     * @param robust whether outliers must not set a size. A classifier gains nothing by them; least squares must fit them.
     * @param lifted whether each of the others gets its own size, times the fourth root of its rarity. If not, they share one
     *     size, which keeps a weighting such as tf-idf.
     * @param tamed whether a column with a long tail, such as a count, is made smaller by the root of its largest value over its
     *     usual one. Among many classes some weight is always wrong, and one large value would make that a huge loss.
     */
    public static Scaling of(
            Scaling scale,
            ColumnStatistics statistics,
            Block sample,
            boolean intercept,
            boolean robust,
            boolean lifted,
            boolean tamed) {
        Scaling map = scale.copy();
        boolean text = Scaling.isText(statistics);
        double[][] values = new double[map.features][];
        double[] sizes = new double[map.features];
        double logarithms = 0, shares = 0;
        for (int j = 0; j < map.features; j++) {
            int slot = map.slotOf(j, statistics);
            if (slot >= 0 && intercept && Scaling.isFilled(statistics, slot) && (!text || isOffset(statistics, slot))) {
                map.standardise(j, statistics, true);
                values[j] = robust ? new double[Math.min(ROWS, sample.size())] : null;
            } else if (slot >= 0) {
                sizes[j] = robust ? statistics.typicalSize(slot) : statistics.size(slot);
                logarithms += lifted ? 0 : statistics.share(slot) * Math.log(sizes[j]);
                shares += statistics.share(slot);
            }
        }
        double common = Math.exp(logarithms / shares), floor = RAREST * statistics.rowLength() / statistics.used();
        for (int j = 0; j < map.features; j++) {
            if (sizes[j] > 0) {
                int slot = map.slotOf(j, statistics);
                double size = lifted ? sizes[j] * Math.sqrt(Math.sqrt(statistics.share(slot) + floor)) : common;
                size *= tamed ? Math.sqrt(Math.max(1, statistics.largestMagnitude[slot] / sizes[j])) : 1;
                map.set(j, 0, Math.max(size, statistics.largestMagnitude[slot] / WIDEST));
            }
        }
        resistOutliers(map, sample.spaced(ROWS), values);
        return map;
    }

    private static boolean isOffset(ColumnStatistics statistics, int slot) {
        return Math.abs(statistics.mean(slot)) > 2 * statistics.deviation(slot);
    }

    /** For the features that have room for their values. */
    private static void resistOutliers(Scaling map, Block sample, double[][] values) {
        int rows = sample.size();
        sample.forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                double[] ofFeature = values[map.featureOf[row.column(at)]];
                if (ofFeature != null) {
                    ofFeature[row.number] = row.value(at);
                }
            }
        });
        for (int j = 0; j < values.length; j++) {
            double[] sorted = values[j];
            if (sorted != null) {
                Arrays.sort(sorted);
                double median = sorted[rows / 2], spread = (sorted[3 * rows / 4] - sorted[rows / 4]) / QUARTILES;
                if (Scaling.isSpread(spread, Math.abs(median)) && map.spread[j] > INFLATED * spread) {
                    map.set(j, median, Math.max(spread, map.spread[j] / WIDEST));
                }
            }
        }
    }
}
