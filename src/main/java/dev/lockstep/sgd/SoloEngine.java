package dev.lockstep.sgd;

import static dev.lockstep.internal.Scalars.BIAS;
import static dev.lockstep.internal.Scalars.BIAS_SUM;
import static dev.lockstep.internal.Scalars.L2;
import static dev.lockstep.internal.Scalars.MASS;
import static dev.lockstep.internal.Scalars.SIGMA;
import static dev.lockstep.internal.Scalars.STEP;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.Fma;
import dev.lockstep.internal.Scalars;
import org.jspecify.annotations.Nullable;

/**
 * One chain, with its features in the vector lanes. Dense and sparse rows want different layouts, so it keeps both and
 * moves the weights when the kind of row changes. That costs O(d), like the dense step on one side of the change.
 */
final class SoloEngine extends Engine {
    private final Loss loss;
    private final double interceptFeature;
    private final Weights dense;
    private final Weights sparse;
    private Weights active;

    /** The coefficients of the last step, which the caller of {@link #tryStep} owes to v and u. */
    double c;

    double e;

    private double slope;
    private double gain;
    private double biasBefore;

    SoloEngine(Settings settings, int features) {
        super(settings, features, Scalars.STATE);
        loss = settings.loss();
        interceptFeature = settings.intercept() ? 1 : 0;
        dense = settings.precision() == Precision.FLOAT
                ? new FloatDenseWeights(total, Precision.FLOAT)
                : new DoubleDenseWeights(total, Precision.DOUBLE);
        sparse = new SparseWeights(total);
        active = dense;
    }

    boolean tryStep(double score, Rows rows, int row) {
        return tryStep(score, rows.label(row), rows.weight(row));
    }

    /** The scalar half of a step. Returns false, having changed nothing, unless the row is ordinary. */
    private boolean tryStep(double score, double label, double weight) {
        double[] s = scalars;
        if (!(Double.isFinite(score) && RowRules.isOrdinary(label, weight, classes))) {
            return false;
        }
        slope = loss.derivative(label, score);
        // Only the products with the slope wait for the loss; the division is long done by then.
        double step = s[STEP] * schedule.stepFactor();
        double sigma = s[SIGMA] * (1 - step * s[L2]);
        gain = -step * weight;
        biasBefore = s[BIAS];
        double bias = Fma.of(slope, gain * interceptFeature, biasBefore);
        double p = schedule.advance();
        c = slope * (gain / sigma);
        e = c * s[MASS];
        s[SIGMA] = sigma;
        s[MASS] += p * sigma;
        s[BIAS] = bias;
        s[BIAS_SUM] += p * bias;
        return true;
    }

    /**
     * Scores a row from its product with v before the last step and with that step's row. Only one multiply-add waits
     * for the loss.
     */
    double scoreAfterStep(double dotBefore, double productOfRows) {
        return Fma.of(slope, gain * (productOfRows + interceptFeature), Fma.of(scalars[SIGMA], dotBefore, biasBefore));
    }

    double score(double dot) {
        return Fma.of(scalars[SIGMA], dot, scalars[BIAS]);
    }

    @Override
    double stepChecked(
            int row, int @Nullable [] indices, Object values, int from, int to, double label, double weight) {
        Weights weights = layoutFor(indices != null);
        if (weights != active) {
            checkEntries(row, indices, values, from, to);
            moveTo(weights);
        }
        return finishStep(weights.dot(indices, values, from, to), row, indices, values, from, to, label, weight);
    }

    private double finishStep(
            double dot,
            int row,
            int @Nullable [] indices,
            Object values,
            int from,
            int to,
            double label,
            double weight) {
        double score = score(dot);
        if (tryStep(score, label, weight)) {
            active.update(indices, values, from, to, c, e);
        } else if (!Double.isFinite(score)) {
            checkEntries(row, indices, values, from, to);
            diverge(0, schedule.steps + 1);
            requireLive();
        }
        return score;
    }

    @Override
    double predictThenStep(Row row) {
        if (layoutFor(row.indices != null) != active) {
            return super.predictThenStep(row);
        }
        checkStep(RowRules.ALONE, row.indices, row.from, row.to, row.label, row.weight);
        double served = estimatedScore(row.indices, row.values, row.from, row.to);
        double dot = Double.isFinite(served) ? active.dots[0] : Double.NaN;
        finishStep(dot, RowRules.ALONE, row.indices, row.values, row.from, row.to, row.label, row.weight);
        foldIfDue();
        return served;
    }

    @Override
    int run(Rows rows, int from, int to) {
        return layoutFor(rows.isSparse()) == active ? active.run(this, rows, from, to) : from;
    }

    @Override
    void score(int @Nullable [] indices, Object values, int from, int to, double[] out) {
        out[0] = estimatedScore(indices, values, from, to);
    }

    private double estimatedScore(int @Nullable [] indices, Object values, int from, int to) {
        if (layoutFor(indices != null) == active) {
            active.dot3(indices, values, from, to);
            return estimate(0, active.dots[0], active.dots[1], active.dots[2]) + estimatedIntercept(0);
        }
        // A prediction must not disturb the state, so it reads the layout that is there.
        checkEntries(RowRules.ALONE, indices, values, from, to);
        double score = estimatedIntercept(0);
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            score += RowRules.value(values, i) * estimate(0, active.v(j), active.u(j), total[j]);
        }
        return score;
    }

    private Weights layoutFor(boolean sparseRow) {
        return sparseRow ? sparse : dense;
    }

    private void moveTo(Weights target) {
        // Before the first step both layouts hold the start, which spares a first sparse row the move.
        if (target == dense || schedule.steps != settings.startStep()) {
            fold();
            for (int j = 0; j < features; j++) {
                target.set(j, active.v(j), 0);
            }
        }
        active = target;
        schedule.planFold(precision());
    }

    @Override
    void reset() {
        active = dense;
        super.reset();
    }

    @Override
    boolean isSparse() {
        return active == sparse;
    }

    @Override
    void setSparse(boolean sparseRows) {
        active = layoutFor(sparseRows);
    }

    @Override
    double v(int feature, int chain) {
        // The start is exact in the sparse layout, and may be rounded in the dense one.
        return (schedule.steps == settings.startStep() ? sparse : active).v(feature);
    }

    @Override
    double u(int feature, int chain) {
        return active.u(feature);
    }

    @Override
    void set(int feature, int chain, double v, double u) {
        dense.set(feature, v, u);
        sparse.set(feature, v, u);
    }

    @Override
    void foldWeights(double factor) {
        active.fold(scalars[SIGMA], scalars[MASS], factor);
    }

    @Override
    Precision precision() {
        return active.precision();
    }
}
