package dev.lockstep.internal.engine.rule;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.LaneStep;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.LoneStep;
import dev.lockstep.internal.simd.Slope;
import dev.lockstep.internal.simd.TwinStep;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A rule with its lanes and its schedule: what a layout calls between two sweeps. It takes only routine rows, and leaves
 * to the engine any that is unsound, has no weight, or is of a size that the sweeps' numbers cannot hold.
 */
public final class Stepper {
    /** The sweeps multiply scores and labels by γ, P and each other. These bounds leave room for what is not counted. */
    private static final double DOUBLE_REACH = 0x1p960, FLOAT_REACH = 0x1p100;

    private static final double[] NO_PRODUCTS = {};

    public final Lanes lanes;
    public final Schedule schedule;
    public final Stability stability;
    public final Labels labels;
    public final double largestStep;
    private final Rule rule;
    private final @Nullable Loss loneLoss;
    private final LaneStep arithmetic;
    private final @Nullable Slope loneSlope;
    private final boolean decays;
    private final int sequences;

    public Stepper(Rule rule, Decay decay, Averaging averaging, boolean intercept, boolean shrinks) {
        this.rule = rule;
        loneLoss = rule.loneLoss();
        lanes = new Lanes(rule.paces().size(), loneLoss != null, intercept);
        stability = new Stability(rule, lanes);
        schedule = new Schedule(shrinks ? rule.paces() : List.of(), decay, averaging, lanes, stability.window());
        arithmetic = loneLoss == null ? LaneStep.SWEEPS : LaneStep.SCALAR;
        labels = rule.labels();
        decays = decay.power() != 0;
        sequences = rule.sequences();
        loneSlope = loneLoss instanceof StandardLoss standard ? standard.slope() : null;
        lanes.first[Lanes.DELTA] = loneLoss instanceof StandardLoss standard ? standard.delta() : 0;
        largestStep = rule.paces().stream().map(Pace::step).reduce(0.0, Math::max);
    }

    /**
     * Steps a lone lane from its score. Returns false, having moved nothing, unless the row is routine. With no loop, and
     * the caller's own reference to the lane's scalars, C2 keeps the way from score to coefficient in registers.
     */
    public boolean tryStep(double[] s, double score, double label, double weight) {
        s[Lanes.SCORE] = score;
        if (!isRoutine(s, Math.abs(score), label, weight)) {
            return false;
        }
        double slope = loneSlope(s, score, label);
        s[Lanes.SLOPE] = slope;
        watch(s, Math.abs(slope), label);
        if (decays) {
            setLoneStep();
        }
        schedule.count(1);
        LoneStep.move(s, slope, weight);
        return true;
    }

    /** The same for one accelerated chain, from its two lanes' products with the row. See {@link TwinStep} for the arrays. */
    public boolean tryTwinStep(double[] s, double[] t, double onA, double onQ, double label, double weight) {
        double a = onA + s[Lanes.BIAS], q = onQ + t[Lanes.BIAS + TwinStep.Q];
        double score = s[Lanes.EMPHASIS] * a + t[Lanes.EMPHASIS + TwinStep.Q] * q;
        s[Lanes.SCORE] = score;
        double residual = score - label, error = weight * residual * residual;
        if (!LoneStep.isRoutine(s, Math.abs(a) + Math.abs(q) + Math.abs(label), weight)
                || error > s[Lanes.ERROR_LIMIT]) {
            return false;
        }
        s[Lanes.ERROR_SUM] += error;
        watch(s, Math.abs(residual), label);
        schedule.count(1);
        TwinStep.move(s, t, steps(), residual, weight);
        return true;
    }

    /** All that a routine step pays for the detection of a blow-up is this comparison, which nothing waits for. */
    private void watch(double[] s, double slopes, double label) {
        if (slopes > s[Lanes.SLOPE_LIMIT]) {
            observe(slopes, label);
        }
    }

    private void observe(double slopes, double label) {
        if (stability.observe(schedule.steps() + 1, slopes, label)) {
            // With no row routine, any loop returns to the engine after this step.
            lanes.first[Lanes.CEILING] = -1;
            schedule.pauseAfterThisStep();
        }
    }

    private double loneSlope(double[] s, double score, double label) {
        return loneSlope != null
                ? loneSlope.at(label, score, s[Lanes.DELTA])
                : Objects.requireNonNull(loneLoss).derivative(label, score);
    }

