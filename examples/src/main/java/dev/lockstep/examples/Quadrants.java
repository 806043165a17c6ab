package dev.lockstep.examples;

import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.SoftmaxModel;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.Random;

/** Learns four classes online. */
public final class Quadrants {
    private Quadrants() {}

    /** Prints each class's probability for one point. */
    public static void main(String[] arguments) {
        System.out.println(Arrays.toString(train()));
    }

    static double[] train() {
        Softmax softmax = Sgd.builder(2).stepSize(StepSize.constant(0.05)).buildSoftmax(4);
        Random random = new Random(1);
        double[] x = new double[2];
        for (int row = 0; row < 100_000; row++) {
            Arrays.setAll(x, j -> random.nextGaussian());
            softmax.step(x, (x[0] > 0 ? 1 : 0) + (x[1] > 0 ? 2 : 0));
        }
        SoftmaxModel model = softmax.model();
        double[] chances = new double[4];
        model.probabilitiesInto(new Row().dense(new double[] {1, -1}, 0, 2), chances); // class 1 has nearly all
        return chances;
    }
}
