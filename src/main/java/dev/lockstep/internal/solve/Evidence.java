package dev.lockstep.internal.solve;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import java.util.stream.IntStream;

/**
 * Chooses the ridge penalty by MacKay's evidence rule, which needs no validation rows. With γ the effective number of
 * weights and φ the dispersion, the penalty on the summed loss satisfies α = φγ/‖θ‖². The secant method finds that
 * fixed point in log α.
 */
public final class Evidence {
    private static final int MOST_UPDATES = 60;

    /** The bounds on α: it tends to 0 on rows without noise, and to infinity on rows without signal. */
    private static final double LEAST = 1e-9, MOST = 1e9;

    /** The limits on an update: as a multiple of the fixed-point iteration's, and as a distance in log α. */
    private static final double MOST_EXTRAPOLATION = 8, LONGEST_UPDATE = 3;

    private Evidence() {}

    /**
     * Call this before the first pass. The ridge starts at α = 1, and is relaxed on a column whose scale an outlier has
     * set: the huge weight that it needs would drag α to 0.
     */
    public static void prepare(Objective objective, double meanWeight) {
        objective.meanWeight = meanWeight;
        objective.l2 = meanWeight / objective.rows;
        Basis basis = objective.basis;
        IntStream.range(1, basis == null ? 0 : objective.coordinates.width())
                .filter(j -> !requireNonNull(basis).mixes(j) && cost(objective, j) > Constants.FAR_OVERPENALISED)
                .forEach(objective.relaxed::set);
    }

    /** The penalty on a unit of the preconditioned feature at an index, divided by that on a unit of a scaled one. */
    private static double cost(Objective objective, int index) {
        return objective.ridge(Basis.unit(index, objective.coordinates.size()))[index];
    }

    /** Leaves the solver at the optimum, and returns the penalty on the mean loss. */
    public static double choose(Newton newton) {
        Objective objective = newton.objective;
        double tightest = Math.max(newton.tolerance, Constants.TIGHTEST_EVIDENCE),
                loosest =
                        objective.rows < Constants.FEW_FOR_EVIDENCE && newton.refineHessian()
                                ? tightest
                                : Constants.LOOSEST;
        double tolerance = loosest, update = 0, lastError = 0, secant = 1;
        for (int updates = 0; updates < MOST_UPDATES; updates++) {
            newton.minimise(tolerance);
            double alpha = objective.l2 * objective.rows / objective.meanWeight,
                    error = Math.log(target(newton) / alpha);
            secant = update == 0 ? secant : update / (lastError - error);
            update = error * (secant > 0 ? Math.min(MOST_EXTRAPOLATION, secant) : MOST_EXTRAPOLATION);
            update = Math.max(-LONGEST_UPDATE, Math.min(LONGEST_UPDATE, update));
            lastError = error;
            double[] gradientChange = Dense.times(objective.l2 * Math.expm1(update), objective.ridge(newton.at.x));
            double gain = Dense.dot(gradientChange, newton.factor().solve(gradientChange)) / 2;
            boolean rough = newton.decrement > newton.part(tightest);
            tolerance = Math.max(tightest, Math.min(loosest, gain / newton.part(1) / Constants.INEXACT));
            if (Math.abs(update) > Constants.PENALTY_TOLERANCE && gain > newton.part(newton.tolerance)) {
                objective.l2 = Math.max(LEAST, Math.min(MOST, alpha * Math.exp(update)))
                        * objective.meanWeight
                        / objective.rows;
            } else if ((newton.penalty() > newton.part(Constants.STRONG_RIDGE) && newton.refineHessian())
                    || (rough && updates < MOST_UPDATES / 2)) {
                tolerance = tightest;
                update = 0;
            } else if (relaxSignificantWeights(newton)) {
                objective.l2 = objective.meanWeight / objective.rows;
                update = 0;
                secant = 1;
            } else {
                break;
            }
            newton.penaltyChanged();
        }
        newton.minimise(newton.tolerance);
        return objective.l2;
    }

    private static double target(Newton newton) {
        Objective objective = newton.objective;
        double[] trace = {0};
        newton.factor().forEachOfInverse(column -> trace[0] += Dense.dot(column, objective.ridge(column)));
        double fitted = newton.factor().rank - objective.l2 * trace[0];
        double determined = fitted - (objective.intercept ? objective.coordinates.blocks() : 0);
        // Errors on fitted rows understate a regression's noise.
        double count = objective.loss.isClassification()
                ? Constants.CLASSIFIER_RIDGE * (determined + Constants.PRIOR_WEIGHTS)
                : determined / Math.max(LEAST, 1 - fitted / objective.rows);
        double alpha = newton.dispersion()
                * count
                / objective.meanWeight
                / Dense.dot(newton.at.x, objective.ridge(newton.at.x));
        return alpha < MOST ? Math.max(LEAST, alpha) : MOST;
    }

    /**
     * A ridge in scaled coordinates would erase the small difference of collinear columns. This relaxes it where a
     * score test finds such a difference significant, and returns whether it found any.
     */
    private static boolean relaxSignificantWeights(Newton newton) {
        Objective objective = newton.objective;
        int before = objective.relaxed.cardinality(), width = objective.coordinates.width();
        for (int i = 0; i < newton.at.x.length; i++) {
            double partial = newton.at.lossGradient[i],
                    curvature = newton.sums.curvatures / (double) newton.at.measure.rows;
            curvature = objective.intercept ? newton.lossHessian[i - i % width][i - i % width] : curvature;
            if (objective.isWeight(i)
                    && objective.rows * partial * partial > Constants.SIGNIFICANT * newton.dispersion() * curvature
                    && cost(objective, i) > Constants.OVERPENALISED) {
                objective.relaxed.set(i % width);
            }
        }
        return objective.relaxed.cardinality() > before;
    }
}
