package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.solve.Basis;
import dev.lockstep.internal.solve.Coordinates;
import dev.lockstep.internal.solve.Covariance;
import dev.lockstep.internal.solve.Evidence;
import dev.lockstep.internal.solve.Newton;
import dev.lockstep.internal.solve.Objective;
import dev.lockstep.internal.solve.Prior;
import dev.lockstep.internal.solve.QuasiNewton;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the full-batch solvers, either to finish the optimisation or only to measure convergence. The source's rows must
 * already be stored in the coordinates of {@code map}.
 */
final class Finish {
    private final Policy policy;
    private final Preparation preparation;
    private final Options options;
    private final Verdict verdict;
    private final Scaling map;

    Finish(Policy policy, Verdict verdict, Scaling map) {
        this.policy = policy;
        this.verdict = verdict;
        this.map = map;
        preparation = policy.preparation;
        options = policy.options;
    }

    private Objective objective(Round.Part part, Coordinates coordinates, @Nullable Basis toScale, long earlierRows) {
        return new Objective(
                (model, detail) -> policy.source.measure(model, part, detail),
                coordinates,
                toScale,
                options.loss,
                options.intercept,
                options.penalty(),
                preparation.newRows,
                earlierRows);
    }

    /** The earlier rows of a resumed run count through their prior, unless intervals are wanted. */
    private Newton newton(Models start, Round.Part part, boolean choosesRidge, boolean exact) {
        Basis toScale = new Basis(map, preparation.scale);
        Prior prior = options.intervals ? null : preparation.prior(policy.source.statistics());
        Objective objective = objective(
                part,
                new Coordinates(start.count(), map.features, true),
                toScale,
                prior == null ? 0 : preparation.earlierRows);
        if (prior != null) {
            objective.add(prior, new Basis(preparation.scale, map));
        }
        if (choosesRidge) {
            Evidence.prepare(objective, policy.source.statistics().meanWeight());
        }
        ColumnStatistics statistics = policy.source.statistics();
        return new Newton(
                objective,
                start,
                part == Round.Part.ALL ? preparation.newRows : statistics.rows,
                statistics.rowLength(),
                exact);
    }

    private void keepPrior(Newton newton) {
        preparation.nextPrior = newton.prior(new Basis(map, preparation.scale), new Basis(preparation.scale, map));
    }

    /**
     * Runs Newton's method from SGD's model to the optimum. A resumed run starts from the earlier model instead, as
     * that is already optimal in the directions that the new rows do not determine.
     */
    Models toOptimum(Models warm) {
        Models start = options.intervals ? warm : Objects.requireNonNullElse(preparation.warmStartIn(map), warm);
        // Each pass rereads a stream, so even the first accumulates everything that intervals need.
        Newton newton = newton(start, Round.Part.ALL, policy.choosesRidge(), policy.streams);
        if (policy.choosesRidge()) {
            preparation.findings.ridge = Evidence.choose(newton);
            preparation.findings.penalty = newton.penalty();
        } else if (!policy.streams) {
            newton.minimise(newton.tolerance);
        }
        Models model = newton.model();
        if (options.intervals && !newton.separatesAll()) {
            Newton exact = policy.streams ? newton : newton(model, Round.Part.ALL, false, true);
            Covariance covariance = new Covariance(exact);
            model = covariance.isAtOptimum() ? covariance.model() : exact.model();
            newton = covariance.isAtOptimum() ? exact : newton;
            preparation.findings.errors = new Intervals(preparation, map).of(exact.separatesAll() ? null : covariance);
        } else if (options.intervals) {
            preparation.findings.errors = new Intervals(preparation, map).of(null);
        }
        verdict.noteOptimum(newton);
        if (policy.isNarrow()) {
            keepPrior(newton);
        }
        return model;
    }

    /**
     * Checks a narrow model's convergence without changing it. The suboptimality is the decrease that Newton's method
     * really achieves, and not the one that it predicts.
     */
    void check(Models model) {
        Newton newton = newton(model, policy.streams ? Round.Part.HELD_OUT : Round.Part.ALL, false, false);
        double before = newton.value(),
                allowed =
                        newton.part(Constants.CONVERGED)
                                + Constants.SGD_ROUNDING * newton.part(0)
                                + (policy.streams ? newton.gainByChance() : 0);
        double gain =
                before - newton.minimise(Math.min(1, allowed / before) / 8).value();
        if (preparation.lacksEarlierHessian() || newton.isFarFromPrior()) {
            verdict.warnOfApproximatePrior();
        } else if (newton.separatesAll() && options.l2Given && !policy.streams) {
            verdict.noteNear(newton, 0);
        } else if (gain > allowed) {
            verdict.noteDistance(gain / before, newton.furthestFrom(model, gain).map(j -> map.columnOf[j]));
        } else if (policy.streams) {
            verdict.converged();
        } else {
            verdict.noteNear(newton, allowed - gain);
        }
        if (!policy.streams) {
            keepPrior(newton);
        }
    }

    /**
     * Bounds a wide model's suboptimality by the duality gap, after up to {@code passes} passes of L-BFGS, and returns
     * the improved model. The sample, in the same coordinates, estimates the Hessian's diagonal.
     */
    Models boundGap(Models model, @Nullable Block sample, int passes) {
        double[] curvatures = new double[model.features() + 1];
        if (sample != null) {
            sample.spaced(options.kernel ? Constants.RACE_ROWS : sample.size()).forEach(row -> {
                curvatures[0] += row.weight;
                for (int at = row.from; at < row.to; at++) {
                    curvatures[row.column(at) + 1] += row.weight * row.value(at) * row.value(at);
                }
            });
        }
        double unit = options.usualCurvature() / model.count() / Math.max(1, curvatures[0]);
        Arrays.setAll(curvatures, j -> unit * (curvatures[j] > 0 ? curvatures[j] : 1));
        Objective objective =
                objective(Round.Part.ALL, new Coordinates(model.count(), model.features(), false), null, 0);
        QuasiNewton solver = new QuasiNewton(objective, model, curvatures).minimise(passes);
        verdict.noteGap(solver.gap());
        return solver.model();
    }
}
