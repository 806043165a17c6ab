package dev.lockstep.theory;

import static dev.lockstep.theory.Vectors.map;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Interval;
import dev.lockstep.fit.Trainer;
import dev.lockstep.plot.Figure;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.List;
import java.util.stream.IntStream;

/** How often 95% intervals hold the planted weights, over many generated sets. */
final class CoverageRuns {
    private static final int FEATURES = 5;
    private static final double[] TRUTH = Synthetic.planted(FEATURES);

    private CoverageRuns() {}

    static Experiment run(int sets) {
        double[] n = Draws.doubling(128, 1024);
        double[][] shares = new double[3][n.length];
        for (int i = 0; i < n.length; i++) {
            for (int set = 0; set < sets; set++) {
                // Nearby seeds would start the generator alike.
                long seed = (set + 1L + (long) i * sets) * 0x9E3779B97F4A7C15L;
                Fit squares = fit(Loss.squared(), Synthetic.unevenNoise((int) n[i], FEATURES, seed));
                Rows classes = Synthetic.logistic((int) n[i], FEATURES, seed);
                Fit logistic = fit(Loss.logistic(), classes);
                shares[0][i] += covered(squares, squares.model()) / sets;
                shares[1][i] += covered(logistic, logistic.model()) / sets;
                shares[2][i] += covered(logistic, plainAverage(classes)) / sets;
            }
        }
        Figure figure = new Figure("95% intervals cover the truth", "rows n", "share of weights covered", false)
                .curve("least squares, uneven noise", n, shares[0])
                .curve("logistic", n, shares[1])
                .theory("95%", n, map(n, rows -> 0.95))
                .curve("logistic, centred on a plain average", n, shares[2]);
        int last = n.length - 1;
        return new Experiment(
                "coverage",
                List.of(
                        new Claim("intervals: coverage, least squares with uneven noise", shares[0][last], 0.93, 0.97),
                        new Claim("intervals: coverage, logistic", shares[1][last], 0.93, 0.97)),
                figure);
    }

    private static Fit fit(Loss loss, Rows rows) {
        return Trainer.of(loss)
                .step(0.25 / (FEATURES + 1))
                .passes(1)
                .intervals(true)
                .train(rows);
    }

    /** One pass at the step 2/R², whose bias no interval allows for. */
    private static LinearModel plainAverage(Rows rows) {
        Sgd sgd = Sgd.builder(FEATURES)
                .stepSize(StepSize.constant(2.0 / (FEATURES + 1)))
                .build();
        sgd.train(rows);
        return sgd.model();
    }

    /** The share of the weights that the fit's intervals cover, once they are moved to a model. */
    private static double covered(Fit fit, LinearModel centre) {
        return (double) IntStream.range(0, FEATURES)
                        .filter(j -> fit.interval(j)
                                .map(own -> Interval.around(centre.weight(j), own.standardError()))
                                .filter(moved -> moved.lower() <= TRUTH[j] && TRUTH[j] <= moved.upper())
                                .isPresent())
                        .count()
                / FEATURES;
    }
}
