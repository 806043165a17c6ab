package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleTiles.TILE;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Scores dense rows by a model's weights, which are double. A score is not finite for an unsound row. */
public class DoubleScore {
    /** The length of the caller's {@code sums}: a number and a vector for each of four rows. */
    public static final int SUMS = 4 + 4 * Lanes.WIDTH;

    static final int MOST_UNROLLED = DoubleDenseRow.MOST_UNROLLED;

    /** By the count of vectors. Threads may race to fill it, as the forms have no state. */
    private static final @Nullable DoubleScore[] FORMS = new DoubleScore[MOST_UNROLLED + 2];

    public static DoubleScore of(int features) {
        int vectors = Math.min(Math.floorDiv(features - 1, Lanes.WIDTH) + 1, MOST_UNROLLED + 1);
        DoubleScore form = FORMS[vectors];
        return form != null ? form : make(vectors);
    }

    private static DoubleScore make(int vectors) {
        FORMS[vectors] = Platform.current().isVector() ? Clones.of(DoubleScore.class, vectors) : new DoubleScore();
        return requireNonNull(FORMS[vectors]);
    }

    /** Returns ⟨x, w⟩ for one row. */
    public final double dot(double[] x, int at, double[] w) {
        double sum = 0;
        for (int j = 0, end; j < w.length; j = end) {
            end = j + Math.min(w.length - j, TILE);
            sum += dot(x, at, w, j, end);
        }
        return sum;
    }

    /**
     * Sets {@code scores[i + shift]} to ⟨row i, w⟩ + bias for a range of rows, four a sweep. The four lie a quarter of the
     * range apart, which makes long streams for the prefetcher. All sum in one order, so no score depends on its row's place.
     *
     * @param x the rows end to end, or null if they are in {@code arrays}, each as long as w
     */
    public final void score(
            double @Nullable [] x,
            double @Nullable [] @Nullable [] arrays,
            int from,
            int to,
            double[] w,
            double bias,
            double[] scores,
            int shift,
            double[] sums) {
        int quarter = (to - from + 3) >>> 2, stride = x == null ? 0 : w.length;
        for (int a = from; a < from + quarter; a++) {
            int b = a + Math.min(quarter, to - 1 - a), c = b + Math.min(quarter, to - 1 - b);
            int d = c + Math.min(quarter, to - 1 - c);
            double[] xa = array(x, arrays, a), xb = array(x, arrays, b);
            double[] xc = array(x, arrays, c), xd = array(x, arrays, d);
            sums[0] = sums[1] = sums[2] = sums[3] = bias;
            int j = 0;
            for (; w.length - j > TILE; j += TILE) {
                add(xa, a * stride, xb, b * stride, xc, c * stride, xd, d * stride, w, j, j + TILE, sums);
            }
            add(xa, a * stride, xb, b * stride, xc, c * stride, xd, d * stride, w, j, w.length, sums);
            scores[a + shift] = sums[0];
            scores[b + shift] = sums[1];
            scores[c + shift] = sums[2];
            scores[d + shift] = sums[3];
        }
    }

    private static double[] array(double @Nullable [] x, double @Nullable [] @Nullable [] arrays, int row) {
        return x != null ? x : requireNonNull(requireNonNull(arrays)[row]);
    }

    /** Over some features. Two sums take turns, which hides the latency of the multiply-add. */
    double dot(double[] xa, int a, double[] w, int from, int to) {
        double s0 = 0, s1 = 0;
        for (int j = from; j < to; j++) {
            double sum = Fma.of(xa[a + j], w[j], s1);
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    /** Adds to the first four sums the products, over some features, of the rows that start at a, b, c and d. */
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
        double sa = sums[0], sb = sums[1], sc = sums[2], sd = sums[3];
        for (int j = from; j < to; j++) {
            sa = Fma.of(xa[a + j], w[j], sa);
            sb = Fma.of(xb[b + j], w[j], sb);
            sc = Fma.of(xc[c + j], w[j], sc);
            sd = Fma.of(xd[d + j], w[j], sd);
        }
        sums[0] = sa;
        sums[1] = sb;
        sums[2] = sc;
        sums[3] = sd;
    }
}
