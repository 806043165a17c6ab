package dev.lockstep.theory;

import static dev.lockstep.theory.Vectors.map;

import dev.lockstep.plot.Figure;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The excess loss of every estimate of logistic regression as the steps go by, as a mean over seeds. */
final class LogisticRuns {
    private static final int FIRST_POINT = 900;

    private final Risk risk;
    private final double step;
    private final double[] n;
    private final double[] last;
    private final double[] decayingLast;
    private final double[] decayingAverage;
    private final double[] average;
    private final double[] doubleStep;
    private final double[] richardson2;
    private final double[] richardson3;

    LogisticRuns(Risk risk, double step, long steps, int seeds) {
        this.risk = risk;
        this.step = step;
        n = Draws.doubling(FIRST_POINT, steps);
        double[][] curves = Draws.meanOverSeeds(seeds, this::run);
        last = curves[0];
        decayingLast = curves[1];
        decayingAverage = curves[2];
        average = curves[3];
        doubleStep = curves[4];
        richardson2 = curves[5];
        richardson3 = curves[6];
    }

    private double[][] run(int seed) {
        Bank bank = Sgd.builder(risk.features)
                .intercept(false)
                .buildBank(IntStream.of(1, 2, 4)
                        .mapToObj(k -> new Chain(StepSize.constant(k * step), 0))
                        .toList());
        Sgd decaying = Sgd.builder(risk.features)
                .intercept(false)
                .stepSize(StepSize.decaying(step, 0.5))
                .build();
        Draws draws = new Draws(risk.rows, seed, bank, decaying);
        double[][] curves = new double[7][n.length];
        for (int point = 0; point < n.length; point++) {
            draws.feedUpTo(n[point]);
            List<double[]> estimates = List.of(
                    Draws.iterate(bank.select(0, 1)),
                    Draws.iterate(decaying),
                    decaying.model().weights(),
                    bank.model(0).weights(),
                    bank.model(1).weights(),
                    bank.select(0, 2).model().weights(),
                    bank.select(0, 3).model().weights());
            for (int curve = 0; curve < curves.length; curve++) {
                curves[curve][point] = risk.excess(estimates.get(curve));
            }
        }
        return curves;
    }

    private double finalRatio(double[] numerator, double[] denominator) {
        return numerator[n.length - 1] / denominator[n.length - 1];
    }

    Experiment averaging() {
        // At a step γ the last iterate's excess loss settles at γ·tr(C)/4.
        double noise = risk.noise().getTrace() / 4;
        double[] predicted = map(n, steps -> noise * step / Math.sqrt(steps));
        Figure figure = new Figure("Averaging, on logistic regression", "steps n", "excess loss", true)
                .curve("last iterate, constant step", n, last)
                .curve("average, constant step", n, average)
                .curve("last iterate, step falling as 1/√k", n, decayingLast)
                .theory("predicted, once the start has faded", n, predicted)
                .curve("average, step falling as 1/√k", n, decayingAverage);
        return new Experiment(
                "averaging",
                List.of(
                        Claim.atLeast(
                                "constant step: last iterate's excess loss / average's", finalRatio(last, average), 10),
                        Claim.atLeast(
                                "average's excess loss: constant step / decaying step",
                                finalRatio(average, decayingAverage),
                                10),
                        new Claim(
                                "decaying step: last iterate's excess loss / predicted",
                                finalRatio(decayingLast, predicted),
                                0.5,
                                2)),
                figure);
    }

    Experiment stall() {
        Figure figure = new Figure("Logistic regression stalls at O(γ²)", "steps n", "excess loss of the average", true)
                .curve("step γ", n, average)
                .curve("step 2γ", n, doubleStep)
                .theory("4 times the final loss at γ", n, map(n, steps -> 4 * average[n.length - 1]));
        return new Experiment(
                "stall",
                List.of(
                        new Claim(
                                "logistic: slope of the average's excess loss in n",
                                Claim.slope(n, average, 3),
                                -0.15,
                                0.15),
                        new Claim(
                                "logistic: excess loss at twice the step / at the step",
                                finalRatio(doubleStep, average),
                                3,
                                5.5)),
                figure);
    }

    /** The gains are the least by which two and three chains must beat the plain average. */
    Experiment extrapolation(String problem, double gain2, double gain3) {
        Figure figure = new Figure("Extrapolation, on the " + problem + " problem", "steps n", "excess loss", true)
                .curve("plain average", n, average)
                .curve("richardson 2", n, richardson2)
                .curve("richardson 3", n, richardson3)
                .curve("average, step falling as 1/√k", n, decayingAverage);
        return new Experiment(
                "richardson-" + problem.toLowerCase(Locale.ROOT),
                List.of(
                        Claim.atLeast(
                                problem + ": plain average's excess loss / richardson 2's",
                                finalRatio(average, richardson2),
                                gain2),
                        Claim.atLeast(
                                problem + ": plain average's excess loss / richardson 3's",
                                finalRatio(average, richardson3),
                                gain3)),
                figure);
    }
}
