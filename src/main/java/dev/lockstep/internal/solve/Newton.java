package dev.lockstep.internal.solve;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Newton's method with a line search. The gradient comes from all rows. The Hessian may come from a sample, and is
 * reused while the steps make good progress.
 */
public final class Newton {
    private static final int MOST_STEPS = 200;

    /**
     * A line search ends when the directional derivative has shrunk to this fraction. A Newton step on a separable row
     * shrinks it only to 1/e, so the search extends such a step.
     */
    private static final double WOLFE_CURVATURE = 0.3;

    final Objective objective;

    /** The stopping tolerance on the decrement, relative to the objective. It depends on the number of rows. */
    public final double tolerance;

    Objective.Point at;

    /** The Hessian of the mean loss, and the sums that it came from. */
    double[][] lossHessian = {};

    Hessian sums;

    /** The next step. {@code decrement} is the decrease that the quadratic model predicts for it. */
    double[] step = {};

    double decrement;

    private Detail detail;
    private double[][] matrix = {};
    private @Nullable Cholesky factor, firstFactor;
    private double gainedSince, reuseLimit = Constants.HESSIAN_REUSE;
    private boolean solved = true, moved;

    /**
     * Reads the rows once, at the start.
     *
     * @param rowLength their mean number of non-zeros
     * @param exact whether each pass sums all that the covariance needs
     */
    public Newton(Objective objective, Models start, long rows, double rowLength, boolean exact) {
        this.objective = objective;
        double work = Math.pow(objective.coordinates.blocks() * (rowLength + 1), 2) / 2;
        double enough = Math.max(Constants.HESSIAN_ROWS * objective.coordinates.size(), Constants.HESSIAN_WORK / work);
        double wanted = exact || enough > Constants.WHOLE_HESSIAN * rows ? rows : enough;
        detail = new Detail(true, wanted / rows, exact, wanted * work < Constants.VECTOR_WORK / 4 || work < 256);
        tolerance = Math.max(
                Constants.TIGHTEST, Math.min(Constants.LOOSEST, Math.pow(rows / Constants.ROWS_FOR_TOLERANCE, 2)));
        at = objective.new Point(objective.coordinates.of(start), detail);
        sums = takeHessian();
    }

    private Hessian takeHessian() {
        at = at.measure.hessian == null || gainedSince < 0 ? objective.new Point(at.x, detail) : at;
        sums = requireNonNull(at.measure.hessian);
        lossHessian = new double[at.x.length][];
        double[][] own = sums.sums.matrix();
        for (int i = 0; i < own.length; i++) {
            lossHessian[i] = Dense.times(objective.share / (double) at.measure.rows, Arrays.copyOf(own[i], own.length));
            if (objective.earlier != null) {
                Dense.add(1 - objective.share, objective.earlier.hessian[i], lossHessian[i]);
            }
        }
        gainedSince = 0;
        penaltyChanged();
        return sums;
    }

    private void takeHessian(double share) {
        detail = new Detail(true, Math.min(1, share), false, detail.small());
        gainedSince = -1;
        takeHessian();
    }

    /** Samples more rows for the Hessian from now on, and recomputes it sooner. Returns false if already called. */
    boolean refineHessian() {
        if (reuseLimit < Constants.HESSIAN_REUSE) {
            return false;
        }
        reuseLimit = Constants.REFINED_HESSIAN_REUSE;
        takeHessian(Constants.REFINED_HESSIAN_FACTOR * detail.hessianShare());
        return true;
    }

    void penaltyChanged() {
        matrix = objective.l2 == 0 ? lossHessian : new double[at.x.length][];
        for (int i = 0; i < matrix.length && objective.l2 > 0; i++) {
            matrix[i] = Dense.plus(lossHessian[i], objective.l2, objective.ridge(Basis.unit(i, matrix.length)));
        }
        factor = null;
    }

    Cholesky factor() {
        factor = factor == null ? new Cholesky(matrix) : factor;
        firstFactor = firstFactor == null ? factor : firstFactor;
        return factor;
    }

    private void plan() {
        double[] gradient = at.gradient();
        if (objective.l1 > 0) {
            Lasso lasso = new Lasso(matrix, gradient, at.x, objective.l1, moved);
            solved = lasso.solved;
            step = Dense.plus(lasso.x, -1, at.x);
            decrement = lasso.gain;
        } else {
            step = Dense.times(-1, factor().solve(gradient));
            decrement = -Dense.dot(step, gradient) / 2;
        }
    }

    /** Steps until the decrement is below this fraction of the objective, or no step lowers the objective. */
    public Newton minimise(double share) {
        double before = Double.POSITIVE_INFINITY;
        for (int steps = 0; steps < MOST_STEPS && !separatesAll(); steps++) {
            plan();
            // Only a step gives an L1 penalty's exact zeros.
            boolean near = decrement <= at.part(share) && (moved || objective.l1 == 0);
            boolean fresh = objective.loss.equals(Loss.squared())
                    || gainedSince <= (near ? reuseLimit * at.part(Math.max(share, 1e-7)) : 0);
            if (detail.hessianShare() < 1 && near && hasGradientInNullSpace()) {
                takeHessian(1);
            } else if (!fresh && (near || detail.exact() || decrement > Constants.SLOW_PROGRESS * before)) {
                takeHessian();
            } else if (near) {
                break;
            } else {
                before = advance() ? decrement : 0;
                if (before == 0 && fresh) {
                    break;
                }
            }
        }
        return this;
    }

