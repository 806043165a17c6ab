package dev.lockstep.examples;

import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.Random;

/** Keeps a small regression for each of many instruments, all in one array. */
public final class ModelPerKey {
    static final int FEATURES = 8, INSTRUMENTS = 2000;

    private ModelPerKey() {}

    /** Prints the first instrument's weights. */
    public static void main(String[] arguments) {
        System.out.println(Arrays.toString(train(0)));
    }

    /** Returns an instrument's weights. Its true ones are 1 for the feature that its number picks, and otherwise 0. */
    static double[] train(int wanted) {
        StepKernel kernel = StepKernel.builder(FEATURES)
                .loss(Loss.squared())
                .stepSize(0.05)
                .average(Average.linear())
                .buildDense();
        int size = kernel.stateSize();
        double[] state = new double[INSTRUMENTS * size];
        for (int instrument = 0; instrument < INSTRUMENTS; instrument++) {
            kernel.reset(state, instrument * size);
        }
        kernel.warmUp();

        Random random = new Random(1);
        double[] x = new double[FEATURES];
        for (int tick = 0; tick < 1_000_000; tick++) {
            int instrument = random.nextInt(INSTRUMENTS);
            double move = observe(instrument, x, random);
            kernel.step(state, instrument * size, x, 0, move);
        }

        double[] weights = new double[FEATURES];
        kernel.estimateInto(state, wanted * size, weights);
        return weights;
    }

    /** Fills in an instrument's features, and returns the move that follows. */
    private static double observe(int instrument, double[] x, Random random) {
        for (int j = 0; j < x.length; j++) {
            x[j] = random.nextGaussian();
        }
        return x[instrument % FEATURES] + 0.1 * random.nextGaussian();
    }
}
