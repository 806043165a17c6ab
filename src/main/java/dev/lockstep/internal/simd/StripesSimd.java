package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Sweeps over two stripes, which are runs of one lane's weights that start at a and b in {@code w}, and over dense rows
 * that have been copied into the same array. All have the length n, a whole number of vectors, and are padded with
 * zeros. So there is no tail, and every load is aligned.
 */
final class StripesSimd extends Stripes {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length();

    /**
     * Adds multiples of the row at x to the stripes, and writes to {@code sums} each stripe's dot product with the row
     * at y.
     */
    @Override
    public void updateAndDot(double[] w, int a, int b, int n, int x, double ca, double cb, int y, double[] sums) {
        DoubleVector toA = EXACT.cast(broadcast(S, ca)), toB = EXACT.cast(broadcast(S, cb));
        DoubleVector a0 = zero(S), a1 = zero(S), b0 = zero(S), b1 = zero(S);
        for (int i = 0; i < n; i += L) {
            DoubleVector xi = fromArray(S, w, x + i), yi = fromArray(S, w, y + i);
            DoubleVector ai = xi.fma(toA, fromArray(S, w, a + i)), bi = xi.fma(toB, fromArray(S, w, b + i));
            DoubleVector onA = ai.fma(yi, a1), onB = bi.fma(yi, b1);
            a1 = a0;
            a0 = onA;
            b1 = b0;
            b0 = onB;
            EXACT.cast(ai).intoArray(w, a + i);
            EXACT.cast(bi).intoArray(w, b + i);
        }
        a0 = EXACT.cast(a0).add(a1);
        b0 = EXACT.cast(b0).add(b1);
        sums[0] = sumLanes(a0);
        sums[1] = sumLanes(b0);
    }

    /**
     * Adds multiples of four rows to the stripes, in order. The four coefficients for a start at {@code coeffs[at]},
     * and those for b follow.
     */
    @Override
    public void update(double[] w, int a, int b, int n, int[] rows, double[] coeffs, int at) {
        int p = rows[0], q = rows[1], r = rows[2], s = rows[3];
        DoubleVector pa = EXACT.cast(broadcast(S, coeffs[at])), qa = EXACT.cast(broadcast(S, coeffs[at + 1]));
        DoubleVector ra = EXACT.cast(broadcast(S, coeffs[at + 2])), sa = EXACT.cast(broadcast(S, coeffs[at + 3]));
        DoubleVector pb = EXACT.cast(broadcast(S, coeffs[at + 4])), qb = EXACT.cast(broadcast(S, coeffs[at + 5]));
        DoubleVector rb = EXACT.cast(broadcast(S, coeffs[at + 6])), sb = EXACT.cast(broadcast(S, coeffs[at + 7]));
        for (int i = 0; i < n; i += L) {
            DoubleVector xp = fromArray(S, w, p + i), xq = fromArray(S, w, q + i);
            DoubleVector xr = fromArray(S, w, r + i), xs = fromArray(S, w, s + i);
            DoubleVector ai = xs.fma(sa, xr.fma(ra, xq.fma(qa, xp.fma(pa, fromArray(S, w, a + i)))));
            DoubleVector bi = xs.fma(sb, xr.fma(rb, xq.fma(qb, xp.fma(pb, fromArray(S, w, b + i)))));
            EXACT.cast(ai).intoArray(w, a + i);
            EXACT.cast(bi).intoArray(w, b + i);
        }
    }
}
