package dev.lockstep.examples;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Random;

/** Least squares in float, on buffers that the caller owns and refills. */
public final class FloatTrainer {
    static final int FEATURES = 100;
    private static final int BATCH = 256;
    private static final int BATCHES = 400;

    private FloatTrainer() {}

    static double[] train() {
        Random source = new Random(1);
        float[] values = new float[BATCH * FEATURES];
        double[] labels = new double[BATCH];
        Rows rows = Rows.dense(values, FEATURES, labels); // wraps; copies nothing
        Sgd sgd = Sgd.builder(FEATURES)
                .loss(Loss.squared())
                .precision(Precision.FLOAT)
                .stepSize(StepSize.constant(0.25 / FEATURES))
                .build();
        for (int batch = 0; batch < BATCHES; batch++) {
            int filled = refill(source, values, labels);
            sgd.train(rows, 0, filled);
        }
        double[] weights = new double[FEATURES];
        sgd.copyEstimateInto(weights);
        return weights;
    }

    /** Returns the root of the mean squared error of a model on rows that have an array each. */
    static double error(LinearModel model, float[][] values, double[] labels) {
        Rows rows = Rows.dense(values, labels);
        double[] scores = new double[rows.size()];
        model.predictInto(rows, scores); // the labels are not read
        double sum = 0;
        for (int i = 0; i < scores.length; i++) {
            sum += (scores[i] - labels[i]) * (scores[i] - labels[i]);
        }
        return Math.sqrt(sum / scores.length);
    }

    /** Stands for a decoder. Fills some of the rows, labels each with its first value and noise, and returns their number. */
    private static int refill(Random source, float[] values, double[] labels) {
        int rows = BATCH - source.nextInt(10);
        for (int row = 0; row < rows; row++) {
            for (int j = 0; j < FEATURES; j++) {
                values[row * FEATURES + j] = (float) source.nextGaussian();
            }
            labels[row] = values[row * FEATURES] + 0.1 * source.nextGaussian();
        }
        return rows;
    }

    /** Prints the first weight, which should be close to 1. */
    public static void main(String[] arguments) {
        System.out.println(train()[0]);
    }
}
