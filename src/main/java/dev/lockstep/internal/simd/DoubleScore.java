package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/** Scores contiguous dense rows with a model's double weights. The score of an invalid row is not finite. */
public class DoubleScore {
    /** Indexed by the number of vectors in a row. Threads may race to fill it, as the forms have no state. */
    private static final @Nullable DoubleScore[] FORMS = new DoubleScore[DoubleDenseRow.MOST_UNROLLED + 2];

    /**
     * Sets {@code scores[i + shift]} to ⟨row i, w⟩ + bias for a range of rows, and returns the sum of the scores. A
     * sweep takes four rows a quarter of the range apart, which gives the hardware prefetcher long streams. No score
     * depends on its row's position.
     */
    public static double score(double[] x, int from, int to, double[] w, double bias, double[] scores, int shift) {
        DoubleScore form = of(w.length);
        int quarter = (to - from) / 4, perCall = 1 + DoubleTiles.TILE / (1 + w.length);
        double sum = 0;
        for (int row = from; row < from + quarter; row += perCall) {
            sum += form.sweep(x, row, Math.min(row + perCall, from + quarter), quarter, w, bias, scores, shift);
        }
        return sum + form.sweep(x, from + 4 * quarter, to, 0, w, bias, scores, shift);
    }

    /** The same for rows with an array each. */
    public static double scoreArrays(
            double[] @Nullable [] y, int from, int to, double[] w, double bias, double[] scores, int shift) {
        double sum = 0;
        for (int row = from; row < to; row++) {
            double[] x = y[row];
            scores[row + shift] =
                    x == null || x.length != w.length ? Double.NaN : DoubleTiles.dot(x, 0, w, 0, w.length) + bias;
            sum += scores[row + shift];
        }
        return sum;
    }

    private static DoubleScore of(int n) {
        int vectors = DoubleDenseRow.isInVectors(n) && n <= DoubleTiles.TILE
                ? Math.min(DoubleDenseRow.stride(n) / DoubleDenseRow.L, FORMS.length - 1)
                : 0;
        DoubleScore form = FORMS[vectors];
        if (form == null) {
            form = vectors == 0 ? new DoubleScore() : Clones.of(DoubleScore.class, vectors);
            FORMS[vectors] = form;
        }
        return form;
    }

    /** Scores each row of a range and, unless the gap is 0, the rows one, two and three gaps after it. */
    double sweep(double[] x, int from, int to, int gap, double[] w, double bias, double[] scores, int shift) {
        double sum = 0;
        for (int k = 0; k < (gap == 0 ? 1 : 4); k++) {
            for (int row = from + k * gap; row < to + k * gap; row++) {
                scores[row + shift] = DoubleTiles.dot(x, row * w.length, w, 0, w.length) + bias;
                sum += scores[row + shift];
            }
        }
        return sum;
    }
}
