package dev.lockstep.bench;

import dev.lockstep.kernel.DoubleKernels;
import java.util.Arrays;

/**
 * Recursive least squares with forgetting, and an intercept. P is symmetric, so only its upper triangle is read and updated. Its loops are Lockstep's own vector sweeps.
 */
final class LeastSquares {
    private final int n;
    private final double forget;
    private final double[] weights, p, x, gain;

    /** P is this times the array, which saves dividing every element by the forgetting factor. */
    private double scale = 1;

    LeastSquares(int features, double forget, double prior) {
        n = features + 1;
        this.forget = forget;
        weights = new double[n];
        x = new double[n];
        gain = new double[n];
        p = new double[n * n];
        for (int j = 0; j < n; j++) {
            p[j * n + j] = prior;
        }
        x[features] = 1;
    }

    double predictThenStep(double[] row, int from, double label) {
        System.arraycopy(row, from, x, 0, n - 1);
        Arrays.fill(gain, 0);
        for (int i = 0; i < n; i++) {
            int diagonal = i * n + i;
            gain[i] += DoubleKernels.dot(x, i, p, diagonal, n - i);
            DoubleKernels.axpy(p, diagonal + 1, x[i], gain, i + 1, n - i - 1);
        }
        double score = DoubleKernels.dot(x, 0, weights, 0, n),
                share = scale / (forget + scale * DoubleKernels.dot(x, 0, gain, 0, n));
        DoubleKernels.axpy(gain, 0, share * (label - score), weights, 0, n);
        for (int i = 0; i < n; i++) {
            DoubleKernels.axpy(gain, i, -share * gain[i], p, i * n + i, n - i);
        }
        scale /= forget;
        if (scale > 0x1p100) {
            for (int at = 0; at < p.length; at++) {
                p[at] *= scale;
            }
            scale = 1;
        }
        return score;
    }
}
