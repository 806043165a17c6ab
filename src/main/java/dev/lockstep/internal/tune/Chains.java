package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.layout.TunedLayout;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.Schedule;
import dev.lockstep.internal.engine.rule.Stability;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.LossKind;
import dev.lockstep.internal.simd.Scalars;
import dev.lockstep.internal.simd.Tuning;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A bank of chains on scaled rows. Each chain offers two candidates, its iterate and its average: candidate 2k is chain k's iterate, and 2k + 1 its average.
 * Chain k has a lane for each class.
 */
final class Chains {
    static final int COUNT = 4, CANDIDATES = 2 * COUNT;

    /** The candidate with the least variance, which is the average at the smallest step size. */
    static final int STEADIEST = CANDIDATES - 1;

    /** The bytes of v and u in all chains, for one feature and class. */
    static final int BYTES_A_CLASS = 2 * COUNT * Double.BYTES;

    /** The largest step size, as a multiple of 1/(R²L), and the ratio of each chain's to the next one's. */
    private static final double LARGEST = 4, RATIO = 6;

    final Rule rule;
    final TunedLayout layout;
    final Lanes iterates;

    /** Holds the averages' scores, derivatives and losses. */
    private final Lanes averages;

    /** The intercept's feature, 1 or 0. */
    private final double intercept;

    private final int classes;
    private final @Nullable StandardLoss standard;

    /** The number of iterates in the average. */
    private double averaged;

    Chains(TunerOptions options, int features) {
        classes = options.classes();
        standard = options.loss() instanceof StandardLoss loss ? loss : null;
        rule = Rules.of(
                options.loss(),
                classes,
                IntStream.range(0, COUNT)
                        .mapToObj(k -> new StepAndPenalty(multiple(k), 0))
                        .toList(),
                true);
        // The penalties need v and u in vectors of their own.
        iterates = new Lanes(COUNT * classes, options.isPenalised());
        averages = new Lanes(iterates.count, true);
        for (int k = 0; k < iterates.count; k++) {
            iterates.set(Lanes.STEP, k, multiple(k / classes));
        }
        Schedule schedule = new Schedule(rule, new Decay(0, 1), new Averaging(Averaging.Kind.UNIFORM, 1, 0), false);
        Stepper stepper = new Stepper(rule, iterates, schedule, new Stability(rule, iterates), options.intercept());
        intercept = stepper.intercept;
        layout = new TunedLayout(stepper, features, options.l1() > 0);
    }

    static int iterateOf(int candidate) {
        return candidate & -2;
    }

    static double multiple(int chain) {
        return LARGEST / StrictMath.pow(RATIO, chain);
    }

    void start(Settings.Start start) {
        layout.clear();
        for (int k = 0; k < iterates.count; k++) {
            Model model = start.of(k);
            for (int j = 0; j < model.features; j++) {
                layout.start(j, k, model.weights[j]);
            }
            iterates.set(Lanes.BIAS, k, model.intercept);
        }
        startAverage((double) start.steps());
    }

    void startIntercepts(double first) {
        for (int k = 0; k < iterates.count; k++) {
            iterates.set(Lanes.BIAS, k, first);
        }
        startAverage(averaged);
    }

    void restartAverage() {
        layout.weigh(0);
        startAverage(0);
    }

    /** Starts the average as if it held the present iterate {@code count} times. Each u must be 0. */
    private void startAverage(double count) {
        averaged = count;
        double weightSum = Math.max(0x1p-60, count * (count + 1) * (count + 2) * (count + 3) / 4);
        iterates.first[Lanes.CLOCK + Scalars.WEIGHT_SUM] = weightSum;
        for (int k = 0; k < iterates.count; k++) {
            iterates.setState(k, 1, weightSum, iterates.get(Lanes.BIAS, k), weightSum * iterates.get(Lanes.BIAS, k));
        }
    }

    /** Has every candidate score a scaled row. */
    void score(RowView row) {
        int onU = layout.dots(row);
        double share = 1 / iterates.weightSum();
        for (int g = 0; g < iterates.groups.length; g++) {
            Tuning.SWEEPS.score(iterates.groups[g], averages.groups[g], onU, share);
        }
    }

    double score(int candidate, int output) {
        return of(candidate).get(Lanes.SCORE, lane(candidate, output));
    }

    private Lanes of(int candidate) {
        return (candidate & 1) == 0 ? iterates : averages;
    }

    int lane(int candidate, int output) {
        return (candidate >> 1) * classes + output;
    }

