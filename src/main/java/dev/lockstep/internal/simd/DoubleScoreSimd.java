package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.DoubleDenseSimd.freshLanes;
import static dev.lockstep.internal.simd.DoubleDenseSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Runs only as one of its {@link Clones}. The twin for float rows loads a whole vector of them and widens its lower half,
 * as half a vector would be a second species.
 */
final class DoubleScoreSimd extends DoubleScore {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length(), VECTORS = Clones.constant(MethodHandles.lookup(), Integer.class);

    /** A load reads so far past what it uses, which leaves a row's last features to scalar code. It is L for floats. */
    private static final int OVERREAD = 0;

    @Override
    double dot(double[] xa, int a, double[] w, int from, int to) {
        int last = to - OVERREAD - L;
        if (last < from) {
            return super.dot(xa, a, w, from, to);
        }
        double sum = OVERREAD > 0 ? super.dot(xa, a, w, last + L, to) : 0;
        DoubleVector s0 = zero(S), s1 = zero(S);
        for (int j = start(from), end = end(last); j < end; j += L) {
            DoubleVector wj = fromArray(S, w, j), next = fromArray(S, xa, a + j).fma(wj, s1);
            s1 = s0;
            s0 = next;
        }
        DoubleVector tail = fromArray(S, w, last).mul(fromArray(S, KEEP_LAST, freshLanes(to)));
        DoubleVector lanes = EXACT.cast(fromArray(S, xa, a + last).fma(tail, s1).add(s0));
        for (int lane = 0; lane < L; lane += 2) {
            sum += lanes.lane(lane) + lanes.lane(lane + 1);
        }
        return sum;
    }

    @Override
    void add(
            double[] xa,
            int a,
            double[] xb,
            int b,
            double[] xc,
            int c,
            double[] xd,
            int d,
            double[] w,
            int from,
            int to,
            double[] sums) {
        int last = to - OVERREAD - L;
        if (last < from || OVERREAD > 0) {
            super.add(xa, a, xb, b, xc, c, xd, d, w, last < from ? from : last + L, to, sums);
        }
        if (last < from) {
            return;
        }
        DoubleVector va = zero(S), vb = zero(S), vc = zero(S), vd = zero(S);
        for (int j = start(from), end = end(last); j < end; j += L) {
            DoubleVector wj = fromArray(S, w, j);
            va = fromArray(S, xa, a + j).fma(wj, va);
            vb = fromArray(S, xb, b + j).fma(wj, vb);
            vc = fromArray(S, xc, c + j).fma(wj, vc);
            vd = fromArray(S, xd, d + j).fma(wj, vd);
        }
        DoubleVector tail = fromArray(S, w, last).mul(fromArray(S, KEEP_LAST, freshLanes(to)));
        // Taking the lanes out one by one made short rows half as fast.
        EXACT.cast(fromArray(S, xa, a + last).fma(tail, va)).intoArray(sums, 4);
        EXACT.cast(fromArray(S, xb, b + last).fma(tail, vb)).intoArray(sums, 4 + L);
        EXACT.cast(fromArray(S, xc, c + last).fma(tail, vc)).intoArray(sums, 4 + 2 * L);
        EXACT.cast(fromArray(S, xd, d + last).fma(tail, vd)).intoArray(sums, 4 + 3 * L);
        sums[0] += sumLanes(sums, 4);
        sums[1] += sumLanes(sums, 4 + L);
        sums[2] += sumLanes(sums, 4 + 2 * L);
        sums[3] += sumLanes(sums, 4 + 3 * L);
    }

    /** A short row's bounds are constants, so C2 unrolls its loops. */
    private static int start(int from) {
        return VECTORS <= MOST_UNROLLED ? 0 : from;
    }

    private static int end(int last) {
        return VECTORS <= MOST_UNROLLED ? (VECTORS - 1) * L - OVERREAD : last;
    }
}
