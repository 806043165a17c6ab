package dev.lockstep.internal.simd;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Four rows a sweep: a quarter of the weight traffic, and four streams in flight from memory. Blocks of six gained
 * little more there and lost in cache; touching rows ahead and reversing every other sweep both lost.
 */
final class DoubleDenseQuadSimd extends DoubleDenseQuad {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length(), ROWS = Lanes.ROWS, PRODUCTS = 10;

    /** The length of the {@code sums} array: a vector of the widest shape for each product and each row. */
    public static final int SUMS = (PRODUCTS + 2 * ROWS) * 64;

    /** Where in {@code sums} the rows' last vectors are staged. */
    private static final int[] TAILS =
            IntStream.range(0, 2 * ROWS).map(i -> (PRODUCTS + i) * L).toArray();

    /**
     * Over all of v and u, applies rows a, b, c and d while it takes the products of the next rows p, q, r and s.
     *
     * @param rows where those eight start in x
     * @param moves the coefficients for v and for u of row a, then those of b, c and d
     * @param sums receives pv, qv, rv, sv, then pq, pr, ps, qr, qs, rs
     */
    @Override
    public void updateAndDot(double[] x, int[] rows, double[] moves, DoubleDenseWeights weights, double[] sums) {
        int whole = weights.features & -L;
        Arrays.fill(sums, 0, PRODUCTS * L, 0);
        for (int at = 0; at < whole; at += DoubleTiles.TILE) {
            sweep(x, rows, 0, moves, weights, at, Math.min(at + DoubleTiles.TILE, whole), sums);
        }
        if (whole < weights.features) {
            stageTails(x, rows, weights.features - L, weights.features - whole, sums);
            sweep(sums, TAILS, -whole, moves, weights, whole, whole + L, sums);
        }
        for (int i = 0; i < PRODUCTS; i++) {
            sums[i] = DoubleDenseSimd.sumLanes(sums, i * L);
        }
    }

    /** Copies each row's last vector, with zeros in the lanes that the whole vectors have covered. */
    private static void stageTails(double[] x, int[] rows, int last, int freshLanes, double[] sums) {
        DoubleVector keep = fromArray(S, DoubleDenseSimd.KEEP_LAST, freshLanes);
        for (int i = 0; i < 2 * ROWS; i++) {
            EXACT.cast(fromArray(S, x, rows[i] + last).mul(keep)).intoArray(sums, TAILS[i]);
        }
    }

    private static void sweep(
            double[] x,
            int[] rows,
            int by,
            double[] moves,
            DoubleDenseWeights weights,
            int from,
            int to,
            double[] sums) {
        double[] v = weights.v, u = weights.u;
        int vAt = weights.vAt, uAt = weights.uAt;
        int a = rows[0] + by, b = rows[1] + by, c = rows[2] + by, d = rows[3] + by;
        int p = rows[4] + by, q = rows[5] + by, r = rows[6] + by, s = rows[7] + by;
        DoubleVector ca = EXACT.cast(broadcast(S, moves[0])), ea = EXACT.cast(broadcast(S, moves[1]));
        DoubleVector cb = EXACT.cast(broadcast(S, moves[2])), eb = EXACT.cast(broadcast(S, moves[3]));
        DoubleVector cc = EXACT.cast(broadcast(S, moves[4])), ec = EXACT.cast(broadcast(S, moves[5]));
        DoubleVector cd = EXACT.cast(broadcast(S, moves[6])), ed = EXACT.cast(broadcast(S, moves[7]));
        DoubleVector pv = fromArray(S, sums, 0), qv = fromArray(S, sums, L);
        DoubleVector rv = fromArray(S, sums, 2 * L), sv = fromArray(S, sums, 3 * L);
        DoubleVector pq = fromArray(S, sums, 4 * L), pr = fromArray(S, sums, 5 * L), ps = fromArray(S, sums, 6 * L);
        DoubleVector qr = fromArray(S, sums, 7 * L), qs = fromArray(S, sums, 8 * L), rs = fromArray(S, sums, 9 * L);
        for (int i = from; i < to; i += L) {
            DoubleVector xa = fromArray(S, x, a + i), xb = fromArray(S, x, b + i);
            DoubleVector xc = fromArray(S, x, c + i), xd = fromArray(S, x, d + i);
            DoubleVector vi = xd.fma(cd, xc.fma(cc, xb.fma(cb, xa.fma(ca, fromArray(S, v, vAt + i)))));
            DoubleVector ui = xd.fma(ed, xc.fma(ec, xb.fma(eb, xa.fma(ea, fromArray(S, u, uAt + i)))));
            DoubleVector xp = fromArray(S, x, p + i), xq = fromArray(S, x, q + i);
            DoubleVector xr = fromArray(S, x, r + i), xs = fromArray(S, x, s + i);
            pv = xp.fma(vi, pv);
            qv = xq.fma(vi, qv);
            rv = xr.fma(vi, rv);
            sv = xs.fma(vi, sv);
            pq = xp.fma(xq, pq);
            pr = xp.fma(xr, pr);
            ps = xp.fma(xs, ps);
            qr = xq.fma(xr, qr);
            qs = xq.fma(xs, qs);
            rs = xr.fma(xs, rs);
            EXACT.cast(vi).intoArray(v, vAt + i);
            EXACT.cast(ui).intoArray(u, uAt + i);
        }
        EXACT.cast(pv).intoArray(sums, 0);
        EXACT.cast(qv).intoArray(sums, L);
        EXACT.cast(rv).intoArray(sums, 2 * L);
        EXACT.cast(sv).intoArray(sums, 3 * L);
        EXACT.cast(pq).intoArray(sums, 4 * L);
        EXACT.cast(pr).intoArray(sums, 5 * L);
        EXACT.cast(ps).intoArray(sums, 6 * L);
        EXACT.cast(qr).intoArray(sums, 7 * L);
        EXACT.cast(qs).intoArray(sums, 8 * L);
        EXACT.cast(rs).intoArray(sums, 9 * L);
    }

    /** Takes pq, pr, ps, qr, qs and rs over n elements from {@code at}, and adds those of the elements before. */
    @Override
    public void addProducts(double[] x, int[] rows, int at, int n, double[] sums, @Wide double[] products) {
        if (n < L) {
            super.addProducts(x, rows, at, n, sums, products);
            return;
        }
        int p = rows[4] + at, q = rows[5] + at, r = rows[6] + at, s = rows[7] + at;
        int last = n - L;
        DoubleVector keep = fromArray(S, DoubleDenseSimd.KEEP_LAST, DoubleDenseSimd.freshLanes(n));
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
        for (int i = 0; i < products.length; i++) {
            products[i] = (at == 0 ? 0 : products[i]) + DoubleDenseSimd.sumLanes(sums, i * L);
        }
    }
}
