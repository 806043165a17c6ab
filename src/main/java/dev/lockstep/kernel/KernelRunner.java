package dev.lockstep.kernel;

import static dev.lockstep.internal.simd.Scalars.FOLD;
import static dev.lockstep.internal.simd.Scalars.MAINTENANCE;
import static dev.lockstep.internal.simd.Scalars.MASS;
import static dev.lockstep.internal.simd.Scalars.SIGMA;
import static dev.lockstep.internal.simd.Scalars.STEPS;
import static dev.lockstep.internal.simd.Scalars.WEIGHT_SUM;
import static dev.lockstep.internal.simd.Scalars.count;
import static dev.lockstep.internal.simd.Scalars.setCount;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.PerThread;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.rule.BlowUpMonitor;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Schedule;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.ChainStep;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.Scalars;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Kernel} on a caller's state, and does the rare work there: folds, blow-ups, and the slow path. It keeps
 * nothing between calls, so a model that has diverged is marked in its state. Ranges and the kind of row must have been
 * checked.
 */
final class KernelRunner {
    /** Only rows in buffers, and those on the slow path, need a view. */
    private static final PerThread<RowView> VIEWS = new PerThread<>(RowView::new);

    private KernelRunner() {}

    static void reset(Kernel kernel, double[] s, int at) {
        Arrays.fill(s, at, at + kernel.size, 0);
        BlowUpMonitor.reset(s, at, 0);
        s[at + kernel.scalarsAt + SIGMA] = 1;
        kernel.schedule.reset(s, at + kernel.scalarsAt, 0);
        fold(kernel, s, at);
    }

    /** Calls each path in this class once, since a first call links classes, which allocates. */
    static void link(Kernel real) {
        Kernel.Options given = real.options;
        Kernel kernel = Kernel.of(new Kernel.Options(
                0,
                false,
                new PlainRule(Loss.squared(), List.of(new StepAndPenalty(1, 0)), false),
                given.decay(),
                given.averaging(),
                true));
        double[] s = new double[kernel.size], none = {};
        reset(kernel, s, 0);
        train(kernel, s, 0, Internals.of(Rows.dense(none, 0, new double[2]).withWeights(new double[] {0, 1})), 0, 2);
        step(kernel, s, 0, null, none, null, 0, 0, predict(kernel, s, 0, null, none, null, 0, 0));
        estimateInto(kernel, s, 0, none);
    }

    /** Returns the score before the update. */
    static double step(
            Kernel kernel,
            double[] s,
            int at,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to,
            double label) {
        double score = kernel.tryStep(s, at, indices, doubles, floats, from, to, label, 1);
        if (Double.isNaN(score)) {
            RowView row = VIEWS.get();
            try {
                score = stepOnSlowPath(kernel, s, at, row.alone(indices, doubles, floats, from, to, label));
            } finally {
                row.release();
            }
        }
        return finishStep(kernel, s, at, score);
    }

    /** Folds or checks for a blow-up if one is due after this step, and returns the score. */
    static double finishStep(Kernel kernel, double[] s, int at, double score) {
        if (Scalars.isMaintenanceDue(s, at + kernel.scalarsAt)) {
            maintain(kernel, s, at);
        }
        return score;
    }

    static void train(Kernel kernel, double[] s, int at, Block rows, int row, int to) {
        int scalars = at + kernel.scalarsAt;
        requireLive(s, scalars);
        while (row < to) {
            int end = row + (int) Math.min(to - row, count(s, scalars + MAINTENANCE) - count(s, scalars + STEPS));
            row = kernel.run(s, at, rows, row, end);
            if (row < end && !Scalars.isMaintenanceDue(s, scalars)) {
                RowView view = VIEWS.get();
                try {
                    stepOnSlowPath(kernel, s, at, rows.load(row++, view));
                } finally {
                    view.release();
                }
            }
            if (Scalars.isMaintenanceDue(s, scalars)) {
                maintain(kernel, s, at);
            }
        }
    }

    private static double stepOnSlowPath(Kernel kernel, double[] s, int at, RowView row) {
        int scalars = at + kernel.scalarsAt;
        requireLive(s, scalars);
        double score =
                kernel.tryStep(s, at, row.indices, row.doubles, row.floats, row.from, row.to, row.label, row.weight);
        if (!Double.isNaN(score)) {
            return score;
        }
        RowCheck.labelAndWeight(row, kernel.rule.labels);
        RowCheck.shape(row, kernel.features);
        RowCheck.entries(row, kernel.features, Precision.DOUBLE);
        if (row.weight == 0) {
            return score;
        }
        if (kernel.schedule.hasLargeWeights(s, scalars)) {
            fold(kernel, s, at);
        }
        double dot = 0, mass = s[scalars + MASS];
        for (int i = row.from; i < row.to; i++) {
            dot += row.value(i) * s[at + kernel.indexOfV(row.column(i))];
        }
        score = ChainStep.score(s, scalars, dot);
        if (!Double.isFinite(score)) {
            throw diverge(s, scalars, count(s, scalars + STEPS) + 1);
        }
        double c = kernel.rule.step(s, scalars, score, row.label, row.weight);
        for (int i = row.from; i < row.to; i++) {
            // In this order the product stays finite where c·P would overflow.
            int v = at + kernel.indexOfV(row.column(i));
            s[v] += c * row.value(i);
            s[v + kernel.gapToU()] += mass * (c * row.value(i));
        }
        return score;
    }

