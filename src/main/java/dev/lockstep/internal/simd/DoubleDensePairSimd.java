package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The fused sweep for two rows at a time: two updates, the next two rows' dot products with v, and their product with
 * each other, in one pass over the weights.
 * Three, four or six rows a sweep, deferring u, and loading ahead were no faster.
 */
final class DoubleDensePairSimd extends DoubleDensePair {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    /** Short rows run as {@link Clones}, one for each number of vectors. */
    private static final int L = S.length(), VECTORS = Clones.count(MethodHandles.lookup());

    /**
     * Applies the updates of the rows at a and b in x. Returns ⟨p, v⟩ for the row at p, and writes ⟨q, v⟩ and ⟨p, q⟩ to
     * {@code sums}, from which ⟨q, v⟩ after p's step follows. The n features must fill at least one vector, and the
     * weights are laid out as in {@link DoubleDenseRow}.
     */
    @Override
    public double updateAndDot(
            double[] x,
            int a,
            int b,
            int p,
            int q,
            double ca,
            double ea,
            double cb,
            double eb,
            double[] w,
            int vAt,
            int stride,
            int n,
            @Wide double[] sums,
            int sumsAt) {
        int tail = VECTORS > 0 ? (VECTORS - 1) * L : (n - 1) & -L,
                last = n - L,
                uAt = vAt + (VECTORS > 0 ? VECTORS * L : stride);
        DoubleVector cas = EXACT.cast(broadcast(S, ca)), eas = EXACT.cast(broadcast(S, ea));
        DoubleVector cbs = EXACT.cast(broadcast(S, cb)), ebs = EXACT.cast(broadcast(S, eb));
        DoubleVector pv = zero(S), qv = zero(S), pq = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xa = fromArray(S, x, a + i), xb = fromArray(S, x, b + i);
            DoubleVector vi = xb.fma(cbs, xa.fma(cas, fromArray(S, w, vAt + i)));
            DoubleVector ui = xb.fma(ebs, xa.fma(eas, fromArray(S, w, uAt + i)));
            DoubleVector xp = fromArray(S, x, p + i), xq = fromArray(S, x, q + i);
            pv = xp.fma(vi, pv);
            qv = xq.fma(vi, qv);
            pq = xp.fma(xq, pq);
            EXACT.cast(vi).intoArray(w, vAt + i);
            EXACT.cast(ui).intoArray(w, uAt + i);
        }
        DoubleVector xa = fromArray(S, x, a + last), xb = fromArray(S, x, b + last);
        DoubleVector vt = xb.fma(cbs, xa.fma(cas, fromArray(S, w, vAt + tail)));
        DoubleVector ut = xb.fma(ebs, xa.fma(eas, fromArray(S, w, uAt + tail)));
        DoubleVector keep = fromArray(S, KEEP_LAST, n - tail);
        DoubleVector xp = fromArray(S, x, p + last).mul(keep),
                xq = fromArray(S, x, q + last).mul(keep);
        // The last slots of v and u serve as scratch space for the horizontal sums, just before they get their new
        // values.
        int vLast = vAt + tail, uLast = uAt + tail;
        EXACT.cast(xp.fma(vt, pv)).intoArray(w, vLast);
        EXACT.cast(xq.fma(vt, qv)).intoArray(w, uLast);
        double first = sumLanes(w, vLast);
        sums[sumsAt] = sumLanes(w, uLast);
        EXACT.cast(xp.fma(xq, pq)).intoArray(w, uLast);
        sums[sumsAt + 1] = sumLanes(w, uLast);
        EXACT.cast(vt).intoArray(w, vLast);
        EXACT.cast(ut).intoArray(w, uLast);
        return first;
    }
}
