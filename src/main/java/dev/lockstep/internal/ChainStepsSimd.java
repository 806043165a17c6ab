package dev.lockstep.internal;

import static dev.lockstep.internal.Groups.LANES;
import static dev.lockstep.internal.Scalars.BIAS;
import static dev.lockstep.internal.Scalars.BIAS_SUM;
import static dev.lockstep.internal.Scalars.C;
import static dev.lockstep.internal.Scalars.DOTS;
import static dev.lockstep.internal.Scalars.E;
import static dev.lockstep.internal.Scalars.L2;
import static dev.lockstep.internal.Scalars.MASS;
import static dev.lockstep.internal.Scalars.ROOM;
import static dev.lockstep.internal.Scalars.SCORE;
import static dev.lockstep.internal.Scalars.SIGMA;
import static dev.lockstep.internal.Scalars.SLOPE;
import static dev.lockstep.internal.Scalars.STEP;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LT;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/** A chain in each lane. Lanes past the last chain have step 0 and σ = 1, so they stay finite. */
final class ChainStepsSimd extends ChainSteps {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.shape());
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /** Nothing else uses long vectors, so the JDK's methods for them may have no profile to tell C2 the class. */
    private static final Class<? extends LongVector> EXACT_BITS =
            S.withLanes(long.class).vectorType().asSubclass(LongVector.class);

    /** Margins are clamped to here, where 2ⁿ comes out infinite and the slope 0. */
    private static final double REACH = 710;

    /** Below here the slope rounds to −y. */
    private static final double FLOOR = -40;

    /** Adding this rounds to an integer n, and leaves the exponent field of 2ⁿ in the low bits of the sum. */
    private static final double ROUNDER = 0x1.8p52 + Double.MAX_EXPONENT;

    /** ln 2 in two parts, the first so short that its product with n is exact. */
    private static final double LN2_HIGH = 0x1.62e42feep-1;

    private static final double LN2_LOW = 0x1.a39ef35793c76p-33;

    @Override
    public boolean score(double[] s, int chains) {
        if (!Groups.HAS_MASKS) {
            return super.score(s, chains);
        }
        boolean finite = true;
        for (int k = 0; k < chains; k += LANES) {
            DoubleVector sigma = fromArray(S, s, SIGMA + k);
            DoubleVector score = fromArray(S, s, DOTS + k).fma(sigma, fromArray(S, s, BIAS + k));
            EXACT.cast(score).intoArray(s, SCORE + k);
            finite &= score.sub(score).eq(zero(S)).allTrue();
        }
        return finite;
    }

    /**
     * One method, because each step waits for the last, and a vector handed on through memory adds to that wait.
     *
     * <p>With yz = n·ln 2 + r, e^(yz) is 2ⁿ(even + odd)/(even − odd), Padé's approximant of degree 6. Its division merges
     * with that of −y/(1 + e^(yz)). Lane-wise {@code EXP} is a cliff on JDK 17, and its bits change when C2 takes over.
     */
    @Override
    public void advance(
            double[] s,
            int chains,
            int row,
            double sign,
            double decay,
            double weight,
            double intercept,
            double p,
            double[] products,
            int at) {
        for (int k = 0; k < chains; k += LANES) {
            DoubleVector one = broadcast(S, 1.0), ps = broadcast(S, p);
            DoubleVector oldSigma = fromArray(S, s, SIGMA + k), oldBias = fromArray(S, s, BIAS + k);
            DoubleVector slope;
            if (sign == 0) {
                slope = fromArray(S, s, SLOPE + k);
            } else {
                DoubleVector y = broadcast(S, sign), rounder = broadcast(S, ROUNDER);
                DoubleVector top = broadcast(S, REACH), bottom = broadcast(S, FLOOR);
                DoubleVector raw =
                        fromArray(S, s, DOTS + k).fma(oldSigma, oldBias).mul(y);
                // Java's min and max take five instructions each, for the sake of NaN and −0.
                DoubleVector margin = Groups.HAS_MASKS
                        ? raw.blend(top, raw.compare(GT, top)).blend(bottom, raw.compare(LT, bottom))
                        : raw.min(top).max(bottom);
                DoubleVector rounded = broadcast(S, 1 / (LN2_HIGH + LN2_LOW)).fma(margin, rounder);
                DoubleVector n = rounded.sub(rounder);
                DoubleVector r =
                        broadcast(S, -LN2_LOW).fma(n, broadcast(S, -LN2_HIGH).fma(n, margin));
                LongVector bits = EXACT_BITS.cast(rounded.reinterpretAsLongs());
                DoubleVector power = EXACT_BITS.cast(bits.lanewise(LSHL, 52)).reinterpretAsDoubles();
                DoubleVector r2 = r.mul(r), r4 = r2.mul(r2);
                DoubleVector evenHigh = broadcast(S, 1.0 / 665_280).fma(r2, broadcast(S, 1.0 / 792));
                DoubleVector even = evenHigh.fma(r4, broadcast(S, 5.0 / 44).fma(r2, one));
                DoubleVector oddLow = broadcast(S, 1.0 / 66).fma(r2, broadcast(S, 0.5));
                DoubleVector odd = broadcast(S, 1.0 / 15_840).fma(r4, oddLow).mul(r);
                slope = odd.sub(even).mul(y).div(even.add(odd).fma(power, even.sub(odd)));
            }
            DoubleVector down = fromArray(S, s, STEP + k).mul(broadcast(S, -decay));
            DoubleVector sigma = fromArray(S, s, L2 + k).fma(down, one).mul(oldSigma);
            DoubleVector gain = down.mul(broadcast(S, weight));
            DoubleVector c = slope.mul(gain.div(sigma));
            DoubleVector bias = gain.mul(broadcast(S, intercept)).fma(slope, oldBias);
            DoubleVector mass = fromArray(S, s, MASS + k);
            EXACT.cast(broadcast(S, products[at]).fma(c, fromArray(S, s, DOTS + ROOM + k)))
                    .intoArray(s, DOTS + k);
            EXACT.cast(bias).intoArray(s, BIAS + k);
            EXACT.cast(broadcast(S, products[at + 1]).fma(c, fromArray(S, s, DOTS + 2 * ROOM + k)))
                    .intoArray(s, DOTS + ROOM + k);
            EXACT.cast(broadcast(S, products[at + 2]).fma(c, fromArray(S, s, DOTS + 3 * ROOM + k)))
                    .intoArray(s, DOTS + 2 * ROOM + k);
            EXACT.cast(c).intoArray(s, C + row * ROOM + k);
            EXACT.cast(c.mul(mass)).intoArray(s, E + row * ROOM + k);
            EXACT.cast(sigma).intoArray(s, SIGMA + k);
            EXACT.cast(sigma.fma(ps, mass)).intoArray(s, MASS + k);
            EXACT.cast(bias.fma(ps, fromArray(S, s, BIAS_SUM + k))).intoArray(s, BIAS_SUM + k);
        }
    }
}
