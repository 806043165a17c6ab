package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;

/** Steps that double, run as one bank, and the held-out loss of each one's average and extrapolations. */
final class Ladder {
    private final Options options;
    private final double[] steps;
    private final double[] scores;

    /** The weighted sum of losses, by the number of chains less one, and the first of them. */
    private final double[][] losses;

    private double weight;

    Ladder(Options options, double[] steps) {
        this.options = options;
        this.steps = steps;
        scores = new double[steps.length];
        losses = new double[Richardson.MOST][steps.length];
    }

    Rule bank() {
        Stream<Pace> paces = Arrays.stream(steps).mapToObj(step -> new Pace(step, options.l2));
        return new PlainRule(options.loss, paces.toList(), true);
    }

    /** Adds the losses on these rows. A score is linear in the weights, so the extrapolations need no sweep of their own. */
    Ladder judge(Engine bank, List<Block> blocks, boolean byObjective) {
        for (Block block : blocks) {
            block.forEach(row -> {
                Estimates.predictEach(bank, row, scores);
                weight += byObjective ? 1 : row.weight;
                add(score -> row.weight * options.loss.value(row.label, score));
            });
        }
        for (int j = 0; j < bank.features && byObjective; j++) {
            for (int k = 0; k < steps.length; k++) {
                scores[k] = Estimates.weight(bank, k, j);
            }
            add(theta -> weight * options.l2 / 2 * theta * theta);
        }
        return this;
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

    void forgetLosses() {
        weight = 0;
        Arrays.stream(losses).forEach(sums -> Arrays.fill(sums, 0));
    }

    /** The candidates that the options allow, the simplest first. */
    private List<Fit.Trial> trials() {
        List<Fit.Trial> trials = new ArrayList<>();
        int most = options.richardson.orElse(Richardson.MOST);
        for (int chains = options.richardson.orElse(1); chains <= most; chains++) {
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
