package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Runs only as one of its {@link Clones}. In the clone for a short row, C2 unrolls the inner loop. */
final class DoubleScoreSimd extends DoubleScore {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length(), VECTORS = Clones.constant(MethodHandles.lookup(), Integer.class);

    @Override
    double sweep(double[] x, int from, int to, int gap, double[] w, double bias, double[] scores, int shift) {
        int n = w.length,
                tail = VECTORS <= DoubleDenseRow.MOST_UNROLLED ? (VECTORS - 1) * L : (n - 1) & -L,
                last = n - L;
        DoubleVector end = EXACT.cast(fromArray(S, w, last).mul(fromArray(S, KEEP_LAST, n - tail)));
        double sum = 0;
        DoubleVector none = EXACT.cast(zero(S)), va = none, vb = none, vc = none, vd = none;
        // Each iteration starts with the horizontal sums of the previous one, because C2 may box a sumLanes that comes
        // late in a method.
        for (int row = from; ; row++) {
            if (row > from) {
                DoubleVector la = EXACT.cast(va), lb = EXACT.cast(vb), lc = EXACT.cast(vc), ld = EXACT.cast(vd);
                double sa = sumLanes(la) + bias, sb = sumLanes(lb) + bias;
                double sc = sumLanes(lc) + bias, sd = sumLanes(ld) + bias;
                scores[row - 1 + shift] = sa;
                scores[row - 1 + shift + gap] = sb;
                scores[row - 1 + shift + 2 * gap] = sc;
                scores[row - 1 + shift + 3 * gap] = sd;
                sum += (sa + sb) + (sc + sd);
            }
            if (row == to) {
                return sum;
            }
            int a = row * n, b = a + gap * n, c = b + gap * n, d = c + gap * n;
            va = vb = vc = vd = none;
            for (int j = 0; j < tail; j += L) {
                DoubleVector wj = fromArray(S, w, j);
                va = fromArray(S, x, a + j).fma(wj, va);
                vb = fromArray(S, x, b + j).fma(wj, vb);
                vc = fromArray(S, x, c + j).fma(wj, vc);
                vd = fromArray(S, x, d + j).fma(wj, vd);
            }
            va = fromArray(S, x, a + last).fma(end, va);
            vb = fromArray(S, x, b + last).fma(end, vb);
            vc = fromArray(S, x, c + last).fma(end, vc);
            vd = fromArray(S, x, d + last).fma(end, vd);
        }
    }
}
