package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.sumLanes;
import static dev.lockstep.internal.simd.DoubleDenseWeights.SUMS;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * A short row's step is one long wait: sum the lanes, take the loss, update, multiply again. So the sweep lags by a row.
 * While row p's loss is under way, it applies the row a before it and takes the products of the row q after it, and q
 * meets p's update through ⟨p, q⟩.
 *
 * <p>v stays in registers, which Java can only name one by one, and so do four vectors of u. With all of u there, JDK 17
 * spills now and then, and a vector on an unaligned stack makes the step half as fast.
 *
 * <p>This runs only as one of its {@link Clones}, where the tests of {@code HELD} are constants.
 */
final class DoubleDenseLagSimd extends DoubleDenseLag {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final Shape SHAPE = Clones.constant(MethodHandles.lookup(), Shape.class);
    private static final Slope SLOPE = SHAPE.slope();
    private static final boolean SIGNS = SLOPE.takesSigns(), UNBOUNDED = SLOPE == Slope.SQUARED;

    /** The vectors before the last, which overlaps them. */
    private static final int HELD = SHAPE.vectors() - 1, L = S.length();

    /** Sixteen lanes are first folded to four. Before JDK 24 a shuffle is checked at each use, and may be boxed. */
    private static final boolean FOLDS = L > 8 && Runtime.version().feature() >= 24;

    private static final VectorShuffle<Double> BY_EIGHT = S.iotaShuffle(8, 1, true),
            BY_FOUR = S.iotaShuffle(4, 1, true);

