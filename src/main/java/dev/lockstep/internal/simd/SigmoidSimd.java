package dev.lockstep.internal.simd;

import static jdk.incubator.vector.DoubleVector.broadcast;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * With yz = n·ln 2 + r, e^(yz) is 2ⁿ(even + odd)/(even − odd), Padé's approximant of degree 6. Its division merges with
 * that of −y/(1 + e^(yz)). Lane-wise {@code EXP} is a cliff on JDK 17, and its bits change when C2 takes over.
 */
final class SigmoidSimd extends Sigmoid {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.shape());
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /** Nothing else uses long vectors, so the JDK's methods for them may have no profile to tell C2 the class. */
    private static final Class<? extends LongVector> EXACT_BITS =
            S.withLanes(long.class).vectorType().asSubclass(LongVector.class);

    /** Margins are clamped: at the top 2ⁿ comes out infinite and the slope 0, and at the bottom the slope rounds to −y. */
    private static final double TOP = 710, BOTTOM = -40;

    /** Adding this rounds to an integer n, and leaves the exponent field of 2ⁿ in the low bits of the sum. */
    private static final double ROUNDER = 0x1.8p52 + Double.MAX_EXPONENT;

    /** ln 2 in two parts, the first so short that its product with n is exact. */
    private static final double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

    @Override
    public void slopes(double[] s, double label) {
        DoubleVector y = broadcast(S, label), rounder = broadcast(S, ROUNDER), one = broadcast(S, 1.0);
        DoubleVector top = broadcast(S, TOP), bottom = broadcast(S, BOTTOM);
        DoubleVector raw = DoubleVector.fromArray(S, s, Lanes.SCORE).mul(y);
        // Java's min and max take five instructions each, for the sake of NaN and −0; but JDK 17 boxes a mask of two
        // lanes.
        DoubleVector margin = Lanes.WIDTH > 2
                ? raw.blend(top, raw.compare(VectorOperators.GT, top)).blend(bottom, raw.lt(bottom))
                : raw.min(top).max(bottom);
        DoubleVector rounded = broadcast(S, 1 / (LN2_HIGH + LN2_LOW)).fma(margin, rounder);
        DoubleVector n = rounded.sub(rounder), rough = broadcast(S, -LN2_HIGH).fma(n, margin);
        DoubleVector r = broadcast(S, -LN2_LOW).fma(n, rough), r2 = r.mul(r), r4 = r2.mul(r2);
        LongVector bits = EXACT_BITS.cast(rounded.reinterpretAsLongs()).lanewise(VectorOperators.LSHL, 52);
        DoubleVector power = EXACT_BITS.cast(bits).reinterpretAsDoubles();
        DoubleVector evenHigh = broadcast(S, 1.0 / 665_280).fma(r2, broadcast(S, 1.0 / 792));
        DoubleVector even = evenHigh.fma(r4, broadcast(S, 5.0 / 44).fma(r2, one));
        DoubleVector oddLow = broadcast(S, 1.0 / 66).fma(r2, broadcast(S, 0.5));
        DoubleVector odd = broadcast(S, 1.0 / 15_840).fma(r4, oddLow).mul(r);
        DoubleVector slope = odd.sub(even).mul(y).div(even.add(odd).fma(power, even.sub(odd)));
        EXACT.cast(slope).intoArray(s, Lanes.SLOPE);
    }
}
