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
import dev.lockstep.internal.Richardson;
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
    final double[] scalars;

    /** What folds have moved out of Pv − u: chain k's feature j is at j·chains + k. */
    final double[] total;

    /** The step at which each chain of a bank diverged, or 0. */
    final long[] retiredAt;

    /** The step at which an engine that is no bank diverged, or 0. */
    private long divergedAt;

    private final double[] scores;

    Engine(Settings settings, int features, int scalarsLength) {
        this.settings = settings;
        this.features = features;
        chains = settings.chains().size();
        schedule = new Schedule(settings);
        classes = settings.loss().isClassification();
        scalars = new double[scalarsLength];
        total = new double[features * chains];
        retiredAt = new long[chains];
        scores = new double[chains];
    }

    static Engine create(Settings settings, int features) {
        int most = settings.isSolo() ? Optimizer.MAX_FEATURES : Optimizer.MAX_FEATURES_WITH_CHAINS;
        Require.that(features >= 0 && features <= most, "features", features, "from 0 to " + most);
        Engine engine = settings.isSolo() ? new SoloEngine(settings, features) : new LanesEngine(settings, features);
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

    /** Whether v and u now lie as sparse rows want them, in an engine that has two layouts. */
    boolean isSparse() {
        return false;
    }

    /** Declares which layout holds the weights, just before they are {@linkplain #set set}. */
    void setSparse(boolean sparse) {}

    /** Takes a step on a row whose label, weight and extent are sound. Returns the first chain's score. */
    abstract double stepChecked(
            int row, int @Nullable [] indices, Object values, int from, int to, double label, double weight);

    /**
     * The fast path: steps through ordinary rows, and stops before any that needs a closer look. Returns the index of
     * the first row that it left.
     */
    abstract int run(Rows rows, int from, int to);

    /** Writes each chain's estimated score, which is not finite for an unsound row. */
    abstract void score(int @Nullable [] indices, Object values, int from, int to, double[] out);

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
    double predictThenStep(Row row) {
        double score = predict(row.indices, row.values, row.from, row.to);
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

    /** Writes each chain's estimated score, or NaN for one that has diverged. */
    final void predictEach(int @Nullable [] indices, Object values, int from, int to, double[] out) {
        requireLive();
        RowRules.checkExtent(RowRules.ALONE, indices, from, to, features);
        score(indices, values, from, to, out);
        if (!Double.isFinite(out[0])) {
            checkEntries(RowRules.ALONE, indices, values, from, to);
        }
        for (int k = 0; k < chains; k++) {
            out[k] = retiredAt[k] == 0 && Double.isFinite(out[k]) ? out[k] : Double.NaN;
        }
    }

    final double predict(int @Nullable [] indices, Object values, int from, int to) {
        predictEach(indices, values, from, to, scores);
        double score = Richardson.combine(scores, 0, chains);
        if (!Double.isFinite(score)) {
            throw new DivergenceException(Math.max(1, schedule.steps));
        }
        return score;
    }

    final void checkEntries(int row, int @Nullable [] indices, Object values, int from, int to) {
        Precision range = indices == null && settings.isSolo() ? settings.precision() : Precision.DOUBLE;
        RowRules.checkEntries(row, indices, values, from, to, features, range);
    }

    final void requireLive() {
        if (divergedAt != 0) {
            throw new DivergenceException(divergedAt);
        }
    }

    /** Throws unless so many chains from the first are sound. */
    final void requireLive(int first, int count) {
        requireLive();
        for (int k = first; k < first + count; k++) {
            if (retiredAt[k] != 0) {
                throw new DivergenceException(retiredAt[k]);
            }
        }
    }

    /** Ends a bank's chain, whose lanes then hold zeros and stand still. Any other engine ends as a whole. */
    final void diverge(int k, long step) {
        if (!settings.bank()) {
            divergedAt = Math.max(1, step);
            return;
        }
        retiredAt[k] = Math.max(1, step);
        scalars[STEP + k] = scalars[BIAS + k] = scalars[BIAS_SUM + k] = 0;
        for (int j = 0; j < features; j++) {
            total[j * chains + k] = 0;
            set(j, k, 0, 0);
        }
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
        Arrays.fill(retiredAt, 0);
        schedule.steps = settings.startStep();
        schedule.setShare(0);
        schedule.startAverage(Math.max(settings.average().from, schedule.steps));
        double startWeight = schedule.weighIterate();
        Arrays.fill(total, 0);
        for (int k = 0; k < chains; k++) {
            for (int j = 0; j < features; j++) {
                set(j, k, start != null && j < start.features() ? start.weight(j) : 0, 0);
            }
            scalars[STEP + k] = settings.chains().get(k).stepSize().initial();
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

    /** Returns an engine with the state of this one's chains from the first on, and zeros for any new features. */
    final Engine copy(Settings wanted, int first, int wider) {
        requireLive();
        Engine copy = create(wanted, wider);
        copy.schedule.copyFrom(schedule);
        copy.setSparse(isSparse());
        for (int k = 0; k < copy.chains; k++) {
            copy.retiredAt[k] = retiredAt[first + k];
            for (int at = 0; at < Scalars.STATE; at += Scalars.ROOM) {
                copy.scalars[at + k] = scalars[at + first + k];
            }
            for (int j = 0; j < features; j++) {
                copy.total[j * copy.chains + k] = total[j * chains + first + k];
                copy.set(j, k, v(j, first + k), u(j, first + k));
            }
        }
        return copy;
    }

    final double estimatedWeight(int j, int k) {
        return estimate(k, v(j, k), u(j, k), total[j * chains + k]);
    }

    /** Chain k's estimate of anything linear in the weights, given that thing's value on v, u and the total. */
    final double estimate(int k, double onV, double onU, double onTotal) {
        double weightSum = schedule.weightSum;
        return weightSum == 0 ? scalars[SIGMA + k] * onV : (onTotal + (scalars[MASS + k] * onV - onU)) / weightSum;
    }

    final double estimatedIntercept(int k) {
        return schedule.weightSum == 0 ? scalars[BIAS + k] : scalars[BIAS_SUM + k] / schedule.weightSum;
    }

    /** Writes the estimate extrapolated from so many chains, and returns its intercept. */
    final double copyEstimate(int first, int count, double[] out) {
        checkBuffer(first, count, out);
        Arrays.fill(out, 0);
        double intercept = 0;
        for (int k = 0; k < count; k++) {
            double weight = Richardson.weight(count, k);
            for (int j = 0; j < features; j++) {
                out[j] += weight * estimatedWeight(j, first + k);
            }
            intercept += weight * estimatedIntercept(first + k);
        }
        return requireFinite(first, out, intercept);
    }

    /** Writes a chain's last iterate, and returns its intercept. */
    final double copyIterate(int k, double[] out) {
        checkBuffer(k, 1, out);
        for (int j = 0; j < features; j++) {
            out[j] = scalars[SIGMA + k] * v(j, k);
        }
        return requireFinite(k, out, scalars[BIAS + k]);
    }

    private void checkBuffer(int first, int count, double[] out) {
        requireLive(first, count);
        if (out.length != features) {
            Require.that(false, "the buffer's length", out.length, features + ", the number of features");
        }
    }

    /** The last step can overflow with no later score to show it. */
    private double requireFinite(int k, double[] weights, double intercept) {
        boolean finite = Double.isFinite(intercept);
        for (double weight : weights) {
            finite &= Double.isFinite(weight);
        }
        if (!finite) {
            diverge(k, schedule.steps);
            requireLive(k, 1);
        }
        return intercept;
    }
}
