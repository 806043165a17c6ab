package dev.lockstep.cli;

import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.Random;

/** Generated rows: standard normal features, and labels from a planted model. */
final class Synthetic {
    private Synthetic() {}

    /** Weights of norm 2, all of one size. */
    static double[] planted(int features) {
        double[] weights = new double[features];
        Arrays.setAll(weights, j -> (j % 2 == 0 ? 2 : -2) / Math.sqrt(features));
        return weights;
    }

    /** Labels ±1, drawn with the logistic probability of the planted score. */
    static Rows logistic(int size, int features, long seed) {
        Random random = new Random(seed);
        double[] weights = planted(features);
        double[] values = new double[size * features];
        double[] labels = new double[size];
        for (int i = 0; i < size; i++) {
            double score = 0;
            for (int j = 0; j < features; j++) {
                values[i * features + j] = random.nextGaussian();
                score += weights[j] * values[i * features + j];
            }
            labels[i] = random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1;
        }
        return Rows.dense(values, features, labels);
    }
}
