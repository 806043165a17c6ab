package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells how far models lie from the optimum, from their gradient on all rows and a sample's Hessian. The yardstick is the
 * noise: what one direction of the optimum itself loses on new rows, by chance.
 */
public final class Gauge {
    /** Shares of the objective: too little to go on for, the most that noise excuses then, and enough to warn of. */
    private static final double NEGLIGIBLE = 5e-4, NOTABLE = 5e-3;

    /** The same for a penalty, which names an objective; noise excuses none of that. */
    private static final double NEGLIGIBLE_WITH_PENALTY = 2e-4;

    /** Noise in one direction exceeds this about once in a million times. */
    private static final double RARE = 24;

    /** Rounding leaves these shares of the loss of a model of zeros, and of the best constant. */
    private static final double ROUNDING_OF_LABELS = 1e-28, ROUNDING_OF_FIT = 1e-22, ROUNDING_IN_FLOAT = 1e-11;

    /** A Hessian of fewer operations than this is taken anew for each model. */
    private static final double CHEAP = 0x1p27;

    /** A column that so many rows have can hide a near copy of itself from a scale for each. */
    private static final double FREQUENT = 0.25;

    private static final int OF_KERNEL = 64;

    private final Block sample;

    /** Null for a kernel's features. */
    private final @Nullable Scaling map;

    private final Loss loss;
    private final boolean intercept, cheap;
    private final Penalty penalty;
    private final double zeroLoss, constantLoss;
    private final int[] covered;
    private @Nullable Hessian last;

    private final int unchecked;

    /** What a model's measure shows. The distance is worked out only when it is asked for. */
    public final class Reading {
        public final Models model;
        public final double objective;
        private final Measure measure;
        private @Nullable Distance distance;
        private @Nullable Hessian own;
        private double noise;

        private Reading(Models model, Measure measure) {
            this.model = model;
            this.measure = measure;
            objective = measure.objective(model, penalty);
        }

        private Models gradient() {
            return measure.gradient(model, penalty.l2());
        }

        /** Takes it at this model, if that has not been done. */
        public Hessian hessian() {
            if (own == null) {
                Curvature bend = new Curvature(sample, model, loss);
                Supplier<Hessian> take = () -> new Hessian(sample, bend, covered, intercept, penalty.l2());
                if (model.count() > 1) {
                    Outliers.damp(sample, bend, intercept);
                }
                own = loss.isClassification() && model.count() == 1
                        ? new Outliers(sample, model.only(), loss, bend, intercept)
                                .settle(take, gradient().only())
                        : take.get();
                last = own;
            }
            return own;
        }

        private Distance distanceWithoutL1(Hessian hessian) {
            Models gradient = gradient();
            Distance rough = Distance.of(gradient, hessian);
            return model.count() == 1
                    ? rough
                    : new ClassHessian(sample, model, hessian, intercept, penalty.l2()).correct(rough, gradient);
        }

        private Distance distance() {
            if (distance == null) {
                Hessian hessian = last == null || cheap ? hessian() : last;
                distance = penalty.l1() > 0
                        ? Lasso.distance(model.only(), gradient().only(), hessian, penalty.l1())
                        : distanceWithoutL1(hessian);
                // Classes that can be separated have no slopes left to show their noise.
                double least = loss.isClassification() ? measure.meanWeight() : 0;
                noise = Math.max(least, measure.dispersion(hessian.curvature)) / (2 * (double) measure.rows);
            }
            return distance;
        }

        /** The objective, but for what a few wild rows add under a loss of bounded slope. No model can gain that. */
        private double size() {
            distance();
            return Math.min(Math.abs(objective), 2 * (double) measure.rows * noise + penalty.of(model));
        }

        /** A gain that is not worth another stretch. */
        public double negligible() {
            return (penalty.isNone() ? NEGLIGIBLE : NEGLIGIBLE_WITH_PENALTY) * size() + rounding(ROUNDING_OF_FIT);
        }

