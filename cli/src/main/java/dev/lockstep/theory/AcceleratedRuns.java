package dev.lockstep.theory;

import dev.lockstep.plot.Figure;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Least squares on normal rows whose i-th variance is i⁻⁴, with true weights of 1 and fresh rows throughout. */
final class AcceleratedRuns {
    private static final int FEATURES = 50, STEPS = 100_000;
    private static final double NOISE = 1;
    private static final double[] DEVIATIONS =
            IntStream.rangeClosed(1, FEATURES).mapToDouble(i -> 1.0 / (i * i)).toArray();
    private static final double SQUARED_NORM = Vectors.dot(DEVIATIONS, DEVIATIONS);

    private AcceleratedRuns() {}

    static Experiment run(int seeds) {
        double[] n = Draws.doubling(100, STEPS);
        double[][] clean = Draws.meanOverSeeds(seeds, seed -> excesses(n, 0, seed));
        double[][] noisy = Draws.meanOverSeeds(seeds, seed -> excesses(n, NOISE, seed));
        double[] plain = bestPlain(clean);
        Figure figure = new Figure("Acceleration on ill-conditioned rows", "steps n", "excess loss", true)
                .curve("the best plain step", n, plain)
                .curve("accelerated", n, clean[0])
                .curve("the best plain step, noise 1", n, bestPlain(noisy))
                .curve("accelerated, noise 1", n, noisy[0]);
        int last = n.length - 1;
        return new Experiment(
                "acceleration",
                List.of(Claim.atLeast(
                        "no noise: the best plain step's excess loss / acceleration's",
                        plain[last] / clean[0][last],
                        100)),
                figure);
    }

    /** At each point, of all the curves but the first. */
    private static double[] bestPlain(double[][] curves) {
        return IntStream.range(0, curves[0].length)
                .mapToDouble(i -> Arrays.stream(curves)
                        .skip(1)
                        .mapToDouble(curve -> curve[i])
                        .min()
                        .orElseThrow())
                .toArray();
    }

    /** The accelerated curve at the theory's steps, and then that of each plain step with each average. */
    private static double[][] excesses(double[] n, double noise, int seed) {
        Sgd accelerated = builder()
                .accelerated(true)
                .stepSize(StepSize.constant(1 / (3 * SQUARED_NORM)))
                .build();
        List<Chain> chains = DoubleStream.iterate(2 / SQUARED_NORM, step -> step / 2)
                .limit(8)
                .mapToObj(step -> new Chain(StepSize.constant(step), 0))
                .toList();
        List<Bank> banks = Stream.of(Average.uniform(), Average.linear())
                .map(average -> builder().average(average).buildBank(chains))
                .toList();
        double[][] curves = new double[1 + banks.size() * chains.size()][n.length];
        Random random = new Random(seed);
        double[] x = new double[FEATURES];
        Row row = new Row().dense(x, 0, FEATURES);
        for (int i = 0, steps = 0; i < n.length; i++) {
            for (; steps < n[i]; steps++) {
                Arrays.setAll(x, j -> DEVIATIONS[j] * random.nextGaussian());
                accelerated.step(row.label(Arrays.stream(x).sum() + noise * random.nextGaussian()));
                banks.forEach(bank -> bank.step(row));
            }
            curves[0][i] = excess(accelerated.model());
            for (int k = 0; k + 1 < curves.length; k++) {
                Bank bank = banks.get(k / chains.size());
                int chain = k % chains.size();
                curves[k + 1][i] = bank.hasDiverged(chain) ? Double.POSITIVE_INFINITY : excess(bank.model(chain));
            }
        }
        return curves;
    }

    private static Sgd.Builder builder() {
        return Sgd.builder(FEATURES).loss(Loss.squared()).intercept(false);
    }

    private static double excess(LinearModel model) {
        return IntStream.range(0, FEATURES)
                        .mapToDouble(j -> Math.pow(DEVIATIONS[j] * (model.weight(j) - 1), 2))
                        .sum()
                / 2;
    }
}