    /** Returns the {@code share} argument of {@link TunedLayout#weight} for a candidate. */
    double share(int candidate) {
        return (candidate & 1) / iterates.weightSum();
    }

    double intercept(int candidate, int output) {
        int lane = lane(candidate, output);
        return (candidate & 1) == 0
                ? iterates.get(Lanes.BIAS, lane)
                : iterates.get(Lanes.BIAS_SUM, lane) / iterates.weightSum();
    }

    /** Steps on the row that was scored last. A chain's γ is its multiple times the factor, and its step is γ/(1 + γ·curvature). */
    void step(RowView row, double label, double factor, double curvature) {
        if (standard != null && standard.kind() == LossKind.SQUARED) {
            for (double[] s : iterates.groups) {
                Tuning.SWEEPS.residuals(s, label);
            }
        } else {
            rule.setDerivatives(iterates, 0, label);
        }
        // These weights give the k-th iterate the share 4/(k + 3) of the average as it then stands.
        double k = ++averaged, p = k * (k + 1) * (k + 2), mass = iterates.weightSum();
        iterates.first[Lanes.CLOCK + Scalars.WEIGHT_SUM] = mass + p;
        for (int g = 0; g < iterates.groups.length; g++) {
            Tuning.SWEEPS.move(iterates.groups[g], factor, curvature, intercept, mass, p, iterates.groupSize);
        }
        layout.update(row);
    }

    /** After a step, adds the loss that each candidate had before it to its {@link #sumAt sum}. */
    void addLosses(double label, double weight, double[] sums) {
        for (int g = 0; standard != null && g < iterates.groups.length; g++) {
            Tuning.SWEEPS.addLosses(
                    iterates.groups[g], standard.kind(), label, standard.delta(), weight, sums, g * Lanes.WIDTH);
            Tuning.SWEEPS.addLosses(
                    averages.groups[g],
                    standard.kind(),
                    label,
                    standard.delta(),
                    weight,
                    sums,
                    sumAt(1) + g * Lanes.WIDTH);
        }
        if (standard == null) {
            rule.setDerivatives(averages, 0, label);
            for (int k = 0; k < CANDIDATES; k++) {
                double probability = 1 + of(k).get(Lanes.DERIVATIVE, lane(k, (int) label));
                of(k).set(Tuning.LOSS, k >> 1, -Math.log(Math.max(0x1p-53, probability)));
                sums[sumAt(k)] += weight * loss(k);
            }
        }
    }

    /** Returns the index of a candidate's sum. The iterates' sums and the averages' each fill whole vectors. */
    static int sumAt(int candidate) {
        return (candidate & 1) * Math.max(COUNT, Lanes.WIDTH) + (candidate >> 1);
    }

    /** The loss that a candidate had on the row of the last step, before that step. */
    double loss(int candidate) {
        return of(candidate).get(Tuning.LOSS, candidate >> 1);
    }

    /** Copies the state of chains with no more features and classes. The extra weights here must be 0. */
    void copy(Chains from, boolean sameShape) {
        averaged = from.averaged;
        if (sameShape) {
            iterates.copy(from.iterates);
            layout.copy(from.layout);
            return;
        }
        double weightSum = from.iterates.weightSum();
        iterates.first[Lanes.CLOCK + Scalars.WEIGHT_SUM] = weightSum;
        for (int k = 0; k < iterates.count; k++) {
            int source = k / classes * from.classes + k % classes;
            iterates.setState(k, 1, weightSum, 0, 0);
            if (k % classes < from.classes) {
                iterates.setState(
                        k,
                        1,
                        weightSum,
                        from.iterates.get(Lanes.BIAS, source),
                        from.iterates.get(Lanes.BIAS_SUM, source));
                layout.copyLane(k, from.layout, source);
            }
        }
    }

    void visit(DoubleUnaryOperator visitor) {
        averaged = visitor.applyAsDouble(averaged);
        double weightSum =
                Require.positive("the sum of the average's weights", visitor.applyAsDouble(iterates.weightSum()));
        iterates.first[Lanes.CLOCK + Scalars.WEIGHT_SUM] = weightSum;
        for (int k = 0; k < iterates.count; k++) {
            iterates.setState(
                    k,
                    1,
                    weightSum,
                    visitor.applyAsDouble(iterates.get(Lanes.BIAS, k)),
                    visitor.applyAsDouble(iterates.get(Lanes.BIAS_SUM, k)));
            layout.visit(k, visitor);
        }
    }
}
