package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.BIAS;
import static dev.lockstep.internal.simd.Lanes.MOVES;
import static dev.lockstep.internal.simd.Lanes.SIGMA;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The step's arithmetic, on one group of {@link Lanes}. A lone lane runs the scalar form that the build derives from this. */
final class LaneStepSimd extends LaneStep {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.shape());
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /**
     * Scores a block's row, which meets the updates of those before it through the products 01, 02, 03, 12, 13 and 23.
     * Returns the sum of the magnitudes of so many scores.
     */
    @Override
    public double score(double[] s, int row, double[] products, int size) {
        DoubleVector dot = fromArray(S, s, Lanes.ON_V + row * WIDTH), sigma = fromArray(S, s, SIGMA);
        for (int before = 0, at = row - 1; before < row; at += 2 - before++) {
            DoubleVector c = fromArray(S, s, MOVES + 2 * before * WIDTH);
            dot = broadcast(S, products[at]).fma(c, dot);
        }
        EXACT.cast(dot.fma(sigma, fromArray(S, s, BIAS))).intoArray(s, Lanes.SCORE);
        double sum = 0;
        for (int k = 0; k < WIDTH; k++) {
            sum += k < size ? Math.abs(s[Lanes.SCORE + k]) : 0;
        }
        return sum;
    }

    /**
     * Takes the step θ ← (1 − γλ)θ − γ·weight·slope·x, with γ the lane's step times the decay, and gives the new iterate
     * the weight p in the average. The layout then owes {@code v += c·x; u += e·x}.
     */
    @Override
    public void move(double[] s, double decay, double weight, double intercept, double p, int cAt, int eAt) {
        DoubleVector down = fromArray(S, s, Lanes.STEP).mul(broadcast(S, -decay));
        DoubleVector shrink = fromArray(S, s, Lanes.L2).fma(down, broadcast(S, 1.0));
        DoubleVector sigma = shrink.mul(fromArray(S, s, SIGMA)), gain = down.mul(broadcast(S, weight));
        DoubleVector slope = fromArray(S, s, Lanes.SLOPE), mass = fromArray(S, s, Lanes.MASS);
        DoubleVector oldBias = fromArray(S, s, BIAS),
                ps = fromArray(S, s, Lanes.EMPHASIS).mul(broadcast(S, p));
        // Only the products with the slope wait for the loss; the division is long done by then.
        DoubleVector c = slope.mul(gain.div(sigma));
        DoubleVector bias = gain.mul(broadcast(S, intercept)).fma(slope, oldBias);
        EXACT.cast(c).intoArray(s, cAt);
        EXACT.cast(c.mul(mass)).intoArray(s, eAt);
        EXACT.cast(sigma).intoArray(s, SIGMA);
        EXACT.cast(sigma.fma(ps, mass)).intoArray(s, Lanes.MASS);
        EXACT.cast(bias).intoArray(s, BIAS);
        EXACT.cast(bias.fma(ps, fromArray(S, s, Lanes.BIAS_SUM))).intoArray(s, Lanes.BIAS_SUM);
        EXACT.cast(gain).intoArray(s, Lanes.GAIN);
        EXACT.cast(oldBias).intoArray(s, Lanes.OLD_BIAS);
    }
}
