package dev.lockstep.sgd;

import static dev.lockstep.internal.Scalars.BIAS;
import static dev.lockstep.internal.Scalars.BIAS_SUM;
import static dev.lockstep.internal.Scalars.L2;
import static dev.lockstep.internal.Scalars.MASS;
import static dev.lockstep.internal.Scalars.SIGMA;
import static dev.lockstep.internal.Scalars.STEP;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.Require;
import dev.lockstep.internal.Scalars;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The lazy form of averaged SGD, whatever the layout of the weights. Each chain holds θ = σv and Σpθ = total + Pv − u,
 * so that a step is {@code v += c·x; u += e·x}, L2 and average included. See {@code docs/method.md}.
 */
abstract class Engine {
    final Settings settings;
    final int features;
    final int chains;
    final Schedule schedule;
    final boolean classes;
    final double[] scalars = new double[Scalars.LENGTH];

    /** What folds have moved out of Pv − u: chain k's feature j is at j·chains + k. */
    final double[] total;

    /** The step at which the engine diverged, or 0. */
    private long divergedAt;

    Engine(Settings settings, int features) {
        this.settings = settings;
        this.features = features;
        chains = settings.chains().size();
        schedule = new Schedule(settings);
        classes = settings.loss().isClassification();
        total = new double[features * chains];
    }

    static Engine create(Settings settings, int features) {
        Engine engine = new SoloEngine(settings, features);
        engine.reset();
        return engine;
    }

    abstract double v(int feature, int chain);

    abstract double u(int feature, int chain);

    /** Sets a weight in every layout that the engine keeps. */
    abstract void set(int feature, int chain, double v, double u);

    /** Does total = factor·(total + Pv − u), v = σv and u = 0. */
    abstract void foldWeights(double factor);

    /** The type that v and u now have. */
    abstract Precision precision();

    /** Takes a step on a row whose label, weight and extent are sound. Returns the first chain's score. */
    abstract double stepChecked(
            int row, int @Nullable [] indices, Object values, int from, int to, double label, double weight);

    /**
     * The fast path: steps through ordinary rows, and stops before any that needs a closer look. Returns the index of
     * the first row that it left.
     */
    abstract int run(Rows rows, int from, int to);

    /** Returns the sum of the chains' estimated scores, weighted by {@code mix}. Not finite for an unsound row. */
    abstract double mixedScore(int @Nullable [] indices, Object values, int from, int to, double[] mix);

    final double step(int row, int @Nullable [] indices, Object values, int from, int to, double label, double weight) {
        checkStep(row, indices, from, to, label, weight);
        double score = stepChecked(row, indices, values, from, to, label, weight);
        foldIfDue();
        return score;
    }

    final void checkStep(int row, int @Nullable [] indices, int from, int to, double label, double weight) {
        requireLive();
        RowRules.checkLabelAndWeight(row, label, weight, classes);
        RowRules.checkExtent(row, indices, from, to, features);
    }

    /** Predicts, and then steps. An engine overrides this where one sweep can serve both. */
    double predictThenStep(Row row, double[] mix) {
        double score = predict(row.indices, row.values, row.from, row.to, mix);
        step(RowRules.ALONE, row.indices, row.values, row.from, row.to, row.label, row.weight);
        return score;
    }

    final void train(Rows rows, int from, int to) {
        Objects.checkFromToIndex(from, to, rows.size());
        requireLive();
        boolean fits = rows.isSparse() || rows.features() == features;
        int row = from;
        while (row < to) {
            int end = row + (int) Math.min(to - row, schedule.stepsToFold());
            row = fits ? run(rows, row, end) : row;
            if (row < end) {
                int[] indices = RowRules.indices(rows);
                Object values = RowRules.values(rows);
                step(row, indices, values, rows.offset(row), rows.offset(row + 1), rows.label(row), rows.weight(row));
                row++;
            }
            foldIfDue();
        }
    }

    final double predict(int @Nullable [] indices, Object values, int from, int to, double[] mix) {
        requireLive();
        RowRules.checkExtent(RowRules.ALONE, indices, from, to, features);
        double score = mixedScore(indices, values, from, to, mix);
        if (!Double.isFinite(score)) {
            checkEntries(RowRules.ALONE, indices, values, from, to);
            throw new DivergenceException(Math.max(1, schedule.steps));
        }
        return score;
    }

    final void checkEntries(int row, int @Nullable [] indices, Object values, int from, int to) {
        Precision range = indices == null && chains == 1 ? settings.precision() : Precision.DOUBLE;
        RowRules.checkEntries(row, indices, values, from, to, features, range);
    }

