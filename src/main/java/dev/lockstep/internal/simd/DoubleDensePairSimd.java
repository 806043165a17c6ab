package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.sumLanes;
import static dev.lockstep.internal.simd.DoubleDenseWeights.SUMS;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The fused sweep: two updates, two dot products and the product between their rows, in one pass over the weights. */
final class DoubleDensePairSimd extends DoubleDensePair {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length();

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
            DoubleDenseWeights weights) {
        double[] w = weights.v;
        int vAt = weights.vAt, tail = weights.tail, uAt = weights.uAt, last = weights.features - L;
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
        DoubleVector keep = fromArray(S, w, vAt - L);
        DoubleVector xp = fromArray(S, x, p + last).mul(keep),
                xq = fromArray(S, x, q + last).mul(keep);
        EXACT.cast(xp.fma(vt, pv)).intoArray(w, vAt - SUMS + 2 * L);
        EXACT.cast(xq.fma(vt, qv)).intoArray(w, vAt - SUMS);
        EXACT.cast(xp.fma(xq, pq)).intoArray(w, vAt - SUMS + L);
        EXACT.cast(vt).intoArray(w, vAt + tail);
        EXACT.cast(ut).intoArray(w, uAt + tail);
        double first = sumLanes(w, vAt - SUMS + 2 * L);
        w[vAt - SUMS] = sumLanes(w, vAt - SUMS);
        w[vAt - SUMS + 1] = sumLanes(w, vAt - SUMS + L);
        return first;
    }
}
