package dev.lockstep.examples;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Progress;
import dev.lockstep.sgd.Sgd;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Quotes delivery times. It starts from a fit of past orders, and learns each new one when it has been delivered. */
public final class Forecast {
    private final Sgd sgd;
    private final Map<Long, double[]> waiting = new HashMap<>();

    Forecast(Rows history) {
        Fit fit = Trainer.of(Loss.squared()).train(history);
        sgd = fit.optimizer();
    }

    double quote(long order, double[] x) {
        waiting.put(order, x.clone());
        return sgd.predict(x);
    }

    void deliver(long order, double minutes) {
        double[] x = waiting.remove(order);
        if (x != null) {
            sgd.step(x, minutes);
        }
    }

    /** Whether the features have stopped telling anything. */
    boolean isFailing() {
        Progress progress = sgd.progress();
        return progress.loss() > 0.98 * progress.constantLoss();
    }

    /** Orders that took three minutes a kilometre. */
    static Rows history() {
        Random random = new Random(1);
        double[] kilometres = random.doubles(5000, 1, 20).toArray();
        return Rows.dense(
                kilometres,
                1,
                Arrays.stream(kilometres)
                        .map(km -> 3 * km + random.nextGaussian())
                        .toArray());
    }

    /** Prints the quote for ten kilometres. */
    public static void main(String[] arguments) {
        System.out.println(new Forecast(history()).quote(0, new double[] {10}));
    }
}