    private static void maintain(Kernel kernel, double[] s, int at) {
        int scalars = at + kernel.scalarsAt;
        if (BlowUpMonitor.hasBlownUp(s, at)) {
            throw diverge(s, scalars, count(s, scalars + STEPS));
        }
        if (kernel.rule.monitored && count(s, scalars + STEPS) % BlowUpMonitor.WINDOW == 0) {
            BlowUpMonitor.endWindow(s, at);
            s[scalars + Scalars.DERIVATIVE_LIMIT] = 0;
        }
        if (Schedule.stepsToFold(s, scalars) == 0) {
            fold(kernel, s, at);
        } else {
            kernel.schedule.planMaintenance(s, scalars);
        }
    }

    /** Moves Pv − u into the totals, and multiplies σ into v. */
    private static void fold(Kernel kernel, double[] s, int at) {
        int scalars = at + kernel.scalarsAt;
        double factor = kernel.schedule.rescale(s, scalars), sigma = s[scalars + SIGMA], mass = s[scalars + MASS];
        for (int j = 0, total = at + Kernel.TOTAL_AT; j < kernel.features; j++, total++) {
            int v = at + kernel.indexOfV(j), u = v + kernel.gapToU();
            s[total] = Scalars.flush(factor * (s[total] + (mass * s[v] - s[u])), Double.MIN_NORMAL);
            s[v] = Scalars.flush(sigma * s[v], Double.MIN_NORMAL);
            s[u] = 0;
        }
        if (!kernel.sparse) {
            DoubleDenseRow.clearSharedLanes(s, at + kernel.vAt, kernel.features);
        }
        s[scalars + SIGMA] = 1;
        s[scalars + MASS] = 0;
        s[scalars + Scalars.BIAS_SUM] *= factor;
        kernel.schedule.planFold(s, scalars, Precision.DOUBLE);
    }

    /**
     * Marks the state as diverged. Maintenance is then always due, so no row takes the fast path. The slot of the next
     * fold holds the step's number.
     */
    private static DivergenceException diverge(double[] s, int scalars, long step) {
        setCount(s, scalars + MAINTENANCE, 0);
        setCount(s, scalars + FOLD, step);
        return Exceptions.divergence(step);
    }

    private static void requireLive(double[] s, int scalars) {
        if (count(s, scalars + MAINTENANCE) == 0 && count(s, scalars + FOLD) > 0) {
            throw Exceptions.divergence(count(s, scalars + FOLD));
        }
        if (Scalars.isMaintenanceDue(s, scalars) || !(s[scalars + SIGMA] > 0)) {
            throw new IllegalStateException("there is no model at that offset; call reset first");
        }
    }

    /** Writes nothing, so that threads may predict from one state at once. */
    static double predict(
            Kernel kernel,
            double[] s,
            int at,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to) {
        int scalars = at + kernel.scalarsAt;
        requireLive(s, scalars);
        double sum = kernel.dotWithSum(s, at, indices, doubles, floats, from, to, null, 0),
                weightSum = s[scalars + WEIGHT_SUM];
        double score = (weightSum == 0 ? s[scalars + SIGMA] * sum : sum / weightSum) + intercept(s, scalars);
        if (Double.isFinite(score)) {
            return score;
        }
        RowView row = new RowView().point(indices, doubles, floats, from, to);
        RowCheck.entries(row, kernel.features, Precision.DOUBLE);
        score = intercept(s, scalars);
        for (int i = from; i < to; i++) {
            score += row.value(i) * estimate(kernel, s, at, row.column(i));
        }
        return requireFinite(s, scalars, score);
    }

    /** Writes the estimate's weights, and returns its intercept. If it throws, it has written nothing. */
    static double estimateInto(Kernel kernel, double[] s, int at, double[] weights) {
        int scalars = at + kernel.scalarsAt;
        requireLive(s, scalars);
        boolean suspect = BlowUpMonitor.suspicion(s, at, count(s, scalars + STEPS)) > 0;
        double intercept = requireFinite(s, scalars, suspect ? Double.NaN : intercept(s, scalars));
        for (int j = 0; j < weights.length; j++) {
            requireFinite(s, scalars, estimate(kernel, s, at, j));
        }
        for (int j = 0; j < weights.length; j++) {
            weights[j] = estimate(kernel, s, at, j);
        }
        return intercept;
    }

    private static double estimate(Kernel kernel, double[] s, int at, int j) {
        int scalars = at + kernel.scalarsAt, v = at + kernel.indexOfV(j);
        return Scalars.average(
                s[scalars + SIGMA],
                s[scalars + MASS],
                s[scalars + WEIGHT_SUM],
                s[v],
                s[v + kernel.gapToU()],
                s[at + Kernel.TOTAL_AT + j]);
    }

    private static double intercept(double[] s, int scalars) {
        return s[scalars + WEIGHT_SUM] == 0
                ? s[scalars + Scalars.BIAS]
                : s[scalars + Scalars.BIAS_SUM] / s[scalars + WEIGHT_SUM];
    }

    private static double requireFinite(double[] s, int scalars, double value) {
        if (!Double.isFinite(value)) {
            throw Exceptions.divergence(Math.max(1, count(s, scalars + STEPS)));
        }
        return value;
    }
}
