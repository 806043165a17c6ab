package dev.lockstep.examples;

import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.Random;

/** Logistic regression on rows whose true weights are 2, −1 and 0. */
public final class FirstModel {
    private FirstModel() {}

    static LinearModel train() {
        Sgd sgd = Sgd.builder(3).stepSize(StepSize.constant(0.02)).richardson(3).build();
        Random random = new Random(1);
        double[] x = new double[3];
        for (int row = 0; row < 1_000_000; row++) {
            Arrays.setAll(x, j -> random.nextGaussian());
            double chance = 1 / (1 + Math.exp(x[1] - 2 * x[0]));
            sgd.step(x, random.nextDouble() < chance ? 1 : -1);
        }
        LinearModel model = sgd.model(); // its weights are close to 2, -1 and 0
        return model;
    }

    /** Prints the weights. */
    public static void main(String[] arguments) {
        System.out.println(Arrays.toString(train().weights()));
    }
}
