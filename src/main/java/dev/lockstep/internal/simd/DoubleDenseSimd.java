package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Sweeps over dense double rows and weights at any offsets. All the dense sweeps follow five rules.
 *
 * <ul>
 *   <li>No vector crosses a method boundary, where a missed inlining would box it.
 *   <li>A vector is cast to its {@code EXACT} class before a store. That costs no instruction, and without it JDK 17 has
 *       to guess the class from a profile; after enough traps it gives up and boxes. A broadcast before
 *       a loop is cast too: on long rows, C2 compiles the loop before the JDK's method has a profile.
 *   <li>There is no scalar tail. The last vector overlaps the one before it: sums mask the shared lanes. Updates here
 *       compute it first and store it last, which writes the shared lanes twice with the same value.
 *   <li>A new row is read in address order. Even one load from its far end disrupts the hardware prefetcher.
 *   <li>Lanes are summed in a fixed order, by {@code sumLanes}.
 * </ul>
 */
final class DoubleDenseSimd extends DoubleDense {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    /**
     * The public primitives run short rows as {@link Clones}, one for each number of vectors, since loop overhead would
     * cost as much as the sweep.
     */
    private static final int L = S.length(), VECTORS = Clones.count(MethodHandles.lookup());

    /** A mask of L zeros and then L ones. The vector loaded at offset k keeps the last k lanes. */
    static final double[] KEEP_LAST = new double[2 * L];

    static {
        Arrays.fill(KEEP_LAST, L, 2 * L, 1);
    }

    /** Returns ⟨x, v⟩ over n elements. */
    @Override
    public double dot(double[] x, int xAt, double[] v, int vAt, int n) {
        if (n < L) {
            return super.dot(x, xAt, v, vAt, n);
        }
        int last = n - L, tail = VECTORS > 0 ? (VECTORS - 1) * L : (n - 1) & -L;
        DoubleVector s0 = zero(S), s1 = zero(S), s2 = zero(S), s3 = zero(S);
        // Four rotating accumulators hide the latency of the multiply-add.
        for (int i = 0; i < tail; i += L) {
            DoubleVector vi = fromArray(S, v, vAt + i),
                    sum = fromArray(S, x, xAt + i).fma(vi, s3);
            s3 = s2;
            s2 = s1;
            s1 = s0;
            s0 = sum;
        }
        DoubleVector end = fromArray(S, x, xAt + last).mul(fromArray(S, KEEP_LAST, n - tail));
        DoubleVector lanes = fromArray(S, v, vAt + last)
                .fma(end, EXACT.cast(s3).add(s2))
                .add(EXACT.cast(s1).add(s0));
        return sumLanes(lanes);
    }

    /** Does v += c·x. */
    @Inlined
    @Override
    public void axpy(double[] x, int xAt, double c, double[] v, int vAt, int n) {
        if (n < L) {
            super.axpy(x, xAt, c, v, vAt, n);
            return;
        }
        int last = n - L, tail = VECTORS > 0 ? (VECTORS - 1) * L : (n - 1) & -L;
        DoubleVector cs = EXACT.cast(broadcast(S, c));
        DoubleVector vLast = fromArray(S, x, xAt + last).fma(cs, fromArray(S, v, vAt + last));
        for (int i = 0; i < tail; i += L) {
            EXACT.cast(fromArray(S, x, xAt + i).fma(cs, fromArray(S, v, vAt + i)))
                    .intoArray(v, vAt + i);
        }
        EXACT.cast(vLast).intoArray(v, vAt + last);
    }

    /** Does v += c·x and u += e·x. */
    @Inlined
    @Override
    public void update(double[] x, int xAt, double c, double e, double[] v, int vAt, double[] u, int uAt, int n) {
        if (n < L) {
            super.update(x, xAt, c, e, v, vAt, u, uAt, n);
            return;
        }
        int last = n - L, tail = VECTORS > 0 ? (VECTORS - 1) * L : (n - 1) & -L;
        DoubleVector cs = EXACT.cast(broadcast(S, c)), es = EXACT.cast(broadcast(S, e));
        DoubleVector xLast = fromArray(S, x, xAt + last);
        DoubleVector vLast = xLast.fma(cs, fromArray(S, v, vAt + last));
        DoubleVector uLast = xLast.fma(es, fromArray(S, u, uAt + last));
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, xAt + i);
            DoubleVector vi = xi.fma(cs, fromArray(S, v, vAt + i));
            DoubleVector ui = xi.fma(es, fromArray(S, u, uAt + i));
            EXACT.cast(vi).intoArray(v, vAt + i);
            EXACT.cast(ui).intoArray(u, uAt + i);
        }
        EXACT.cast(vLast).intoArray(v, vAt + last);
        EXACT.cast(uLast).intoArray(u, uAt + last);
    }

    /** Does v += c·x and u += e·x, and returns the dot product of the new v with the next row, y. */
    @Override
    public double updateAndDot(
            double[] x, int xAt, double c, double e, double[] y, int yAt, double[] v, double[] u, int vAt, int n) {
        if (n < L) {
            return super.updateAndDot(x, xAt, c, e, y, yAt, v, u, vAt, n);
        }
        int last = n - L, tail = VECTORS > 0 ? (VECTORS - 1) * L : (n - 1) & -L;
        DoubleVector cs = EXACT.cast(broadcast(S, c)), es = EXACT.cast(broadcast(S, e));
        DoubleVector xLast = fromArray(S, x, xAt + last);
        DoubleVector vLast = xLast.fma(cs, fromArray(S, v, vAt + last));
        DoubleVector uLast = xLast.fma(es, fromArray(S, u, vAt + last));
        DoubleVector s0 = zero(S), s1 = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, xAt + i);
            DoubleVector vi = xi.fma(cs, fromArray(S, v, vAt + i));
            DoubleVector ui = xi.fma(es, fromArray(S, u, vAt + i));
            // Two alternating accumulators hide the latency of the multiply-add.
            DoubleVector sum = fromArray(S, y, yAt + i).fma(vi, s1);
            s1 = s0;
            s0 = sum;
            EXACT.cast(vi).intoArray(v, vAt + i);
            EXACT.cast(ui).intoArray(u, vAt + i);
        }
        EXACT.cast(vLast).intoArray(v, vAt + last);
        EXACT.cast(uLast).intoArray(u, vAt + last);
        DoubleVector end = fromArray(S, y, yAt + last).mul(fromArray(S, KEEP_LAST, n - tail));
        DoubleVector lanes = end.fma(vLast, s1).add(s0);
        return sumLanes(lanes);
    }
}
