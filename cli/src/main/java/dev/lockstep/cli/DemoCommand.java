package dev.lockstep.cli;

import static dev.lockstep.theory.Vectors.distance;

import dev.lockstep.data.Rows;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import dev.lockstep.theory.Synthetic;
import java.util.Arrays;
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
        double[] lag = new double[RACE_FEATURES];
        double[][] x = new double[RACE_ROWS][];
        Arrays.setAll(x, i -> Arrays.copyOfRange(rows.doubleValues(), rows.offset(i), rows.offset(i + 1)));
        double ours = 0;
        double scalar = 0;
        for (int round = -RACE_ROUNDS; round < RACE_ROUNDS; round++) {
            long taken = sgd.steps();
            long start = System.nanoTime();
            sgd.train(rows);
            ours += round < 0 ? 0 : secondsSince(start);
            start = System.nanoTime();
            for (int i = 0; i < RACE_ROWS; i++) {
                scalarStep(x[i], rows.label(i), weights, lag, taken + i + 1);
            }
            scalar += round < 0 ? 0 : secondsSince(start);
        }
        double millions = RACE_ROUNDS * RACE_ROWS / 1e6;
        print("%nAveraged logistic steps on %d features, in millions a second", RACE_FEATURES);
        print("  scalar loop   %6.2f", millions / scalar);
        print("  Lockstep      %6.2f   %.1f times as fast", millions / ours, scalar / ours);
        double[] average = new double[RACE_FEATURES];
        Arrays.setAll(average, j -> weights[j] - lag[j] / (double) (sgd.steps() + 1));
        print("  The two averages differ by %.1e.", distance(sgd.model().weights(), average));
    }

    /** A plain loop at its best: four sums, an array for each row, and the same lazy average. */
    private static void scalarStep(double[] x, double y, double[] weights, double[] lag, long k) {
        double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        for (int j = 0; j < RACE_FEATURES; j += 4) {
            s0 += weights[j] * x[j];
            s1 += weights[j + 1] * x[j + 1];
            s2 += weights[j + 2] * x[j + 2];
            s3 += weights[j + 3] * x[j + 3];
        }
        double move = step(RACE_FEATURES) * y / (1 + Math.exp(y * ((s0 + s1) + (s2 + s3))));
        double lagged = move * (double) k;
        for (int j = 0; j < RACE_FEATURES; j++) {
            double value = x[j];
            weights[j] += move * value;
            lag[j] += lagged * value;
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