    final void requireLive() {
        if (divergedAt != 0) {
            throw new DivergenceException(divergedAt);
        }
    }

    final DivergenceException diverge(long step) {
        divergedAt = Math.max(1, step);
        return new DivergenceException(divergedAt);
    }

    final void foldIfDue() {
        if (schedule.stepsToFold() == 0) {
            fold();
        }
    }

    final void fold() {
        double factor = schedule.fold();
        foldWeights(factor);
        for (int k = 0; k < chains; k++) {
            scalars[SIGMA + k] = 1;
            scalars[MASS + k] = 0;
            scalars[BIAS_SUM + k] *= factor;
        }
        schedule.planFold(precision());
    }

    void reset() {
        LinearModel start = settings.start();
        divergedAt = 0;
        schedule.steps = settings.startStep();
        schedule.startAverage(Math.max(settings.average().from, schedule.steps));
        double startWeight = schedule.weighIterate();
        Arrays.fill(total, 0);
        for (int k = 0; k < chains; k++) {
            for (int j = 0; j < features; j++) {
                set(j, k, start != null && j < start.features() ? start.weight(j) : 0, 0);
            }
            scalars[STEP + k] = settings.chains().get(k).step();
            scalars[L2 + k] = settings.chains().get(k).l2();
            scalars[SIGMA + k] = 1;
            scalars[MASS + k] = startWeight;
            scalars[BIAS + k] = start == null ? 0 : start.intercept();
            scalars[BIAS_SUM + k] = startWeight * scalars[BIAS + k];
        }
        fold();
    }

    final void restartAverage() {
        requireLive();
        schedule.startAverage(schedule.steps + 1);
        fold();
        Arrays.fill(total, 0);
        Arrays.fill(scalars, BIAS_SUM, BIAS_SUM + chains, 0);
        // A second fold refreshes any copy of the total that a layout keeps.
        fold();
    }

    /** Returns an engine in the same state, with zero weights for the features past this one's. */
    final Engine widened(int wider) {
        requireLive();
        Engine copy = create(settings, wider);
        copy.copyFrom(this);
        return copy;
    }

    void copyFrom(Engine other) {
        schedule.copyFrom(other.schedule);
        System.arraycopy(other.scalars, 0, scalars, 0, scalars.length);
        System.arraycopy(other.total, 0, total, 0, other.total.length);
        for (int j = 0; j < other.features; j++) {
            for (int k = 0; k < chains; k++) {
                set(j, k, other.v(j, k), other.u(j, k));
            }
        }
    }

    /** Chain k's estimate of anything linear in the weights, given that thing's value on v, u and the total. */
    final double estimate(int k, double onV, double onU, double onTotal) {
        double weightSum = schedule.weightSum;
        return weightSum == 0 ? scalars[SIGMA + k] * onV : (onTotal + (scalars[MASS + k] * onV - onU)) / weightSum;
    }

    final double estimatedIntercept(int k) {
        return schedule.weightSum == 0 ? scalars[BIAS + k] : scalars[BIAS_SUM + k] / schedule.weightSum;
    }

    /** Writes the chains' estimates, weighted by {@code mix}, and returns the intercept. */
    final double copyEstimate(double[] mix, double[] out) {
        checkBuffer(out);
        Arrays.fill(out, 0);
        double intercept = 0;
        for (int k = 0; k < chains; k++) {
            if (mix[k] != 0) {
                for (int j = 0; j < features; j++) {
                    out[j] += mix[k] * estimate(k, v(j, k), u(j, k), total[j * chains + k]);
                }
                intercept += mix[k] * estimatedIntercept(k);
            }
        }
        return requireFinite(out, intercept);
    }

    /** Writes a chain's last iterate, and returns its intercept. */
    final double copyIterate(int k, double[] out) {
        checkBuffer(out);
        for (int j = 0; j < features; j++) {
            out[j] = scalars[SIGMA + k] * v(j, k);
        }
        return requireFinite(out, scalars[BIAS + k]);
    }

    private void checkBuffer(double[] out) {
        requireLive();
        if (out.length != features) {
            Require.that(false, "the buffer's length", out.length, features + ", the number of features");
        }
    }

    /** The last step can overflow with no later score to show it. */
    private double requireFinite(double[] weights, double intercept) {
        boolean finite = Double.isFinite(intercept);
        for (double weight : weights) {
            finite &= Double.isFinite(weight);
        }
        if (!finite) {
            throw diverge(schedule.steps);
        }
        return intercept;
    }
}
