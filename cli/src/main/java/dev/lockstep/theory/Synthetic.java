package dev.lockstep.theory;

import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.Random;

/** Generated rows: standard normal features, and labels from a planted model. */
public final class Synthetic {
    private Synthetic() {}

    /** Weights of norm 2, all of one size. */
    public static double[] planted(int features) {
        double[] weights = new double[features];
        Arrays.setAll(weights, j -> (j % 2 == 0 ? 2 : -2) / Math.sqrt(features));
        return weights;
    }

    /** Labels ±1, drawn with the logistic probability of the planted score. */
    public static Rows logistic(int size, int features, long seed) {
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

    /** The planted score plus a noise that grows with the first feature, which misleads the textbook's standard errors. */
    static Rows unevenNoise(int size, int features, long seed) {
        Random random = new Random(seed);
        double[] values = new double[size * features], weights = planted(features), labels = new double[size];
        Arrays.setAll(values, at -> random.nextGaussian());
        for (int i = 0; i < size; i++) {
            double[] x = Arrays.copyOfRange(values, i * features, (i + 1) * features);
            labels[i] = Vectors.dot(weights, x) + (0.2 + Math.abs(x[0])) * random.nextGaussian();
        }
        return Rows.dense(values, features, labels);
    }

    /** Features ±1, so that every row has one norm, and the planted score plus a noise of ±1 as the label. */
    static Rows bounded(int size, int features, long seed) {
        Random random = new Random(seed);
        double[] values = random.ints((long) size * features, 0, 2)
                .mapToDouble(bit -> 2 * bit - 1)
                .toArray();
        double[] weights = planted(features);
        double[] labels = new double[size];
        Arrays.setAll(
                labels,
                i -> Vectors.dot(weights, Arrays.copyOfRange(values, i * features, (i + 1) * features))
                        + (random.nextBoolean() ? 1 : -1));
        return Rows.dense(values, features, labels);
    }
}
