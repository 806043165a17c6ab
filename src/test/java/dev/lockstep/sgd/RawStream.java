package dev.lockstep.sgd;

import java.util.Arrays;
import java.util.Random;

/** Rows of normal columns in units far apart, and the labels of a linear model on them. Its fields may be changed between rows. */
final class RawStream {
    static final int FEATURES = 12;
    static final double NOISE = 0.25, BEST_LOSS = NOISE * NOISE / 2;
    final double[] x = new double[FEATURES],
            weights = new double[FEATURES],
            means = new double[FEATURES],
            spreads = new double[FEATURES];
    double size = 1, label;
    private final Random random;

    RawStream(long seed) {
        random = new Random(seed);
        Arrays.setAll(spreads, j -> Math.pow(10, j % 7 - 3));
        Arrays.setAll(means, j -> 5 * spreads[j] * random.nextGaussian());
        redraw();
    }

    void redraw() {
        Arrays.setAll(weights, j -> random.nextGaussian());
    }

    Row next() {
        label = 100 + NOISE * random.nextGaussian();
        for (int j = 0; j < FEATURES; j++) {
            double z = size * random.nextGaussian();
            x[j] = means[j] + spreads[j] * z;
            label += weights[j] * z;
        }
        return new Row().dense(x, 0, FEATURES).label(label);
    }

    /** The mean progressive loss on so many more rows, over that of the true model. */
    double feed(Sgd sgd, int rows) {
        double sum = 0;
        for (int i = 0; i < rows; i++) {
            double score = sgd.predictThenStep(next());
            sum += Loss.squared().value(label, score);
        }
        return sum / rows / BEST_LOSS;
    }

    static Sgd.Builder learner() {
        return Sgd.builder(FEATURES).loss(Loss.squared());
    }
}