    @Override
    @SuppressWarnings("cast") // Only one of the twins needs it.
    int run(
            double[] x,
            @Wide double[] labels,
            @Wide double @Nullable [] rowWeights,
            int row,
            int to,
            DoubleDenseWeights weights,
            @Wide double[] s) {
        double[] w = weights.v;
        int vAt = weights.vAt, d = weights.features, tail = HELD * L, uAt = vAt + tail + L;
        DoubleVector none = zero(S);
        DoubleVector vLast = fromArray(S, w, vAt + tail), uLast = fromArray(S, w, uAt + tail);
        DoubleVector v0 = HELD > 0 ? fromArray(S, w, vAt) : none, u0 = HELD > 0 ? fromArray(S, w, uAt) : none;
        DoubleVector v1 = HELD > 1 ? fromArray(S, w, vAt + L) : none, u1 = HELD > 1 ? fromArray(S, w, uAt + L) : none;
        DoubleVector v2 = HELD > 2 ? fromArray(S, w, vAt + 2 * L) : none,
                u2 = HELD > 2 ? fromArray(S, w, uAt + 2 * L) : none;
        DoubleVector v3 = HELD > 3 ? fromArray(S, w, vAt + 3 * L) : none;
        DoubleVector v4 = HELD > 4 ? fromArray(S, w, vAt + 4 * L) : none;
        DoubleVector v5 = HELD > 5 ? fromArray(S, w, vAt + 5 * L) : none;
        DoubleVector v6 = HELD > 6 ? fromArray(S, w, vAt + 6 * L) : none;
        @Wide double slope = s[Lanes.SLOPE], weight = rowWeights == null ? 1 : rowWeights[row - 1];
        for (int p = row * d; row < to; row++, p += d) {
            // All calls come before the sweep: C2 stops inlining once a method has grown by so many vector operations.
            @Wide double product = sum(w, vAt - SUMS + L), label = labels[row];
            // A test between the two sums keeps C2 from loading all their lanes at once, and spilling the weights.
            if (SIGNS ? Math.abs(label) != 1 : Double.isNaN(label)) {
                break;
            }
            @Wide
            double score = LoneStep.scoreAfter(
                    s, slope, rowWeights == null ? 1 : weight, sum(w, vAt - SUMS), product, s[Lanes.OLD_BIAS]);
            weight = rowWeights == null ? 1 : rowWeights[row];
            if (!LoneStep.isRoutine(s, Math.abs(score) + Math.abs(label), weight)) {
                break;
            }
            if (UNBOUNDED && Math.abs(score - label) > s[Lanes.SLOPE_LIMIT]) {
                break;
            }
            slope = SLOPE.at(label, score, s[Lanes.DELTA]);
            s[Lanes.OLD_BIAS] = s[Lanes.BIAS];
            double c = (double) s[Lanes.C], e = (double) s[Lanes.E];
            LoneStep.move(s, slope, weight);
            DoubleVector cs = broadcast(S, c), es = broadcast(S, e);
            DoubleVector even = none, odd = none, pq = none;

            int a = p - d, q = p + d;
            DoubleVector xa = fromArray(S, x, p - L), xq;
            vLast = xa.fma(cs, vLast);
            uLast = xa.fma(es, uLast);
            if (HELD > 0) {
                xa = fromArray(S, x, a);
                xq = fromArray(S, x, q);
                v0 = xa.fma(cs, v0);
                u0 = xa.fma(es, u0);
                even = xq.mul(v0);
                pq = fromArray(S, x, p).mul(xq);
            }
            if (HELD > 1) {
                xa = fromArray(S, x, a + L);
                xq = fromArray(S, x, q + L);
                v1 = xa.fma(cs, v1);
                u1 = xa.fma(es, u1);
                odd = xq.mul(v1);
                pq = fromArray(S, x, p + L).fma(xq, pq);
            }
            if (HELD > 2) {
                xa = fromArray(S, x, a + 2 * L);
                xq = fromArray(S, x, q + 2 * L);
                v2 = xa.fma(cs, v2);
                u2 = xa.fma(es, u2);
                even = xq.fma(v2, even);
                pq = fromArray(S, x, p + 2 * L).fma(xq, pq);
            }
            if (HELD > 3) {
                xa = fromArray(S, x, a + 3 * L);
                xq = fromArray(S, x, q + 3 * L);
                v3 = xa.fma(cs, v3);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 3 * L))).intoArray(w, uAt + 3 * L);
                odd = xq.fma(v3, odd);
                pq = fromArray(S, x, p + 3 * L).fma(xq, pq);
            }
            if (HELD > 4) {
                xa = fromArray(S, x, a + 4 * L);
                xq = fromArray(S, x, q + 4 * L);
                v4 = xa.fma(cs, v4);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 4 * L))).intoArray(w, uAt + 4 * L);
                even = xq.fma(v4, even);
                pq = fromArray(S, x, p + 4 * L).fma(xq, pq);
            }
            if (HELD > 5) {
                xa = fromArray(S, x, a + 5 * L);
                xq = fromArray(S, x, q + 5 * L);
                v5 = xa.fma(cs, v5);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 5 * L))).intoArray(w, uAt + 5 * L);
                odd = xq.fma(v5, odd);
                pq = fromArray(S, x, p + 5 * L).fma(xq, pq);
            }
            if (HELD > 6) {
                xa = fromArray(S, x, a + 6 * L);
                xq = fromArray(S, x, q + 6 * L);
                v6 = xa.fma(cs, v6);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 6 * L))).intoArray(w, uAt + 6 * L);
                even = xq.fma(v6, even);
                pq = fromArray(S, x, p + 6 * L).fma(xq, pq);
            }
            xq = fromArray(S, x, q + d - L).mul(fromArray(S, w, vAt - L));
            DoubleVector qv = xq.fma(vLast, odd).add(even);
            pq = fromArray(S, x, q - L).fma(xq, pq);
            if (FOLDS) {
                qv = qv.add(qv.rearrange(BY_EIGHT));
                pq = pq.add(pq.rearrange(BY_EIGHT));
                qv = qv.add(qv.rearrange(BY_FOUR));
                pq = pq.add(pq.rearrange(BY_FOUR));
            }
            EXACT.cast(qv).intoArray(w, vAt - SUMS);
            EXACT.cast(pq).intoArray(w, vAt - SUMS + L);
        }
        s[Lanes.SLOPE] = slope;
        EXACT.cast(vLast).intoArray(w, vAt + tail);
        EXACT.cast(uLast).intoArray(w, uAt + tail);
        if (HELD > 0) {
            EXACT.cast(v0).intoArray(w, vAt);
            EXACT.cast(u0).intoArray(w, uAt);
        }
        if (HELD > 1) {
            EXACT.cast(v1).intoArray(w, vAt + L);
            EXACT.cast(u1).intoArray(w, uAt + L);
        }
        if (HELD > 2) {
            EXACT.cast(v2).intoArray(w, vAt + 2 * L);
            EXACT.cast(u2).intoArray(w, uAt + 2 * L);
        }
        if (HELD > 3) {
            EXACT.cast(v3).intoArray(w, vAt + 3 * L);
        }
        if (HELD > 4) {
            EXACT.cast(v4).intoArray(w, vAt + 4 * L);
        }
        if (HELD > 5) {
            EXACT.cast(v5).intoArray(w, vAt + 5 * L);
        }
        if (HELD > 6) {
            EXACT.cast(v6).intoArray(w, vAt + 6 * L);
        }
        return row;
    }

    private static double sum(double[] w, int at) {
        return FOLDS ? DoubleDenseSimd.sumFour(w, at) : sumLanes(w, at);
    }
}