    /** The same up to the slope, for a layout that moves the lane itself and then calls {@link #advance}. */
    public boolean trySlope(double[] s, double score, double label, double weight) {
        s[Lanes.SCORE] = score;
        if (!isRoutine(s, Math.abs(score), label, weight)) {
            return false;
        }
        s[Lanes.SLOPE] = loneSlope(s, score, label);
        watch(s, Math.abs(s[Lanes.SLOPE]), label);
        return true;
    }

    /** As {@link #trySlope}, from the dots of several lanes. */
    public boolean trySlopes(double label, double weight) {
        if (!isRoutine(lanes.first, score(), label, weight)) {
            return false;
        }
        setSlopes(label);
        return true;
    }

    /** Counts a step, and returns its iterate's weight p. */
    public double advance() {
        return schedule.advance();
    }

    /** The steps so far, as arithmetic wants them. */
    public double steps() {
        return (double) schedule.steps();
    }

    private void setLoneStep() {
        double[] s = lanes.first;
        s[Lanes.DOWN] = s[Lanes.STEP] * -schedule.stepFactor();
        s[Lanes.SHRINK] = 1 + s[Lanes.DOWN] * s[Lanes.L2];
    }

    /** The lone lane's slope, if a sweep can take its steps unaided: the loss is standard, and the step size constant. */
    public @Nullable Slope steadySlope() {
        return decays ? null : loneSlope;
    }

    /** Counts the steps that such a sweep has taken. */
    public void count(int steps) {
        schedule.count(steps);
    }

    /** Scores all lanes on a block's row and steps them, likewise. The products are those of {@link LaneStep#score}. */
    public boolean tryStep(int row, double[] products, double label, double weight) {
        if (!isRoutine(lanes.first, score(row, products), label, weight)
                || (sequences > 1 && stability.hasLargeError(label, weight))) {
            return false;
        }
        step(row, label, weight);
        return true;
    }

    /** The same for a lone row. */
    public boolean tryStep(double label, double weight) {
        return tryStep(0, NO_PRODUCTS, label, weight);
    }

    /** Scores all lanes on a lone row, and returns the sum of the magnitudes. */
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

    public void setSlopes(double label) {
        if (loneLoss == null) {
            watch(lanes.first, rule.setSlopes(lanes, schedule.steps() + 1, label), label);
        } else {
            lanes.first[Lanes.SLOPE] = loneLoss.derivative(label, lanes.first[Lanes.SCORE]);
            watch(lanes.first, Math.abs(lanes.first[Lanes.SLOPE]), label);
        }
    }

    /** Steps from the scores, whatever the row. The slopes come first, so a user's loss that throws has moved nothing. */
    public void step(int row, double label, double weight) {
        setSlopes(label);
        if (sequences > 1) {
            stability.addError(label, weight);
        }
        double decay = schedule.stepFactor(), p = schedule.advance(), intercept = lanes.first[Lanes.INTERCEPT];
        int cAt = Lanes.MOVES + 2 * row * Lanes.WIDTH;
        arithmetic.move(lanes.first, decay, weight, intercept, p, cAt, cAt + lanes.groupSize);
        for (int g = 1; g < lanes.groups.length; g++) {
            arithmetic.move(lanes.groups[g], decay, weight, intercept, p, cAt, cAt + lanes.groupSize);
        }
    }

    private boolean isRoutine(double[] s, double scores, double label, double weight) {
        return LoneStep.isRoutine(s, scores + Math.abs(label), weight) && labels.include(label);
    }

    /** Whether float weights can take the step of a lone lane that has been scored. */
    public boolean suitsFloats(double label, double weight) {
        double size = Math.abs(lanes.first[Lanes.SCORE]) + Math.abs(label);
        double largest = size * ((1 + weight) * (lanes.first[Lanes.MASS] + schedule.nextWeight()));
        return largest <= FLOAT_REACH / Math.max(1, largestStep) && size * weight >= floatFloor();
    }

    /** Fixes the next fold, and which rows are routine until then. A double c underflows only where γg itself does. */
    public void plan(Precision weights) {
        schedule.plan(weights);
        rule.setEmphases(lanes, schedule.steps());
        double reach = weights == Precision.FLOAT ? FLOAT_REACH : DOUBLE_REACH;
        lanes.first[Lanes.CEILING] = reach / Math.max(1, largestStep) / schedule.heaviestSum();
        lanes.first[Lanes.FLOOR] = weights == Precision.FLOAT ? floatFloor() : 0;
        setLoneStep();
    }

    private double floatFloor() {
        return 1 / FLOAT_REACH / Math.min(1, largestStep * schedule.stepFactorAtFold());
    }
}
