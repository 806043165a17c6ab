package dev.lockstep.examples;

import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.Random;

/** Quantile regression: a loss of one's own, and averaged SGD for it straight on the public kernels. */
public final class Quantile {
    static final int FEATURES = 2;
    static final int ROWS = 200_000;

    record Pinball(double level) implements Loss {
        @Override
        public double value(double label, double score) {
            return derivative(label, score) * (score - label);
        }

        @Override
        public double derivative(double label, double score) {
            return score < label ? -level : 1 - level;
        }
    }

    private Quantile() {}

    /** Returns the mean of the iterates over the n rows of x, which have d values each. */
    static double[] train(Loss loss, double step, double[] x, int d, double[] labels) {
        int n = labels.length;
        double[] v = new double[d];
        double[] u = new double[d];
        double score = 0;
        for (int k = 0; k < n; k++) {
            double c = -step * loss.derivative(labels[k], score);
            int next = Math.min(k + 1, n - 1);
            score = DoubleKernels.updateAndDot(x, k * d, c, k * c, x, next * d, v, u, 0, d);
        }
        double[] mean = new double[d];
        Arrays.setAll(mean, j -> v[j] - u[j] / n);
        return mean;
    }

    /** Makes rows (1, t) with the label 2t plus noise that is uniform from 0 to 1. */
    static void fill(double[] x, double[] labels) {
        Random random = new Random(1);
        for (int k = 0; k < ROWS; k++) {
            x[k * FEATURES] = 1;
            x[k * FEATURES + 1] = random.nextGaussian();
            labels[k] = 2 * x[k * FEATURES + 1] + random.nextDouble();
        }
    }

    /** Prints the line of the 90th percentile, which should be close to 0.9 + 2t. */
    public static void main(String[] arguments) {
        double[] x = new double[ROWS * FEATURES];
        double[] labels = new double[ROWS];
        fill(x, labels);
        System.out.println(Arrays.toString(train(new Pinball(0.9), 0.01, x, FEATURES, labels)));
    }
}
