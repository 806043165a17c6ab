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

/**
 * A short row's step is one long dependency chain: horizontal sum, loss derivative, update, next dot product. So this
 * loop is software-pipelined, and the update lags by one row. While the derivative of row p is in flight, it applies
 * the update of the previous row a, and takes the dot products of the next row q. The score of q is then corrected for
 * p's update with ⟨p, q⟩.
 *
 * <p>v stays in registers, which in Java takes one local variable for each vector. So do four vectors of u; more would
 * be spilled. This class runs only as one of its {@link Clones}, where the row's length and the tests of {@code HELD}
 * are constants.
 */
final class DoubleDenseLagSimd extends DoubleDenseLag {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final Shape SHAPE = Clones.constant(MethodHandles.lookup(), Shape.class);
    private static final LossKind LOSS = SHAPE.loss();
    private static final boolean SIGNS = LOSS.takesSigns(),
            UNBOUNDED = LOSS == LossKind.SQUARED,
            SHRINKS = SHAPE.shrinks();

    /** {@code HELD} is the number of vectors before the last one, which may overlap its predecessor. */
    private static final int L = S.length(), N = SHAPE.features(), HELD = (N - 1) / L, TAIL = HELD * L;

    @Override
    @SuppressWarnings("cast") // Only the float variant needs it.
    public int run(
            double[] x,
            @Wide double[] labels,
            @Wide double @Nullable [] rowWeights,
            int row,
            int to,
            @Wide double dot,
            double[] w,
            int vAt,
            @Wide double[] s,
            int at,
            int out,
            ChainStep step) {
        @Wide double bias = s[at + Scalars.BIAS], gain = 0, derivative = 0, c = 0, e = 0;
        int uAt = vAt + TAIL + L;
        DoubleVector none = zero(S), vLast = fromArray(S, w, vAt + TAIL), uLast = fromArray(S, w, uAt + TAIL);
        DoubleVector v0 = HELD > 0 ? fromArray(S, w, vAt) : none, u0 = HELD > 0 ? fromArray(S, w, uAt) : none;
        DoubleVector v1 = HELD > 1 ? fromArray(S, w, vAt + L) : none, u1 = HELD > 1 ? fromArray(S, w, uAt + L) : none;
        DoubleVector v2 = HELD > 2 ? fromArray(S, w, vAt + 2 * L) : none,
                u2 = HELD > 2 ? fromArray(S, w, uAt + 2 * L) : none;
        DoubleVector v3 = HELD > 3 ? fromArray(S, w, vAt + 3 * L) : none;
        DoubleVector v4 = HELD > 4 ? fromArray(S, w, vAt + 4 * L) : none;
        DoubleVector v5 = HELD > 5 ? fromArray(S, w, vAt + 5 * L) : none;
        DoubleVector v6 = HELD > 6 ? fromArray(S, w, vAt + 6 * L) : none;
        // The array slots of vLast and uLast are free until the end, so they carry ⟨q, v⟩ and ⟨p, q⟩ to the next row.
        int qvAt = vAt + TAIL, pqAt = uAt + TAIL;
        EXACT.cast(broadcast(S, (double) dot / L)).intoArray(w, qvAt);
        EXACT.cast(none).intoArray(w, pqAt);
        for (; row < to; row++) {
            // All calls come before the sweep, because C2 stops inlining once the vector operations have made the
            // method large.

            @Wide double known = (SHRINKS ? s[at + Scalars.SIGMA] : 1) * sumLanes(w, qvAt) + bias;
            @Wide double label = labels[row], weight = rowWeights == null ? 1 : rowWeights[row];
            // A branch between the two sums keeps C2 from loading all their lanes at once, which spills the weights.
            if (SIGNS ? Math.abs(label) != 1 : Double.isNaN(label)) {
                break;
            }
            // Only this multiply-add depends on the previous step's derivative.
            @Wide double score = Fma.of(derivative, gain * (sumLanes(w, pqAt) + step.intercept), known);
            boolean usual = !UNBOUNDED || Math.abs(score - label) <= s[at + Scalars.DERIVATIVE_LIMIT];
            if (!usual || !step.fitsFastPath(s, at, score, label, weight)) {
                break;
            }
            @Wide double mass = s[at + Scalars.MASS], pendingC = c, pendingE = e;
            bias = s[at + Scalars.BIAS];
            gain = step.minusStep * weight;
            derivative = LOSS.derivative(label, score, step.delta);
            c = step.move(s, at, derivative, weight, step.minusStep, SHRINKS);
            e = c * mass;

            int p = row * N, a = p - N, q = p + N;
            DoubleVector cs = broadcast(S, (double) pendingC), es = broadcast(S, (double) pendingE);
            DoubleVector even = none, odd = none, pq = none, xq, xa = fromArray(S, x, p - L);
            vLast = xa.fma(cs, vLast);
            uLast = xa.fma(es, uLast);
            // An inner loop over u's vectors in memory would be shorter, but takes up to twice as long on streamed
            // rows.
            if (HELD > 0) {
                xq = fromArray(S, x, q);
                xa = fromArray(S, x, a);
                v0 = xa.fma(cs, v0);
                u0 = xa.fma(es, u0);
                even = xq.mul(v0);
                pq = fromArray(S, x, p).mul(xq);
            }
            if (HELD > 1) {
                xq = fromArray(S, x, q + L);
                xa = fromArray(S, x, a + L);
                v1 = xa.fma(cs, v1);
                u1 = xa.fma(es, u1);
                odd = xq.mul(v1);
                pq = fromArray(S, x, p + L).fma(xq, pq);
            }
            if (HELD > 2) {
                xq = fromArray(S, x, q + 2 * L);
                xa = fromArray(S, x, a + 2 * L);
                v2 = xa.fma(cs, v2);
                u2 = xa.fma(es, u2);
                even = xq.fma(v2, even);
                pq = fromArray(S, x, p + 2 * L).fma(xq, pq);
            }
            if (HELD > 3) {
                xq = fromArray(S, x, q + 3 * L);
                xa = fromArray(S, x, a + 3 * L);
                v3 = xa.fma(cs, v3);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 3 * L))).intoArray(w, uAt + 3 * L);
                odd = xq.fma(v3, odd);
                pq = fromArray(S, x, p + 3 * L).fma(xq, pq);
            }
            if (HELD > 4) {
                xq = fromArray(S, x, q + 4 * L);
                xa = fromArray(S, x, a + 4 * L);
                v4 = xa.fma(cs, v4);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 4 * L))).intoArray(w, uAt + 4 * L);
                even = xq.fma(v4, even);
                pq = fromArray(S, x, p + 4 * L).fma(xq, pq);
            }
            if (HELD > 5) {
                xq = fromArray(S, x, q + 5 * L);
                xa = fromArray(S, x, a + 5 * L);
                v5 = xa.fma(cs, v5);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 5 * L))).intoArray(w, uAt + 5 * L);
                odd = xq.fma(v5, odd);
                pq = fromArray(S, x, p + 5 * L).fma(xq, pq);
            }
            if (HELD > 6) {
                xq = fromArray(S, x, q + 6 * L);
                xa = fromArray(S, x, a + 6 * L);
                v6 = xa.fma(cs, v6);
                EXACT.cast(xa.fma(es, fromArray(S, w, uAt + 6 * L))).intoArray(w, uAt + 6 * L);
                even = xq.fma(v6, even);
                pq = fromArray(S, x, p + 6 * L).fma(xq, pq);
            }
            xq = fromArray(S, x, q + N - L);
            xq = N % L == 0 ? xq : xq.mul(fromArray(S, KEEP_LAST, N - TAIL));
            EXACT.cast(xq.fma(vLast, odd).add(even)).intoArray(w, qvAt);
            EXACT.cast(fromArray(S, x, q - L).fma(xq, pq)).intoArray(w, pqAt);
        }
        EXACT.cast(vLast).intoArray(w, vAt + TAIL);
        EXACT.cast(uLast).intoArray(w, uAt + TAIL);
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
        s[out] = c;
        s[out + 1] = e;
        return row;
    }
}
