package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The pairwise dot products of four dense rows, which correct each row's score for the updates of the rows before it.
 */
final class DoubleProductsSimd extends DoubleProducts {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length();

    /**
     * Adds the products pq, pr, ps, qr, qs and rs over n features from {@code at}, for the rows that start at
     * {@code rows[4..7]}. {@code sums} is scratch space for six vectors.
     */
    @Override
    public void addTo(@Wide double[] products, double[] x, int[] rows, int at, int n, double[] sums) {
        if (n < L) {
            super.addTo(products, x, rows, at, n, sums);
            return;
        }
        int p = rows[4] + at, q = rows[5] + at, r = rows[6] + at, s = rows[7] + at;
        int last = n - L;
        DoubleVector keep = fromArray(S, DoubleDenseSimd.KEEP_LAST, 1 + (n - 1) % L);
        DoubleVector xp = fromArray(S, x, p + last).mul(keep);
        DoubleVector xq = fromArray(S, x, q + last).mul(keep);
        DoubleVector xr = fromArray(S, x, r + last).mul(keep), xs = fromArray(S, x, s + last);
        DoubleVector pq = xp.mul(xq), pr = xp.mul(xr), ps = xp.mul(xs);
        DoubleVector qr = xq.mul(xr), qs = xq.mul(xs), rs = xr.mul(xs);
        for (int i = 0; i < last; i += L) {
            xp = fromArray(S, x, p + i);
            xq = fromArray(S, x, q + i);
            xr = fromArray(S, x, r + i);
            xs = fromArray(S, x, s + i);
            pq = xp.fma(xq, pq);
            pr = xp.fma(xr, pr);
            ps = xp.fma(xs, ps);
            qr = xq.fma(xr, qr);
            qs = xq.fma(xs, qs);
            rs = xr.fma(xs, rs);
        }
        EXACT.cast(pq).intoArray(sums, 0);
        EXACT.cast(pr).intoArray(sums, L);
        EXACT.cast(ps).intoArray(sums, 2 * L);
        EXACT.cast(qr).intoArray(sums, 3 * L);
        EXACT.cast(qs).intoArray(sums, 4 * L);
        EXACT.cast(rs).intoArray(sums, 5 * L);
        for (int i = 0, sum = 0; i < products.length; i++, sum += L) {
            products[i] += sumLanes(sums, sum);
        }
    }
}
