package dev.lockstep.internal.simd;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * With yz = n·ln 2 + r, e^(yz) is 2ⁿ(even + odd)/(even − odd), Padé's approximant of degree 6. Its division merges with
 * that of −y/(1 + e^(yz)). Lane-wise {@code EXP} is very slow on JDK 17, and its bits change once C2 has compiled it.
 */
final class SigmoidSimd extends Sigmoid {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /** Nothing else uses long vectors, so the JDK's methods for them may have no profile to tell C2 the class. */
    private static final Class<? extends LongVector> EXACT_BITS =
            S.withLanes(long.class).vectorType().asSubclass(LongVector.class);

    /**
     * Margins are clamped. At the top 2ⁿ is infinite and the derivative 0, and at the bottom the derivative rounds to
     * −y.
     */
    private static final DoubleVector TOP = all(710), BOTTOM = all(-40);

    /** Adding this rounds to an integer n, and leaves the exponent field of 2ⁿ in the low bits of the sum. */
    private static final DoubleVector ROUNDER = all(0x1.8p52 + Double.MAX_EXPONENT), LOG2_E = all(1 / Math.log(2));

    /** −ln 2 in two parts, the first so short that its product with n is exact. */
    private static final DoubleVector HIGH = all(-0x1.62e42feep-1), LOW = all(-0x1.a39ef35793c76p-33);

    private static final DoubleVector P0 = all(1), P2 = all(5.0 / 44), P4 = all(1.0 / 792), P6 = all(1.0 / 665_280);
    private static final DoubleVector P1 = all(0.5), P3 = all(1.0 / 66), P5 = all(1.0 / 15_840);

    private static DoubleVector all(double value) {
        return DoubleVector.broadcast(S, value);
    }

    @Inlined
    @Override
    public void derivatives(double[] s, double label) {
        DoubleVector y = DoubleVector.broadcast(S, label);
        DoubleVector raw = DoubleVector.fromArray(S, s, Lanes.SCORE).mul(y);
        // Java's min and max take five instructions each, to handle NaN and −0. But JDK 17 boxes a mask of two lanes.
        DoubleVector margin = Lanes.WIDTH > 2
                ? raw.blend(TOP, TOP.lt(raw)).blend(BOTTOM, raw.lt(BOTTOM))
                : raw.min(TOP).max(BOTTOM);
        DoubleVector rounded = LOG2_E.fma(margin, ROUNDER), n = rounded.sub(ROUNDER);
        DoubleVector r = LOW.fma(n, HIGH.fma(n, margin)), r2 = r.mul(r), r4 = r2.mul(r2);
        LongVector bits = EXACT_BITS.cast(rounded.reinterpretAsLongs()).lanewise(VectorOperators.LSHL, 52);
        DoubleVector power = EXACT_BITS.cast(bits).reinterpretAsDoubles();
        DoubleVector even = P6.fma(r2, P4).fma(r4, P2.fma(r2, P0));
        DoubleVector odd = P5.fma(r4, P3.fma(r2, P1)).mul(r);
        DoubleVector derivative = odd.sub(even).mul(y).div(even.add(odd).fma(power, even.sub(odd)));
        EXACT.cast(derivative).intoArray(s, Lanes.DERIVATIVE);
    }

    /** Repeats the approximant, because a shared method would box its vectors wherever C2 did not inline it. */
    @Override
    public void exponentials(double[] s) {
        DoubleVector raw = DoubleVector.fromArray(S, s, Lanes.DERIVATIVE);
        DoubleVector gap = Lanes.WIDTH > 2 ? raw.blend(TOP, TOP.lt(raw)) : raw.min(TOP);
        DoubleVector rounded = LOG2_E.fma(gap, ROUNDER), n = rounded.sub(ROUNDER);
        DoubleVector r = LOW.fma(n, HIGH.fma(n, gap)), r2 = r.mul(r), r4 = r2.mul(r2);
        LongVector bits = EXACT_BITS.cast(rounded.reinterpretAsLongs()).lanewise(VectorOperators.LSHL, 52);
        DoubleVector even = P6.fma(r2, P4).fma(r4, P2.fma(r2, P0));
        DoubleVector odd = P5.fma(r4, P3.fma(r2, P1)).mul(r);
        DoubleVector below = even.add(odd).mul(EXACT_BITS.cast(bits).reinterpretAsDoubles());
        EXACT.cast(even.sub(odd).div(below)).intoArray(s, Lanes.DERIVATIVE);
    }
}
