package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/** Runs only as one of its {@link Clones}. In the clone for a short row, C2 unrolls the loops. */
final class DoubleDenseRowSimd extends DoubleDenseRow {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length(), VECTORS = Clones.constant(MethodHandles.lookup(), Integer.class);

    /**
     * Rotating accumulators hide the latency of the multiply-add. Four of them repay their longer final reduction only
     * on longer rows.
     */
    private static final boolean FOUR_SUMS = VECTORS > 6;

    @Override
    public @Wide double dot(double[] x, int at, double[] w, int vAt, int n) {
        int tail = lastSlot(n);
        DoubleVector s0 = EXACT.cast(zero(S)), s1 = s0, s2 = s0, s3 = s0;
        for (int i = 0; i < tail; i += L) {
            DoubleVector vi = fromArray(S, w, vAt + i),
                    sum = fromArray(S, x, at + i).fma(vi, FOUR_SUMS ? s3 : s1);
            s3 = s2;
            s2 = s1;
            s1 = s0;
            s0 = sum;
        }
        DoubleVector end = fromArray(S, x, at + n - L).mul(fromArray(S, KEEP_LAST, n - tail));
        DoubleVector sum = fromArray(S, w, vAt + tail)
                .fma(end, FOUR_SUMS ? EXACT.cast(s3).add(s2).add(s1) : s1)
                .add(s0);
        return sumLanes(sum);
    }

    @Override
    public @Wide double dotWithSum(
            double[] x, int at, double[] w, int vAt, int n, double mass, @Wide double @Nullable [] out, int outAt) {
        int tail = lastSlot(n), totalAt = vAt - tail - L, uAt = vAt + tail + L;
        DoubleVector masses = EXACT.cast(broadcast(S, mass)), onV = zero(S), onSum = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i), vi = fromArray(S, w, vAt + i);
            onSum = vi.fma(masses, fromArray(S, w, totalAt + i).sub(fromArray(S, w, uAt + i)))
                    .fma(xi, onSum);
            onV = vi.fma(xi, onV);
        }
        DoubleVector end = fromArray(S, x, at + n - L).mul(fromArray(S, KEEP_LAST, n - tail)),
                vt = fromArray(S, w, vAt + tail);
        onSum = vt.fma(masses, fromArray(S, w, totalAt + n - L).sub(fromArray(S, w, uAt + tail)))
                .fma(end, onSum);
        onV = vt.fma(end, onV);
        @Wide double dot = sumLanes(onV), sum = sumLanes(onSum);
        if (out != null) {
            out[outAt] = dot;
        }
        return sum;
    }

    @Override
    public void update(double[] x, int at, double c, double e, double[] w, int vAt, int n) {
        int tail = lastSlot(n), uAt = vAt + tail + L;
        // Without the add, JDK 25 would repeat the broadcast for each vector of an unrolled loop.
        DoubleVector cs = EXACT.cast(broadcast(S, c)).add(EXACT.cast(zero(S)));
        DoubleVector es = EXACT.cast(broadcast(S, e)).add(EXACT.cast(zero(S)));
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i), ui = xi.fma(es, fromArray(S, w, uAt + i));
            EXACT.cast(xi.fma(cs, fromArray(S, w, vAt + i))).intoArray(w, vAt + i);
            EXACT.cast(ui).intoArray(w, uAt + i);
        }
        DoubleVector xt = fromArray(S, x, at + n - L), ut = xt.fma(es, fromArray(S, w, uAt + tail));
        EXACT.cast(xt.fma(cs, fromArray(S, w, vAt + tail))).intoArray(w, vAt + tail);
        EXACT.cast(ut).intoArray(w, uAt + tail);
    }

    @Override
    public @Wide double dotWithMomentum(double[] x, int at, double k, double[] w, int vAt, int n) {
        int tail = lastSlot(n), qAt = vAt + 3 * (tail + L);
        DoubleVector ks = EXACT.cast(broadcast(S, k)).add(EXACT.cast(zero(S))), s0 = zero(S), s1 = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector both = fromArray(S, w, qAt + i).fma(ks, fromArray(S, w, vAt + i));
            DoubleVector sum = fromArray(S, x, at + i).fma(both, s1);
            s1 = s0;
            s0 = sum;
        }
        DoubleVector end = fromArray(S, x, at + n - L).mul(fromArray(S, KEEP_LAST, n - tail));
        DoubleVector sum = fromArray(S, w, qAt + tail)
                .fma(ks, fromArray(S, w, vAt + tail))
                .fma(end, s1)
                .add(s0);
        return sumLanes(sum);
    }

    @Override
    public void updateWithMomentum(double[] x, int at, double c, double e, double f, double[] w, int vAt, int n) {
        int tail = lastSlot(n), uAt = vAt + tail + L, qAt = vAt + 3 * (tail + L);
        DoubleVector none = EXACT.cast(zero(S)),
                cs = EXACT.cast(broadcast(S, c)).add(none);
        DoubleVector es = EXACT.cast(broadcast(S, e)).add(none),
                fs = EXACT.cast(broadcast(S, f)).add(none);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i), vi = xi.fma(cs, fromArray(S, w, vAt + i));
            DoubleVector ui = xi.fma(es, fromArray(S, w, uAt + i)), qi = xi.fma(fs, fromArray(S, w, qAt + i));
            EXACT.cast(vi).intoArray(w, vAt + i);
            EXACT.cast(qi).intoArray(w, qAt + i);
            EXACT.cast(ui).intoArray(w, uAt + i);
        }
        DoubleVector xt = fromArray(S, x, at + n - L);
        EXACT.cast(xt.fma(cs, fromArray(S, w, vAt + tail))).intoArray(w, vAt + tail);
        EXACT.cast(xt.fma(fs, fromArray(S, w, qAt + tail))).intoArray(w, qAt + tail);
        EXACT.cast(xt.fma(es, fromArray(S, w, uAt + tail))).intoArray(w, uAt + tail);
    }

    private static int lastSlot(int n) {
        return VECTORS <= MOST_UNROLLED ? (VECTORS - 1) * L : (n - 1) & -L;
    }
}
