package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.Richardson;
import dev.lockstep.prepare.Entries;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.StepSize;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Steps that double, run as one bank, and the held-out loss of each one's average and extrapolations. */
final class Ladder {
    /** The top step of a short ladder, times R². Least squares diverges past it; a bounded gradient may go further. */
    private static final double REGRESSION_TOP = 1;

    private static final double CLASSIFICATION_TOP = 8;
    private static final int SHORT = 8;

    /** A long ladder reaches further down, where a small step stands in for a penalty, and this much further up. */
    private static final int LONG = 16;

    private static final double LONG_REACH = 4;

    private final Options options;
    private final double[] steps;
    private final double[] scores;
    private final Row view = new Row();

    /** The weighted sum of losses, by the number of chains less one, and the first of them. */
    private final double[][] losses;

    private double weight;

    /**
     * @param curvature R², or what else bounds the rows' w‖x‖²
     * @param cheap whether the problem is so small that twice the chains do not matter
     */
    Ladder(Options options, Rows rows, double curvature, boolean cheap) {
        this.options = options;
        double clipping = options.loss.isClassification() ? 1 : clipping(options.loss, rows);
        int rungs = cheap || clipping > 2 ? LONG : SHORT;
        double top = options.loss.isClassification()
                ? CLASSIFICATION_TOP * (cheap ? LONG_REACH : 1)
                : REGRESSION_TOP * clipping;
        double largest = Math.min(top / curvature, 0.5 / options.l2);
        steps = IntStream.range(0, rungs)
                .mapToDouble(k -> Math.scalb(largest, k + 1 - rungs))
                .toArray();
        scores = new double[rungs];
        losses = new double[Richardson.MOST][rungs];
    }

    /** How much smaller the first gradients are than those of least squares. Huber's on large labels need larger steps. */
    private static double clipping(Loss loss, Rows rows) {
        double residuals = 0;
        double slopes = 0;
        for (int row = 0; row < rows.size(); row++) {
            residuals += Math.abs(rows.label(row));
            slopes += Math.abs(loss.derivative(rows.label(row), 0));
        }
        return slopes > 0 && Double.isFinite(residuals / slopes) ? Math.max(1, residuals / slopes) : 1;
    }

    Bank bank(int features, Average average) {
        return options.builder(features, average)
                .buildBank(Arrays.stream(steps)
                        .mapToObj(step -> new Chain(StepSize.decaying(step, options.decay), options.l2))
                        .toList());
    }

    /** Adds one held-out row. A score is linear in the weights, so the extrapolations need no sweep of their own. */
    void score(Bank bank, Entries entries, double label, double rowWeight) {
        bank.predictInto(view.sparse(entries.columns, entries.values, 0, entries.count), scores);
        weight += rowWeight;
        add(score -> rowWeight * options.loss.value(label, score));
    }

    /** Turns the sums of losses over all so many training rows into the objective. */
    void addPenalties(Bank bank, int rows) {
        weight = rows;
        double[][] estimates = IntStream.range(0, steps.length)
                .mapToObj(k -> bank.hasDiverged(k) ? null : bank.model(k).weights())
                .toArray(double[][]::new);
        for (int j = 0; j < bank.features(); j++) {
            for (int k = 0; k < steps.length; k++) {
                scores[k] = estimates[k] == null ? Double.NaN : estimates[k][j];
            }
            add(theta -> weight * options.l2 / 2 * theta * theta);
        }
    }

    /** Adds, for each candidate, a function of its combination of {@link #scores}. */
    private void add(DoubleUnaryOperator term) {
        for (int chains = 1; chains <= Richardson.MOST; chains++) {
            for (int k = 0; k + chains <= steps.length; k++) {
                double combined = Richardson.combine(scores, k, chains);
                losses[chains - 1][k] +=
                        Double.isFinite(combined) ? term.applyAsDouble(combined) : Double.POSITIVE_INFINITY;
            }
        }
    }

    void forgetScores() {
        weight = 0;
        Arrays.stream(losses).forEach(sums -> Arrays.fill(sums, 0));
    }

    /** The candidates that the options allow, the simplest first. */
    List<Fit.Trial> trials() {
        List<Fit.Trial> trials = new ArrayList<>();
        for (int chains = options.richardson.orElse(1);
                chains <= options.richardson.orElse(Richardson.MOST);
                chains++) {
            for (int k = 0; k + chains <= steps.length; k++) {
                trials.add(new Fit.Trial(steps[k], chains, losses[chains - 1][k] / weight));
            }
        }
        return trials;
    }

    Fit.Trial best() {
        return trials().stream()
                .filter(trial -> Double.isFinite(trial.loss()))
                .min(Comparator.comparingDouble(Fit.Trial::loss))
                .orElseThrow(() -> new IllegalArgumentException(
                        "every step from " + steps[0] + " up diverged; set a smaller step, or scale the features"));
    }

    int rung(Fit.Trial trial) {
        return Arrays.binarySearch(steps, trial.step());
    }

    /** Settles the options on the best candidate, and notes the trials. */
    Fit.Trial choose(Findings findings) {
        Fit.Trial best = best();
        findings.trials.addAll(trials());
        if (rung(best) == 0) {
            findings.warnings.add(
                    "the chosen step is the smallest of the ladder; a smaller one, or an L2 penalty, may do better");
        } else if (rung(best) + best.richardson() == steps.length) {
            findings.warnings.add(
                    "the chosen step reaches the largest of the ladder; a larger one, or more passes, may do better");
        }
        options.step = OptionalDouble.of(best.step());
        options.richardson = OptionalInt.of(best.richardson());
        return best;
    }
}