        /** Returns the model after Newton's step in those directions alone whose gain is no chance. */
        public Models mended() {
            distance();
            return hessian().descend(model, gradient(), RARE * noise);
        }

        /** Whether more training would not show on new rows. Noise excuses some distance only where going on is dear. */
        public boolean isClose(boolean dear) {
            Distance left = distance();
            double most = loss.isClassification() ? Math.max(NOTABLE * size(), noise) : 2 * negligible();
            boolean excused = dear && penalty.isNone() && left.total() <= Math.min(left.directions() * noise / 2, most);
            return excused || left.total() <= negligible();
        }

        /** Whether the rest is both worth having and more than noise explains. */
        public boolean isFar() {
            Distance left = distance();
            boolean small = left.total() <= NOTABLE * size() + rounding(ROUNDING_IN_FLOAT);
            boolean chance = left.total() <= (2 * left.directions() + 16) * noise && left.largestPart() <= RARE * noise;
            return !Double.isFinite(objective) || (!small && !chance);
        }

        /** What the optimum of so many rows may gain and be no better on new ones: Akaike's bound for small samples. */
        public double gainByOverfitting(double rows) {
            int directions = distance().directions();
            return 2
                    * directions
                    * noise
                    * rows
                    / Math.max(0, rows - directions / Math.max(1.0, model.count() - 1) - 1);
        }

        /** The share of the objective that is left to gain. */
        public double share() {
            double share = distance().total() / size();
            return share < 1 ? share : 1;
        }

        /** The user's columns that have far to go. */
        public List<Integer> suspects() {
            Scaling known = map;
            return known == null
                    ? List.of()
                    : distance().suspects().stream().map(j -> known.columnOf[j]).toList();
        }

        /** The number of frequent columns, if there are more than the Hessian covers; else 0. */
        public int unchecked() {
            return unchecked;
        }
    }

    /** The sample must be under the map. */
    public Gauge(
            Block sample, Scaling map, ColumnStatistics statistics, Loss loss, boolean intercept, Penalty penalty) {
        this(
                sample,
                map,
                Hessian.cover(map, statistics),
                statistics.rowLength(),
                frequent(statistics),
                loss,
                intercept,
                penalty);
    }

    /** For a kernel's features. They are drawn alike, so the first stand for all. */
    public Gauge(Block sample, Loss loss, boolean intercept, Penalty penalty) {
        this(
                sample,
                null,
                IntStream.range(0, Math.min(sample.features, OF_KERNEL)).toArray(),
                sample.features,
                0,
                loss,
                intercept,
                penalty);
    }

    private Gauge(
            Block sample,
            @Nullable Scaling map,
            int[] covered,
            double rowLength,
            int frequent,
            Loss loss,
            boolean intercept,
            Penalty penalty) {
        this.sample = sample;
        this.map = map;
        this.loss = loss;
        this.intercept = intercept;
        this.penalty = penalty;
        this.covered = covered;
        cheap = sample.size() * Math.pow(Math.min(rowLength, covered.length), 2) + Math.pow(covered.length, 3) / 3
                < CHEAP;
        zeroLoss = loss.isClassification() ? 0 : lossOf(Constant.of(sample, loss, 1, false));
        constantLoss = loss.isClassification() ? 0 : lossOf(Constant.of(sample, loss, 1, intercept));
        unchecked = frequent > covered.length ? frequent : 0;
    }

    private static int frequent(ColumnStatistics statistics) {
        return (int) IntStream.range(0, statistics.columns.count)
                .filter(slot -> statistics.share(slot) >= FREQUENT)
                .count();
    }

    private double lossOf(Models model) {
        return Math.abs(new Measure(sample, 0, sample.size(), model, loss, false).objective(model, Penalty.NONE));
    }

    /** Whether it covers every feature. */
    public boolean isNarrow() {
        return covered.length == (map == null ? sample.features : map.features);
    }

    private double rounding(double ofFit) {
        return ROUNDING_OF_LABELS * zeroLoss + ofFit * constantLoss;
    }

    public Reading read(Models model, Measure measure) {
        return new Reading(model, measure);
    }
}
