package dev.lockstep.examples;

import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Random;

/** Learns a sine online, with a kernel and acceleration. */
public final class Wave {
    private Wave() {}

    /** Prints the prediction at 1. */
    public static void main(String[] arguments) {
        System.out.println(train());
    }

    static double train() {
        RbfMap map = RbfMap.of(1, 256, 0.5, 0); // inputs, features, bandwidth, seed
        Sgd sgd = Sgd.builder(map.features())
                .loss(Loss.squared())
                .stepSize(StepSize.constant(1.0 / 6))
                .accelerated(true)
                .build();
        Random random = new Random(1);
        double[] x = new double[1], mapped = new double[map.features()];
        for (int row = 0; row < 20_000; row++) {
            x[0] = random.nextDouble(-2, 2);
            sgd.step(map.mapInto(x, mapped), Math.sin(3 * x[0]));
        }
        return sgd.predict(map.mapInto(new double[] {1}, mapped)); // close to sin 3
    }
}
