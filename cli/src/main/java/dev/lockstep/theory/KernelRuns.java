package dev.lockstep.theory;

import dev.lockstep.plot.Figure;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Least mean squares on a smooth curve over [−1, 1], with a kernel and without. */
final class KernelRuns {
    private static final int FEATURES = 128, GRID = 200;
    private static final double BANDWIDTH = 0.2, NOISE = 0.5;

    private KernelRuns() {}

    private static double curve(double x) {
        return x + Math.sin(6 * x);
    }

    static Experiment run(int seeds) {
        double[] n = Draws.doubling(64, 1 << 17);
        double[][] excess = Draws.meanOverSeeds(seeds, seed -> excesses(n, seed));
        Figure figure = new Figure(
                        "A kernel goes on where the line stalls", "rows n", "excess loss of the average", true)
                .curve("linear", n, excess[0])
                .curve("kernel", n, excess[1]);
        return new Experiment(
                "kernel",
                List.of(
                        new Claim(
                                "smooth curve: slope of the linear excess loss in n",
                                Claim.slope(n, excess[0], 6),
                                -0.05,
                                0.05),
                        Claim.atMost(
                                "smooth curve: slope of the kernel's excess loss in n",
                                Claim.slope(n, excess[1], 6),
                                -0.7)),
                figure);
    }

    private static double[][] excesses(double[] n, int seed) {
        RbfMap map = RbfMap.of(1, FEATURES, BANDWIDTH, seed);
        Sgd line = optimizer(1), kernel = optimizer(FEATURES);
        Random random = new Random(seed);
        double[] mapped = new double[FEATURES];
        double[][] excess = new double[2][n.length];
        for (int i = 0, rows = 0; i < n.length; i++) {
            for (; rows < n[i]; rows++) {
                double[] x = {2 * random.nextDouble() - 1};
                double label = curve(x[0]) + NOISE * random.nextGaussian();
                line.step(x, label);
                kernel.step(map.mapInto(x, mapped), label);
            }
            excess[0][i] = excess(x -> line.predict(new double[] {x}));
            excess[1][i] = excess(x -> kernel.predict(map.mapInto(new double[] {x}, mapped)));
        }
        return excess;
    }

    /** At the theory's step for R² = 2. */
    private static Sgd optimizer(int features) {
        return Sgd.builder(features)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(0.125))
                .build();
    }

    private static double excess(DoubleUnaryOperator model) {
        return IntStream.range(0, GRID)
                        .mapToDouble(i -> (2 * i + 1.0) / GRID - 1)
                        .map(x -> Math.pow(model.applyAsDouble(x) - curve(x), 2))
                        .sum()
                / (2 * GRID);
    }
}
