package dev.lockstep.internal.condition;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Builds linear maps of the columns that speed up SGD and reduce rounding error in Newton's method. */
public final class Preconditioner {
    /** The interquartile range of a normal distribution, in standard deviations. */
    private static final double QUARTILES = 1.35;

    /** No outlier is left larger than about this, so that its square fits a float. */
    private static final double WIDEST = 1e12;

    private Preconditioner() {}

    /**
     * Standardises the columns that are mostly non-zero, and scales the values of the others to a magnitude of about 1.
     *
     * @param scale defines the features, and still scales those that these rows lack
     * @param robust whether to ignore outliers when scaling. That suits a classifier, but least squares must fit them.
     * @param scalesRareUp whether to decorrelate, and to divide each of the other columns by its own magnitude times
     *     the fourth root of its density. If not, they share one divisor, which preserves a weighting such as tf-idf.
     * @param shrinksTails whether to scale down a long-tailed column, such as a count. With many classes some weight is
     *     always wrong, and one large value would turn that into a huge loss.
     */
    public static Scaling of(
            Scaling scale,
            ColumnStatistics statistics,
            Block sample,
            boolean intercept,
            boolean robust,
            boolean scalesRareUp,
            boolean shrinksTails) {
        Scaling map = scale.copy();
        boolean text = Scaling.isText(statistics);
        double[] sizes = new double[map.features];
        double logarithms = 0, shares = 0;
        for (int j = 0; j < map.features; j++) {
            int slot = map.slotOf(j, statistics);
            if (slot >= 0
                    && intercept
                    && Scaling.isMostlyNonZero(statistics, slot)
                    && (!text || isOffset(statistics, slot))) {
                map.standardise(j, statistics, true);
            } else if (slot >= 0) {
                sizes[j] = robust ? statistics.typicalSize(slot) : statistics.size(slot);
                logarithms += scalesRareUp ? 0 : statistics.share(slot) * Math.log(sizes[j]);
                shares += statistics.share(slot);
            }
        }
        double common = Math.exp(logarithms / shares),
                floor = Constants.RAREST * statistics.rowLength() / statistics.used();
        for (int j = 0; j < map.features; j++) {
            if (sizes[j] > 0) {
                int slot = map.slotOf(j, statistics);
                double size = scalesRareUp ? sizes[j] * Math.sqrt(Math.sqrt(statistics.share(slot) + floor)) : common;
                size *= shrinksTails ? Math.sqrt(Math.max(1, statistics.largestMagnitude[slot] / sizes[j])) : 1;
                map.set(j, 0, Math.max(size, statistics.largestMagnitude[slot] / WIDEST));
            }
        }
        if (robust) {
            resistOutliers(map, sample, j -> map.centre[j] != 0);
        }
        int[] frequent = scalesRareUp
                ? frequent(map, statistics, Math.min(Constants.MOST_DECORRELATED, sample.size() / 2))
                : new int[0];
        // Columns of 0 and 1 differ by whole entries or not at all.
        if (Arrays.stream(frequent).anyMatch(j -> !statistics.isBinary(map.slotOf(j, statistics)))) {
            Block few = sample.spaced(Math.max(Constants.FEW_ROWS, 4 * frequent.length));
            map.decorrelation = Decorrelation.of(
                    map.apply(few, few, Precision.DOUBLE, map.features, false),
                    frequent,
                    Arrays.stream(frequent)
                            .mapToDouble(j -> map.centre[j] / map.spread[j])
                            .toArray(),
                    intercept);
        }
        return map;
    }

    /**
     * Returns the features that are frequent enough to decorrelate, ascending; at most the {@code most} most frequent.
     */
    public static int[] frequent(Scaling map, ColumnStatistics statistics, int most) {
        int[] all = IntStream.range(0, map.features)
                .filter(j -> map.share(j, statistics) >= Constants.FREQUENT)
                .toArray();
        return all.length <= most
                ? all
                : Arrays.stream(all)
                        .boxed()
                        .sorted(Comparator.comparingDouble(j -> -map.share(j, statistics)))
                        .limit(most)
                        .mapToInt(j -> j)
                        .sorted()
                        .toArray();
    }

    private static boolean isOffset(ColumnStatistics statistics, int slot) {
        return Math.abs(statistics.mean(slot)) > 2 * statistics.deviation(slot);
    }

    /** If outliers inflate the spread of one of these features, re-estimates it from the quartiles of its non-zeros. */
    public static void resistOutliers(Scaling map, Block sample, IntPredicate features) {
        double[][] values = new double[map.features][];
        int[] counts = new int[map.features];
        Arrays.setAll(values, j -> features.test(j) ? new double[Constants.FEW_ROWS] : null);
        sample.spaced(Constants.FEW_ROWS).forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                int j = row.value(at) == 0 ? -1 : map.featureOf[row.column(at)];
                if (j >= 0 && values[j] != null) {
                    values[j][counts[j]++] = row.value(at);
                }
            }
        });
        for (int j = 0; j < map.features; j++) {
            if (counts[j] == 0) {
                continue;
            }
            double[] sorted = Arrays.copyOf(values[j], counts[j]);
            Arrays.sort(sorted);
            double median = sorted[sorted.length / 2], centre = map.centre[j] == 0 ? 0 : median;
            double spread =
                    (sorted[3 * sorted.length / 4] - sorted[sorted.length / 4]) / QUARTILES + Math.abs(median - centre);
            if (Scaling.isSpread(spread, Math.abs(median)) && map.spread[j] > Constants.INFLATED * spread) {
                map.set(j, centre, Math.max(spread, map.spread[j] / WIDEST));
            }
        }
    }
}
