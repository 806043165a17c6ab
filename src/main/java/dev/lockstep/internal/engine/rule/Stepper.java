package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.simd.Lanes.CLOCK;

import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.LaneStep;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.MomentumStep;
import dev.lockstep.internal.simd.Scalars;
import dev.lockstep.sgd.Loss;

/**
 * A rule with its lanes and its schedule. A layout of several lanes, or of dual averaging, calls it between the dot
 * product and the update. Its {@code try} methods take only fast-path rows. They leave to the engine any row that is
 * invalid, has weight 0, or is of extreme size.
 */
public final class Stepper {
    private static final double[] NO_PRODUCTS = {};

    public final Rule rule;
    public final Lanes lanes;
    public final Schedule schedule;
    public final Stability stability;
    public final Labels labels;

    /** The intercept's feature is 1 or 0. */
    public final double largestStep, intercept;

    private final LaneStep arithmetic;
    private final Loss loss;
    private final double ceiling;
    private final int sequences;

    public Stepper(Rule rule, Lanes lanes, Schedule schedule, Stability stability, boolean intercept) {
        this.rule = rule;
        this.lanes = lanes;
        this.schedule = schedule;
        this.stability = stability;
        this.intercept = intercept ? 1 : 0;
        arithmetic = rule.isSingle() ? LaneStep.SCALAR : LaneStep.SWEEPS;
        loss = rule.loss();
        labels = rule.labels();
        sequences = rule.sequences();
        largestStep = rule.perLane().stream().map(StepAndPenalty::step).reduce(0.0, Math::max);
        ceiling = Scalars.ceiling(largestStep);
    }

    private boolean fitsFastPath(double scores, double label, double weight) {
        return Scalars.fitsFastPath(lanes.first, CLOCK, scores + Math.abs(label), weight, ceiling)
                && labels.include(label);
    }

    private void monitor(double derivatives, double label) {
        if (derivatives > lanes.first[CLOCK + Scalars.DERIVATIVE_LIMIT]) {
            stability.observe(derivatives, label);
        }
    }

    /** Counts a step, and returns its iterate's weight p. */
    public double advance() {
        return Scalars.advance(lanes.first, CLOCK, schedule.growth, schedule.rise);
    }

    /** The steps so far, as a double. */
    public double steps() {
        return (double) lanes.steps();
    }

    /**
     * Steps one accelerated chain from its lanes' dot products with the row. Returns false, and changes no state, if
     * the row needs the slow path.
     */
    public boolean tryMomentumStep(double[] s, double[] t, double onA, double onQ, double label, double weight) {
        double a = onA + s[Lanes.BIAS], q = onQ + t[Lanes.BIAS + MomentumStep.Q];
        double score = s[Lanes.MIX_WEIGHT] * a + t[Lanes.MIX_WEIGHT + MomentumStep.Q] * q;
        s[Lanes.SCORE] = score;
        double residual = score - label, error = weight * residual * residual;
        if (!fitsFastPath(Math.abs(a) + Math.abs(q), label, weight) || stability.isLarge(error)) {
            return false;
        }
        stability.addError(error);
        monitor(Math.abs(residual), label);
        MomentumStep.move(s, t, steps() + 1, residual, weight, advance(), intercept);
        return true;
    }

    /**
     * Sets a single lane's derivative, or returns false if the row needs the slow path. The layout then steps the lane
     * itself, and calls {@link #advance}.
     */
    public boolean tryDerivative(double score, double label, double weight) {
        double[] s = lanes.first;
        s[Lanes.SCORE] = score;
        if (!fitsFastPath(Math.abs(score), label, weight)) {
            return false;
        }
        s[Lanes.DERIVATIVE] = loss.derivative(label, score);
        monitor(Math.abs(s[Lanes.DERIVATIVE]), label);
        return true;
    }

    /** As {@link #tryDerivative}, from the dot products of several lanes. */
    public boolean tryDerivatives(double label, double weight) {
        if (!fitsFastPath(score(), label, weight)) {
            return false;
        }
        setDerivatives(label);
        return true;
    }

    /**
     * Scores all lanes on one row of a block and steps them, or returns false if the row needs the slow path. For the
     * products, see {@link LaneStep#score}.
     */
    public boolean tryStep(int row, double[] products, double label, double weight) {
        if (!fitsFastPath(score(row, products), label, weight)
                || (sequences > 1 && stability.isLarge(error(label, weight)))) {
            return false;
        }
        step(row, label, weight);
        return true;
    }

    /** The same for a single row. */
    public boolean tryStep(double label, double weight) {
        return tryStep(0, NO_PRODUCTS, label, weight);
    }

    /** Scores all lanes on a single row, and returns the sum of the scores' magnitudes. */
    public double score() {
        return score(0, NO_PRODUCTS);
    }

    private double score(int row, double[] products) {
        // The first group is peeled off the loop, so that C2 keeps its scores and derivatives in registers.
        double sum = arithmetic.score(lanes.first, row, products, lanes.groupSize);
        for (int g = 1; g < lanes.groups.length; g++) {
            sum += arithmetic.score(lanes.groups[g], row, products, lanes.groupSize);
        }
        if (sequences > 1) {
            mixScores();
        }
        return sum;
    }

    /** Leaves each iterate's score in its first lane. */
    private void mixScores() {
        for (int first = 0; first < lanes.count; first += sequences) {
            double score = 0;
            for (int k = first; k < first + sequences; k++) {
                score += lanes.get(Lanes.MIX_WEIGHT, k) * lanes.get(Lanes.SCORE, k);
            }
            lanes.set(Lanes.SCORE, first, score);
        }
    }

    private double error(double label, double weight) {
        double residual = lanes.first[Lanes.SCORE] - label;
        return weight * residual * residual;
    }

    public void setDerivatives(double label) {
        monitor(rule.setDerivatives(lanes, lanes.steps() + 1, label), label);
    }

    /** Steps on any valid row that has been scored. */
    public void step(RowView row) {
        step(0, row.label, stability.weightOf(row, intercept));
    }

    /** The derivatives are computed first, so nothing has changed if a user's loss throws. */
    private void step(int row, double label, double weight) {
        setDerivatives(label);
        if (sequences > 1) {
            stability.addError(error(label, weight));
        }
        double decay = schedule.decay.factorAfter(lanes.steps()), p = advance();
        int cAt = Lanes.COEFFS + 2 * row * Lanes.WIDTH;
        arithmetic.move(lanes.first, decay, weight, intercept, p, cAt, cAt + lanes.groupSize);
        for (int g = 1; g < lanes.groups.length; g++) {
            arithmetic.move(lanes.groups[g], decay, weight, intercept, p, cAt, cAt + lanes.groupSize);
        }
    }
}
