package dev.lockstep.theory;

import static dev.lockstep.theory.Vectors.map;
import static dev.lockstep.theory.Vectors.norm;

import dev.lockstep.plot.Figure;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The stationary law of logistic SGD at several constant steps: its spread, and how far its mean is from the optimum. */
final class StationaryRuns {
    /** γR² of each chain. */
    private static final double[] SCALED_STEPS = {1 / 32.0, 1 / 16.0, 1 / 8.0, 1 / 4.0, 1 / 2.0};

    /** Small enough for the first order to hold, and large enough to stand clear of the noise. */
    private static final int MEASURED = 2;

    private static final int SAMPLES = 1000;

    private StationaryRuns() {}

    static Experiment run(Risk risk, long steps) {
        double squaredNorm = risk.meanSquaredNorm();
        double[] sizes = map(SCALED_STEPS, scaled -> scaled / squaredNorm);
        Bank bank = Sgd.builder(risk.features)
                .intercept(false)
                .start(LinearModel.of(risk.optimum, 0))
                .buildBank(Arrays.stream(sizes)
                        .mapToObj(size -> new Chain(StepSize.constant(size), 0))
                        .toList());
        Draws draws = new Draws(risk.rows, 0, bank);
        double[] variance = new double[sizes.length];
        for (int sample = 1; sample <= SAMPLES; sample++) {
            draws.feedUpTo((double) steps * sample / SAMPLES);
            for (int k = 0; k < sizes.length; k++) {
                variance[k] += Math.pow(Vectors.distance(Draws.iterate(bank.select(k, 1)), risk.optimum), 2) / SAMPLES;
            }
        }
        double[] spread = map(variance, Math::sqrt);
        double[] delta = risk.bias();
        double[] bias = IntStream.range(0, sizes.length)
                .mapToDouble(k -> Vectors.distance(bank.model(k).weights(), risk.optimum))
                .toArray();
        double[] measured = Vectors.minus(bank.model(MEASURED).weights(), risk.optimum);

        Figure figure = new Figure(
                        "The spread grows as √γ, and the bias as γ", "step γ", "distance from the optimum", true)
                .curve("last iterate (root mean square)", sizes, spread)
                .theory("slope ½", sizes, map(sizes, size -> spread[0] * Math.sqrt(size / sizes[0])))
                .curve("average", sizes, bias)
                .theory("predicted, γ|Δ|", sizes, map(sizes, size -> size * norm(delta)));
        return new Experiment(
                "stationary",
                List.of(
                        new Claim(
                                "stationary spread: slope in the step",
                                Claim.slope(sizes, spread, sizes.length),
                                0.45,
                                0.58),
                        new Claim(
                                "bias: size / predicted", norm(measured) / (sizes[MEASURED] * norm(delta)), 0.85, 1.15),
                        Claim.atLeast(
                                "bias: cosine with the predicted direction",
                                Vectors.dot(measured, delta) / norm(measured) / norm(delta),
                                0.97)),
                figure);
    }
}
