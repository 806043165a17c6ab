package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.BIAS;
import static dev.lockstep.internal.simd.Lanes.BIAS_SUM;
import static dev.lockstep.internal.simd.Lanes.INTERCEPT;
import static dev.lockstep.internal.simd.Lanes.MASS;
import static dev.lockstep.internal.simd.Lanes.SIGMA;

/**
 * What a lone lane does between two sweeps. All its numbers are in the one array {@code s} of its {@link Lanes}: a loop that
 * had to reach several objects would run out of registers for their addresses.
 */
public final class LoneStep {
    private LoneStep() {}

    /** The score of a row whose product with v is given. */
    public static double score(double[] s, double dot) {
        return Fma.of(s[SIGMA], dot, s[BIAS]);
    }

    /**
     * The same from what was known before the last step: the row's product with v and with that step's row, and the
     * intercept. Only the last multiply-add waits for that step's slope.
     */
    public static double scoreAfter(double[] s, double slope, double weight, double dot, double product, double bias) {
        return Fma.of(slope, s[Lanes.DOWN] * weight * (product + s[INTERCEPT]), Fma.of(s[SIGMA], dot, bias));
    }

    /** Whether the sweeps' numbers can hold the step of a row whose scores and label have this size. NaN fails. */
    public static boolean isRoutine(double[] s, double size, double weight) {
        boolean fits = size * (1 + weight) <= s[Lanes.CEILING] && size * weight >= s[Lanes.FLOOR];
        return (fits || (size == 0 && weight <= s[Lanes.CEILING])) && weight > 0;
    }

    /** Takes the step θ ← (1 − γλ)θ − γ·weight·slope·x, and averages it in. The layout then owes v += c·x and u += e·x. */
    public static void move(double[] s, double slope, double weight) {
        double gain = s[Lanes.DOWN] * weight, sigma = s[SIGMA] * s[Lanes.SHRINK], mass = s[MASS];
        double p = Lanes.takeWeight(s), bias = Fma.of(slope, gain * s[INTERCEPT], s[BIAS]);
        // The division does not wait for the slope.
        double c = slope * (gain / sigma);
        s[Lanes.C] = c;
        s[Lanes.E] = c * mass;
        s[SIGMA] = sigma;
        s[MASS] = Fma.of(p, sigma, mass);
        s[BIAS] = bias;
        s[BIAS_SUM] = Fma.of(p, bias, s[BIAS_SUM]);
    }
}