    /** Returns whether the step lowered the objective. */
    boolean advance() {
        Objective.Point from = at;
        double[] direction = step;
        at = objective.search(
                from,
                direction,
                length -> Dense.plus(from.x, length, direction),
                WOLFE_CURVATURE,
                detail.exact() ? detail : Detail.GRADIENT);
        gainedSince += from.value() - at.value();
        moved = true;
        if (detail.exact() && at.value() < from.value()) {
            takeHessian();
        }
        return at.value() < from.value();
    }

    /**
     * Whether the loss falls along a direction in which the Hessian shows no curvature, so that the decrement misses
     * it.
     */
    public boolean hasGradientInNullSpace() {
        return objective.l1 > 0 ? !solved : !(factor().nullSpaceGain(at.gradient()) <= at.part(Constants.CONVERGED));
    }

    private boolean isUnpenalisedClassifier() {
        return objective.loss.isClassification() && objective.l1 == 0 && objective.l2 == 0;
    }

    /** Whether the model gets every row right, and nothing keeps its weights from growing. */
    public boolean separatesAll() {
        return isUnpenalisedClassifier() && objective.earlier == null && at.measure.misses == 0;
    }

    /** Whether some weight has no finite optimum, although the loss is as low as it gets. */
    public boolean separatesSome() {
        double[][] last = factor().upper, first = requireNonNull(firstFactor).upper;
        double row = Constants.SEPARABLE_PIVOT * dispersion() / objective.rows;
        return isUnpenalisedClassifier()
                && IntStream.range(0, last.length)
                        .anyMatch(i -> last[i][i] * last[i][i]
                                < Math.min(row, Constants.SEPARABLE_PIVOT * first[i][i] * first[i][i]));
    }

    /**
     * Returns the scalar ratio of C to H. For least squares that is the variance of the residuals, and for a classifier
     * the mean weight of the rows on which it has errors.
     */
    double dispersion() {
        double denominator = objective.loss.isClassification() ? at.measure.squaredErrors : sums.curvatures;
        return denominator > 0 ? at.measure.squaredDerivatives / denominator : objective.meanWeight;
    }

    public Models model() {
        return objective.coordinates.models(at.x);
    }

    /** The objective at the model. */
    public double value() {
        return at.value();
    }

    /** Returns a high-probability bound on the decrease that fitting all weights to pure noise would achieve. */
    public double gainByChance() {
        return objective.share
                * (2 * at.x.length + Constants.SIGNIFICANT)
                * dispersion()
                / (2 * (double) at.measure.rows);
    }

    /** Returns this fraction of the objective, plus an allowance for rounding error. */
    public double part(double share) {
        return at.part(share);
    }

    /**
     * Returns up to three features whose difference from another model would alone change the loss by over half of
     * {@code gain}, the largest first.
     */
    public IntStream furthestFrom(Models other, double gain) {
        double[] move = Dense.plus(at.x, -1, objective.coordinates.of(other));
        IntToDoubleFunction cost = i -> move[i] * move[i] * lossHessian[i][i] / 2;
        return IntStream.range(0, move.length)
                .filter(i -> objective.isWeight(i) && cost.applyAsDouble(i) > gain / 2)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -cost.applyAsDouble(i)))
                .mapToInt(i -> i % objective.coordinates.width() - 1)
                .distinct()
                .limit(3);
    }

    /** Whether the decrement is reliable here, and is at most {@code gain}. */
    public boolean isWithin(double gain) {
        return !separatesAll() && decrement <= gain && Double.isFinite(value()) && !hasGradientInNullSpace();
    }

    /**
     * Whether the model has moved so far that the quadratic model of the earlier rows no longer holds. For least
     * squares it always does.
     */
    public boolean isFarFromPrior() {
        if (objective.earlier == null || objective.loss.equals(Loss.squared())) {
            return false;
        }
        double[] move = Dense.plus(at.x, -1, objective.earlier.centre);
        double cost = IntStream.range(0, move.length)
                .mapToDouble(i -> move[i] * Dense.dot(lossHessian[i], move) / 2)
                .sum();
        return (1 - objective.share) * cost > at.part(Constants.TRUSTED);
    }

    /** The penalty's part of the objective. */
    public double penalty() {
        return objective.penalty(at.x);
    }

    /**
     * Returns the quadratic model of all rows so far, for a run that resumes this one. The bases convert between the
     * solver's coordinates and the scaled ones.
     */
    public Prior prior(Basis toScale, Basis fromScale) {
        double[][] root = Arrays.stream(new Cholesky(lossHessian).upper)
                .map(row -> fromScale.times(row, true))
                .toArray(double[][]::new);
        return new Prior(
                objective.coordinates.features(),
                toScale.times(at.x, false),
                fromScale.times(at.lossGradient, true),
                at.meanLoss,
                root);
    }
}
