package dev.lockstep.bench;

import dev.lockstep.kernel.DoubleKernels;
import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * Recursive least squares with forgetting, and an intercept. P is symmetric, so it keeps only the lower triangle. One vector sweep over that applies the last
 * row's update, and takes the product with this row.
 */
final class LeastSquares {
    private static final VectorSpecies<Double> S = DoubleVector.SPECIES_PREFERRED;

    private final int n;
    private final double forget;
    private final double[] weights, x, diagonal;

    /** What lies left of the diagonal, row after row. */
    private final double[] p;

    /** Px for this row and the last. P is owed the last one's outer product, times a share. */
    private double[] gain, owed;

    private double share;

    /** P is this times the arrays, which saves dividing every element by the forgetting factor. */
    private double scale = 1;

    LeastSquares(int features, double forget, double prior) {
        n = features + 1;
        this.forget = forget;
        weights = new double[n];
        x = new double[n];
        gain = new double[n];
        owed = new double[n];
        diagonal = new double[n];
        p = new double[n * (n + S.length()) / 2];
        Arrays.fill(diagonal, prior);
        x[features] = 1;
    }

    double predictThenStep(double[] row, int from, double label) {
        System.arraycopy(row, from, x, 0, n - 1);
        for (int i = 0, at = 0; i < n; at += (i++ + S.length() - 1) & -S.length()) {
            diagonal[i] -= share * owed[i] * owed[i];
            gain[i] = sweep(at, i, -share * owed[i], x[i]) + diagonal[i] * x[i];
        }
        double score = DoubleKernels.dot(x, 0, weights, 0, n);
        share = scale / (forget + scale * DoubleKernels.dot(x, 0, gain, 0, n));
        DoubleKernels.axpy(gain, 0, share * (label - score), weights, 0, n);
        double[] spare = owed;
        owed = gain;
        gain = spare;
        scale /= forget;
        if (scale > 0x1p100) {
            for (int at = 0; at < p.length; at++) {
                p[at] *= scale;
            }
            for (int i = 0; i < n; i++) {
                diagonal[i] *= scale;
            }
            share *= scale;
            scale = 1;
        }
        return score;
    }

    /** Updates a row of so many elements, adds its part to the gain of the rows above it, and returns its product with x. */
    private double sweep(int at, int count, double factor, double xi) {
        double[] p = this.p, owed = this.owed, gain = this.gain, x = this.x;
        DoubleVector factors = DoubleVector.broadcast(S, factor),
                xs = DoubleVector.broadcast(S, xi),
                s0 = DoubleVector.zero(S),
                s1 = s0;
        int j = 0;
        for (; j < S.loopBound(count); j += S.length()) {
            DoubleVector pj = DoubleVector.fromArray(S, owed, j).fma(factors, DoubleVector.fromArray(S, p, at + j));
            DoubleVector sum = pj.fma(DoubleVector.fromArray(S, x, j), s1);
            s1 = s0;
            s0 = sum;
            pj.intoArray(p, at + j);
            pj.fma(xs, DoubleVector.fromArray(S, gain, j)).intoArray(gain, j);
        }
        double dot = s0.add(s1).reduceLanes(VectorOperators.ADD);
        for (; j < count; j++) {
            p[at + j] += factor * owed[j];
            gain[j] += p[at + j] * xi;
            dot += p[at + j] * x[j];
        }
        return dot;
    }
}
