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
 * A rule with its lanes and its schedule: what a layout of several lanes, or of dual averaging, calls between two sweeps. It takes only
 * routine rows, and leaves to the engine any that is unsound, has no weight, or is of a size that the sweeps' numbers cannot hold.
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

    private boolean isRoutine(double scores, double label, double weight) {
        return Scalars.isRoutine(lanes.first, CLOCK, scores + Math.abs(label), weight, ceiling)
                && labels.include(label);
    }

    private void watch(double slopes, double label) {
        if (slopes > lanes.first[CLOCK + Scalars.SLOPE_LIMIT]) {
            stability.observe(slopes, label);
        }
    }

    /** Counts a step, and returns its iterate's weight p. */
    public double advance() {
        return Scalars.advance(lanes.first, CLOCK, schedule.growth, schedule.rise);
    }

    /** The steps so far, as arithmetic wants them. */
    public double steps() {
        return (double) lanes.steps();
    }

    /** Steps one accelerated chain from its lanes' products with the row. Returns false, having moved nothing, unless the row is routine. */
    public boolean tryMomentumStep(double[] s, double[] t, double onA, double onQ, double label, double weight) {
        double a = onA + s[Lanes.BIAS], q = onQ + t[Lanes.BIAS + MomentumStep.Q];
        double score = s[Lanes.EMPHASIS] * a + t[Lanes.EMPHASIS + MomentumStep.Q] * q;
        s[Lanes.SCORE] = score;
        double residual = score - label, error = weight * residual * residual;
        if (!isRoutine(Math.abs(a) + Math.abs(q), label, weight) || stability.isLarge(error)) {
            return false;
        }
        stability.addError(error);
        watch(Math.abs(residual), label);
        MomentumStep.move(s, t, steps() + 1, residual, weight, advance(), intercept);
        return true;
    }

    /** The same for a single lane up to its slope, for a layout that moves the lane itself and then calls {@link #advance}. */
    public boolean trySlope(double score, double label, double weight) {
        double[] s = lanes.first;
        s[Lanes.SCORE] = score;
        if (!isRoutine(Math.abs(score), label, weight)) {
            return false;
        }
        s[Lanes.SLOPE] = loss.derivative(label, score);
        watch(Math.abs(s[Lanes.SLOPE]), label);
        return true;
    }

    /** As {@link #trySlope}, from the dots of several lanes. */
    public boolean trySlopes(double label, double weight) {
        if (!isRoutine(score(), label, weight)) {
            return false;
        }
        setSlopes(label);
        return true;
    }

    /** Scores all lanes on a block's row and steps them, likewise. The products are those of {@link LaneStep#score}. */
    public boolean tryStep(int row, double[] products, double label, double weight) {
        if (!isRoutine(score(row, products), label, weight)
                || (sequences > 1 && stability.isLarge(error(label, weight)))) {
            return false;
        }
        step(row, label, weight);
        return true;
    }

    /** The same for a row that came alone. */
    public boolean tryStep(double label, double weight) {
        return tryStep(0, NO_PRODUCTS, label, weight);
    }

    /** Scores all lanes on such a row, and returns the sum of the magnitudes. */
    public double score() {
        return score(0, NO_PRODUCTS);
    }

    private double score(int row, double[] products) {
        // Outside a loop, C2 hands the first group's scores and slopes on in registers.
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
                score += lanes.get(Lanes.EMPHASIS, k) * lanes.get(Lanes.SCORE, k);
            }
            lanes.set(Lanes.SCORE, first, score);
        }
    }

    private double error(double label, double weight) {
        double residual = lanes.first[Lanes.SCORE] - label;
        return weight * residual * residual;
    }

    public void setSlopes(double label) {
        watch(rule.setSlopes(lanes, lanes.steps() + 1, label), label);
    }

    /** Steps on any sound row that has been scored. */
    public void step(RowView row) {
        step(0, row.label, stability.weightOf(row, intercept));
    }

    /** The slopes come first, so a user's loss that throws has moved nothing. */
    private void step(int row, double label, double weight) {
        setSlopes(label);
        if (sequences > 1) {
            stability.addError(error(label, weight));
        }
        double decay = schedule.decay.factorAfter(lanes.steps()), p = advance();
        int cAt = Lanes.MOVES + 2 * row * Lanes.WIDTH;
        arithmetic.move(lanes.first, decay, weight, intercept, p, cAt, cAt + lanes.groupSize);
        for (int g = 1; g < lanes.groups.length; g++) {
            arithmetic.move(lanes.groups[g], decay, weight, intercept, p, cAt, cAt + lanes.groupSize);
        }
    }
}
