package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.simd.Lanes.DERIVATIVE;
import static dev.lockstep.internal.simd.Lanes.MIX_WEIGHT;
import static dev.lockstep.internal.simd.Lanes.SCORE;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Accelerated least squares. A chain has two lanes, A at the step γ and q at the step α, and θₖ = (A + kq)/(k + 1). */
public record AcceleratedRule(List<StepAndPenalty> perLane, boolean isBank, boolean restarts) implements Rule {
    public static AcceleratedRule of(double step, double momentumStep) {
        return new AcceleratedRule(
                List.of(new StepAndPenalty(step, 0), new StepAndPenalty(momentumStep, 0)), false, false);
    }

    /** Starts at the theory's momentum, and lowers it if that proves unstable. */
    public static AcceleratedRule byDefault(double step, int features, boolean intercept) {
        return of(step, step * usualMomentum(features, intercept)).withRestarts(true);
    }

    public AcceleratedRule withRestarts(boolean on) {
        return new AcceleratedRule(perLane, isBank, on);
    }

    /** The theory's α/γ. The noise that momentum feeds back grows with the dimension, and twice this ratio diverges. */
    public static double usualMomentum(int features, boolean intercept) {
        return 1.0 / Math.max(1, features + (intercept ? 1 : 0));
    }

    /** Refuses options that acceleration does not support. */
    public static void check(Loss loss, double l2, double decay, int richardson, @Nullable DualAveraging dual) {
        Require.that(loss.equals(Loss.squared()), "the loss", loss, "squared with acceleration");
        Require.that(l2 == 0, "l2", l2, "0 with acceleration");
        Require.that(decay == 0, "decay", decay, "0 with acceleration");
        Require.that(richardson == 1, "richardson", richardson, "1 with acceleration");
        Require.that(dual == null, "acceleration", "on", "off with " + dual);
    }

    @Override
    public OptionalDouble momentumStep() {
        return OptionalDouble.of(ofLane(1).step());
    }

    @Override
    public boolean hasBoundedDerivative() {
        return false;
    }

    @Override
    public double setDerivatives(Lanes lanes, long step, double label) {
        double k = (double) step, sum = 0;
        for (int a = 0; a < lanes.count; a += 2) {
            double gamma = lanes.get(Lanes.STEP, a), residual = gamma == 0 ? 0 : lanes.get(SCORE, a) - label;
            double momentum = gamma == 0 ? 0 : lanes.get(Lanes.STEP, a + 1) / gamma;
            lanes.set(DERIVATIVE, a, k * residual * (1 - (k - 1) * momentum));
            lanes.set(DERIVATIVE, a + 1, k * residual);
            sum += Math.abs(residual);
        }
        setMixWeights(lanes, step);
        return sum;
    }

    @Override
    public void setMixWeights(Lanes lanes, long steps) {
        double ofA = 1 / ((double) steps + 1);
        for (int a = 0; a < lanes.count; a += 2) {
            lanes.set(MIX_WEIGHT, a, ofA);
            lanes.set(MIX_WEIGHT, a + 1, (double) steps * ofA);
        }
    }

    @Override
    public int sequences() {
        return 2;
    }

    @Override
    public int lanesPerOutput() {
        return 2;
    }

    @Override
    public double share(int k) {
        return 1;
    }

    @Override
    public StepAndPenalty ofLane(int lane) {
        return perLane.get(lane);
    }

    @Override
    public List<StepAndPenalty> chains() {
        return IntStream.range(0, perLane.size() / 2)
                .mapToObj(chain -> ofLane(2 * chain))
                .toList();
    }

    @Override
    public Loss loss() {
        return Loss.squared();
    }

    @Override
    public Labels labels() {
        return Labels.NUMBERS;
    }

    @Override
    public Rule select(int first, int count) {
        return new AcceleratedRule(perLane.subList(2 * first, 2 * (first + count)), false, restarts);
    }
}
