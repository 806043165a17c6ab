package dev.lockstep.internal.simd;

/** Two dense rows a sweep, which halves the traffic of the weights. This form is plain loops, shaped for C2 to vectorize. */
public class DoubleDensePair {
    /** This form takes shorter rows only, which bounds the memory of its copies. */
    public static final int LONGEST = 1 << 16;

    /** On shorter rows, the copies and a vectorized loop's start and end cost more than they gain. */
    private static final int LEAST_COPIED = 32;

    private static final DoubleDensePair VECTOR = Twins.choose(DoubleDensePair.class, new DoubleDensePair(0));

    /** Where plain arrays of weights start, which is after their sums. */
    private static final int V = DoubleDenseWeights.SUMS;

    private final double[] first, second;

    DoubleDensePair() {
        this(0);
    }

    private DoubleDensePair(int features) {
        first = new double[V + features];
        second = new double[first.length];
    }

    public static DoubleDensePair of(DoubleDenseWeights weights) {
        boolean copies = weights.features >= LEAST_COPIED && weights.features < LONGEST;
        return weights.inVectors ? VECTOR : new DoubleDensePair(copies ? weights.features : 0);
    }

    /**
     * Updates with the rows of x at a and b, and prepares the rows at p and q. Returns ⟨p, v⟩, and leaves ⟨q, v⟩ and ⟨p, q⟩
     * as the weights' sums 0 and 1: q's product with v after p's step follows from those.
     */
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
        int n = weights.features;
        if (n < LEAST_COPIED) {
            return fused(x, a, b, p, q, ca, ea, cb, eb, weights);
        }
        // C2 vectorizes a loop only if all its arrays have one index, as else they might overlap.
        System.arraycopy(x, a, first, V, n);
        System.arraycopy(x, b, second, V, n);
        update(first, second, ca, ea, cb, eb, weights.v, weights.u);
        return dots(x, p, q, weights.v);
    }

    private static void update(
            double[] a, double[] b, double ca, double ea, double cb, double eb, double[] v, double[] u) {
        for (int j = V; j < v.length; j++) {
            double aj = a[j], bj = b[j];
            v[j] += ca * aj + cb * bj;
            u[j] += ea * aj + eb * bj;
        }
    }

    /** Two sums of each kind take turns, which hides the latency of the multiply-add. */
    private static double dots(double[] x, int p, int q, double[] v) {
        double pv0 = 0, qv0 = 0, pq0 = 0, pv1 = 0, qv1 = 0, pq1 = 0;
        for (int j = 0; j < v.length - V; j++) {
            double pj = x[p + j], qj = x[q + j], vj = v[V + j];
            double pv = Fma.of(pj, vj, pv1), qv = Fma.of(qj, vj, qv1), pq = Fma.of(pj, qj, pq1);
            pv1 = pv0;
            qv1 = qv0;
            pq1 = pq0;
            pv0 = pv;
            qv0 = qv;
            pq0 = pq;
        }
        v[0] = qv0 + qv1;
        v[1] = pq0 + pq1;
        return pv0 + pv1;
    }

    private static double fused(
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
        double[] v = weights.v, u = weights.u;
        double pv = 0, qv = 0, pq = 0;
        for (int j = 0; j < weights.features; j++) {
            double aj = x[a + j], bj = x[b + j], pj = x[p + j], qj = x[q + j];
            double vj = Fma.of(cb, bj, Fma.of(ca, aj, v[V + j]));
            u[V + j] = Fma.of(eb, bj, Fma.of(ea, aj, u[V + j]));
            v[V + j] = vj;
            pv += pj * vj;
            qv += qj * vj;
            pq += pj * qj;
        }
        v[0] = qv;
        v[1] = pq;
        return pv;
    }
}
