package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.BIAS;
import static dev.lockstep.internal.simd.Lanes.BIAS_SUM;
import static dev.lockstep.internal.simd.Lanes.MASS;
import static dev.lockstep.internal.simd.Lanes.MIX_WEIGHT;
import static dev.lockstep.internal.simd.Lanes.STEP;

/**
 * The step of one accelerated chain's two lanes, between the dot product and the update. It is scalar code, because a
 * vector load from fresh scalar stores stalls. The scalars of the sequence A are in {@code s}. Those of q are at the
 * offset {@link #Q} in {@code t}, which is the same array unless vectors have one lane.
 */
public final class MomentumStep {
    public static final int Q = Math.min(1, Lanes.WIDTH - 1);

    private MomentumStep() {}

    /**
     * Takes step number k, whose iterate has the weight p. The layout must then do v += c·x and u += e·x for each lane.
     */
    public static void move(
            double[] s, double[] t, double k, double residual, double weight, double p, double intercept) {
        double ofA = 1 / (k + 1), alpha = t[STEP + Q];
        move(s, 0, residual * (k * weight * Fma.of(alpha, k - 1, -s[STEP])), ofA, p, intercept);
        move(t, Q, residual * (k * weight * -alpha), k * ofA, p, intercept);
    }

    private static void move(double[] s, int lane, double c, double mixWeight, double p, double intercept) {
        double mass = s[MASS + lane], bias = Fma.of(c, intercept, s[BIAS + lane]), ps = p * mixWeight;
        s[Lanes.COEFFS + lane] = c;
        s[Lanes.COEFFS + Lanes.WIDTH + lane] = c * mass;
        s[MIX_WEIGHT + lane] = mixWeight;
        s[MASS + lane] = mass + ps;
        s[BIAS + lane] = bias;
        s[BIAS_SUM + lane] = Fma.of(ps, bias, s[BIAS_SUM + lane]);
    }
}
