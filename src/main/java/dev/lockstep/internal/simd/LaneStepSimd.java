package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.BIAS;
import static dev.lockstep.internal.simd.Lanes.COEFFS;
import static dev.lockstep.internal.simd.Lanes.COPY;
import static dev.lockstep.internal.simd.Lanes.SIGMA;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The scalar part of the step, vectorized across one group of {@link Lanes}. */
final class LaneStepSimd extends LaneStep {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int HALF = Math.max(1, WIDTH / 2);

    /**
     * Scores one row of a block. The products of the block's rows, in the order 01, 02, 03, 12, 13 and 23, correct the
     * score for the updates of the earlier rows. Returns the sum of the scores' magnitudes over a group of this size.
     */
    @Inlined
    @Override
    public double score(double[] s, int row, double[] products, int size) {
        DoubleVector dot = fromArray(S, s, Lanes.ON_V + row * WIDTH), sigma = fromArray(S, s, SIGMA);
        DoubleVector c0 = fromArray(S, s, COEFFS + COPY), c1 = fromArray(S, s, COEFFS + 2 * WIDTH + COPY);
        DoubleVector c2 = fromArray(S, s, COEFFS + 4 * WIDTH + COPY);
        dot = row > 0 ? broadcast(S, products[row - 1]).fma(c0, dot) : dot;
        dot = row > 1 ? broadcast(S, products[row + 1]).fma(c1, dot) : dot;
        dot = row > 2 ? broadcast(S, products[5]).fma(c2, dot) : dot;
        EXACT.cast(dot.fma(sigma, fromArray(S, s, BIAS))).intoArray(s, Lanes.SCORE);
        double sum = 0;
        for (int k = 0; k < HALF; k++) {
            sum += Math.abs(s[Lanes.SCORE + k]) + (size > HALF ? Math.abs(s[Lanes.SCORE + HALF + k]) : 0);
        }
        return sum;
    }

    /**
     * Takes the step θ ← (1 − γλ)θ − γ·weight·ℓ′·x on the scalars, with γ the lane's step times the decay, and gives
     * the new iterate the weight p in the average. The layout must then do {@code v += c·x; u += e·x}.
     */
    @Inlined
    @Override
    public void move(double[] s, double decay, double weight, double intercept, double p, int cAt, int eAt) {
        DoubleVector minusStep = fromArray(S, s, Lanes.STEP).mul(broadcast(S, -decay));
        DoubleVector shrink = fromArray(S, s, Lanes.L2).fma(minusStep, broadcast(S, 1.0));
        DoubleVector sigma = shrink.mul(fromArray(S, s, SIGMA)), gain = minusStep.mul(broadcast(S, weight));
        DoubleVector derivative = fromArray(S, s, Lanes.DERIVATIVE), mass = fromArray(S, s, Lanes.MASS);
        DoubleVector ps = fromArray(S, s, Lanes.MIX_WEIGHT).mul(broadcast(S, p));
        // Only the products with the derivative wait for the loss. The division is off the critical path.
        DoubleVector c = derivative.mul(gain.div(sigma));
        DoubleVector bias = gain.mul(broadcast(S, intercept)).fma(derivative, fromArray(S, s, BIAS));
        EXACT.cast(c).intoArray(s, cAt + COPY);
        EXACT.cast(c).intoArray(s, cAt);
        EXACT.cast(c.mul(mass)).intoArray(s, eAt);
        EXACT.cast(sigma).intoArray(s, SIGMA);
        EXACT.cast(sigma.fma(ps, mass)).intoArray(s, Lanes.MASS);
        EXACT.cast(bias).intoArray(s, BIAS);
        EXACT.cast(bias.fma(ps, fromArray(S, s, Lanes.BIAS_SUM))).intoArray(s, Lanes.BIAS_SUM);
    }
}
