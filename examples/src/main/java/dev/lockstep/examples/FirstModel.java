package dev.lockstep.examples;

import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import java.util.Arrays;
import java.util.Random;

/** A regression on raw columns, with no step size. */
public final class FirstModel {
    private FirstModel() {}

    static LinearModel train() {
        Sgd sgd = Sgd.builder(2).loss(Loss.squared()).build();
        Random random = new Random(1);
        for (int row = 0; row < 100_000; row++) {
            double area = random.nextDouble(300, 3000), rooms = random.nextInt(1, 7);
            double rent = 0.8 * area + 150 * rooms + 50 * random.nextGaussian();
            sgd.step(new double[] {area, rooms}, rent);
        }
        LinearModel model = sgd.model(); // its weights are close to 0.8 and 150
        return model;
    }

    /** Prints the weights. */
    public static void main(String[] arguments) {
        System.out.println(Arrays.toString(train().weights()));
    }
}
