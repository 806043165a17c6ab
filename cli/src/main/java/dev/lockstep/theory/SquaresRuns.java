package dev.lockstep.theory;

import static dev.lockstep.theory.Vectors.dot;
import static dev.lockstep.theory.Vectors.map;
import static dev.lockstep.theory.Vectors.minus;

import dev.lockstep.data.Rows;
import dev.lockstep.plot.Figure;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.hipparchus.linear.EigenDecompositionSymmetric;
import org.hipparchus.linear.RealMatrix;

/** Least squares at the theory's step, on rows that all have one norm, so that its bounds apply as stated. */
final class SquaresRuns {
    private final Risk risk;
    private final RealMatrix hessian;
    private final double squaredNorm;
    private final double step;
    private final int seeds;

    SquaresRuns(Risk risk, int seeds) {
        this.risk = risk;
        this.seeds = seeds;
        hessian = risk.hessian();
        squaredNorm = risk.meanSquaredNorm();
        step = 1 / (4 * squaredNorm);
    }

    private Sgd startingAt(double[] start) {
        return Sgd.builder(risk.features)
                .loss(Loss.squared())
                .intercept(false)
                .stepSize(StepSize.constant(step))
                .start(LinearModel.of(start, 0))
                .build();
    }

    private double[] excess(Rows pool, double[] start, double[] n) {
        return Draws.meanOverSeeds(seeds, seed -> {
            Sgd sgd = startingAt(start);
            Draws draws = new Draws(pool, seed, sgd);
            return new double[][] {
                map(n, steps -> {
                    draws.feedUpTo(steps);
                    double[] error = minus(sgd.model().weights(), risk.optimum);
                    return dot(error, hessian.operate(error)) / 2;
                })
            };
        })[0];
    }

    /** Labels without noise leave only the start's part of the error, and a start at the optimum only the noise's. */
    Experiment rate() {
        double[] n = Draws.doubling(100, 1 << 17);
        double[] zero = new double[risk.features];
        double[] fitted = risk.scores(risk.optimum);
        double[] whole = excess(risk.rows, zero, n);
        double[] start = excess(risk.rows.withLabels(fitted), zero, n);
        double[] noise = excess(risk.rows, risk.optimum, n);

        double tau = IntStream.range(0, fitted.length)
                .mapToDouble(i -> Math.abs(fitted[i] - risk.rows.label(i)))
                .max()
                .orElseThrow();
        RealMatrix inverse = Risk.inverse(hessian);
        double startSize = dot(risk.optimum, inverse.operate(risk.optimum)) / 2;
        double noiseSize = inverse.multiply(risk.noise()).getTrace() / 2;
        double[] bound =
                map(n, steps -> (4 * tau * tau * risk.features + dot(risk.optimum, risk.optimum) / step) / steps);
        double[] startTheory = map(n, steps -> startSize / Math.pow(step * steps, 2));
        double[] noiseTheory = map(n, steps -> noiseSize / steps);
        int end = n.length - 1;
        Figure figure = new Figure("Least squares goes on as 1/n", "steps n", "excess loss of the average", true)
                .curve("whole error", n, whole)
                .theory("its bound", n, bound)
                .curve("from the start", n, start)
                .theory("predicted, as 1/(γn)²", n, startTheory)
                .curve("from the noise", n, noise)
                .theory("predicted, as 1/n", n, noiseTheory);
        // The predictions are of first order in γ; the next order adds about γR²/2, an eighth.
        return new Experiment(
                "least-squares",
                List.of(
                        new Claim(
                                "least squares: slope of the excess loss in n", Claim.slope(n, whole, 4), -1.25, -0.8),
                        Claim.atMost("least squares: largest excess loss / its bound", largestRatio(whole, bound), 1),
                        new Claim(
                                "least squares: the start's part / predicted",
                                start[end] / startTheory[end],
                                0.85,
                                1.4),
                        new Claim(
                                "least squares: the noise's part / predicted",
                                noise[end] / noiseTheory[end],
                                0.85,
                                1.4)),
                figure);
    }

    Experiment contraction() {
        double[] n = Draws.doubling(8, 512);
        double[] distance = Draws.meanOverSeeds(seeds, seed -> {
            Sgd one = startingAt(new double[risk.features]);
            Sgd other = startingAt(risk.optimum);
            Draws draws = new Draws(risk.rows, seed, one, other);
            return new double[][] {
                map(n, steps -> {
                    draws.feedUpTo(steps);
                    return Math.pow(Vectors.distance(Draws.iterate(one), Draws.iterate(other)), 2);
                })
            };
        })[0];
        double mu = Arrays.stream(new EigenDecompositionSymmetric(hessian).getEigenvalues())
                .min()
                .orElseThrow();
        double rate = 1 - 2 * mu * step * (1 - step * squaredNorm);
        double[] bound = map(n, steps -> Math.pow(rate, steps) * dot(risk.optimum, risk.optimum));
        Figure figure = new Figure(
                        "Two chains on the same rows come together", "steps n", "mean squared distance", true)
                .curve("measured", n, distance)
                .theory("bound", n, bound);
        return new Experiment(
                "contraction",
                List.of(Claim.atMost(
                        "coupled chains: largest squared distance / its bound", largestRatio(distance, bound), 1)),
                figure);
    }

    private static double largestRatio(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] / b[i]).max().orElseThrow();
    }
}
