package dev.lockstep.cli;

import static dev.lockstep.cli.Vectors.distance;

import dev.lockstep.data.Rows;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "Train on generated rows, beside a scalar loop.")
final class DemoCommand extends Subcommand {
    private static final int RACE_FEATURES = 256;
    private static final int RACE_ROWS = 2048;
    private static final int RACE_ROUNDS = 100;
    private static final int FEATURES = 12;
    private static final int ROWS = 1_000_000;

    @Override
    public Integer call() {
        print("Back end: %s", Backend.current());
        race();
        estimate();
        return 0;
    }

    private static Sgd.Builder optimizer(int features) {
        return Sgd.builder(features).stepSize(StepSize.constant(step(features))).intercept(false);
    }

    /** The theory's 1/(2R²), as R² is the number of standard normal features. */
    private static double step(int features) {
        return 0.5 / features;
    }

    /** The two take turns, so that a busy machine slows both, and the first rounds only warm the JIT. */
    private void race() {
        Rows rows = Synthetic.logistic(RACE_ROWS, RACE_FEATURES, 1);
        Sgd sgd = optimizer(RACE_FEATURES).build();
        sgd.warmUp();
        double[] weights = new double[RACE_FEATURES];
        double[] average = new double[RACE_FEATURES];
        double ours = 0;
        double scalar = 0;
        for (int round = -RACE_ROUNDS; round < RACE_ROUNDS; round++) {
            long taken = sgd.steps();
            long start = System.nanoTime();
            sgd.train(rows);
            ours += round < 0 ? 0 : secondsSince(start);
            start = System.nanoTime();
            for (int i = 0; i < RACE_ROWS; i++) {
                scalarStep(rows.doubleValues(), rows.offset(i), rows.label(i), weights, average, taken + i + 1);
            }
            scalar += round < 0 ? 0 : secondsSince(start);
        }
        double millions = RACE_ROUNDS * RACE_ROWS / 1e6;
        print("%nAveraged logistic steps on %d features, in millions a second", RACE_FEATURES);
        print("  scalar loop   %6.2f", millions / scalar);
        print("  Lockstep      %6.2f   %.1f times as fast", millions / ours, scalar / ours);
        print("  The two averages differ by %.1e.", distance(sgd.model().weights(), average));
    }

    private static void scalarStep(double[] x, int at, double y, double[] weights, double[] average, long k) {
        double score = 0;
        for (int j = 0; j < weights.length; j++) {
            score += weights[j] * x[at + j];
        }
        double move = step(weights.length) * y / (1 + Math.exp(y * score));
        double share = 1.0 / (double) (k + 1);
        for (int j = 0; j < weights.length; j++) {
            weights[j] += move * x[at + j];
            average[j] += share * (weights[j] - average[j]);
        }
    }

    private void estimate() {
        Rows rows = Synthetic.logistic(ROWS, FEATURES, 2);
        Sgd sgd = optimizer(FEATURES).build();
        sgd.train(rows);
        double[] last = new double[FEATURES];
        sgd.copyIterateInto(last);
        double[] truth = Synthetic.planted(FEATURES);
        print("%nDistance from the true weights after %,d rows of %d features", ROWS, FEATURES);
        print("  last iterate  %.4f", distance(last, truth));
        print("  averaged      %.4f", distance(sgd.model().weights(), truth));
        Sgd extrapolated = optimizer(FEATURES).richardson(3).build();
        extrapolated.train(rows);
        print("  extrapolated  %.4f", distance(extrapolated.model().weights(), truth));
    }
}
