package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.condition.Curvature;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Norms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A stream's choice of step. Its length is unknown and it may not come again, so steps that double all run, as one bank. */
final class Ladder {
    /** Up to this many features, a long ladder costs little beside the parsing. */
    private static final int FEW_FEATURES = 4096, SHORT = 8, LONG = 16;

    private Ladder() {}

    /** Least squares diverges past γ‖x‖² = 1 or so; a bounded gradient may go further. */
    static Rule bank(Options options, Block rows, Model start) {
        Norms norms = new Norms(rows, options.intercept);
        boolean cheap = rows.features <= FEW_FEATURES;
        double top = options.loss.isClassification()
                ? (cheap ? 32 : 8) / norms.mean
                : 1 / (new Curvature(rows, start, options.loss).mean * (cheap ? norms.mean : norms.largest));
        double largest = Math.min(top, 0.5 / options.l2);
        IntStream rungs = IntStream.range(1 - (cheap ? LONG : SHORT), 1);
        return new PlainRule(
                options.loss,
                rungs.mapToObj(k -> new Pace(Math.scalb(largest, k), options.l2))
                        .toList(),
                true);
    }

    /** The simplest come first. A score is linear in the weights, so the extrapolations need no sweep of their own. */
    static List<Fit.Trial> trials(Options options, Engine bank, Block rows) {
        List<Pace> paces = bank.settings.rule().paces();
        int fewest = options.richardson.orElse(1), most = options.richardson.orElse(Richardson.MOST);
        double[] scores = new double[paces.size()], weight = {0};
        double[][] losses = new double[most + 1][scores.length];
        rows.forEach(row -> {
            Estimates.predictEach(bank, row, scores);
            weight[0] += row.weight;
            for (int chains = fewest; chains <= most; chains++) {
                for (int k = 0; k + chains <= scores.length; k++) {
                    double score = Richardson.combine(scores, k, chains);
                    losses[chains][k] += Double.isFinite(score)
                            ? row.weight * options.loss.value(row.label, score)
                            : Double.POSITIVE_INFINITY;
                }
            }
        });
        List<Fit.Trial> trials = new ArrayList<>();
        for (int chains = fewest; chains <= most; chains++) {
            for (int k = 0; k + chains <= scores.length; k++) {
                trials.add(new Fit.Trial(paces.get(k).step(), chains, losses[chains][k] / weight[0]));
            }
        }
        return trials;
    }

    /** Returns the engine of the best trial. */
    static Engine best(Engine bank, List<Fit.Trial> trials) {
        List<Pace> paces = bank.settings.rule().paces();
        Fit.Trial best = trials.stream()
                .filter(trial -> Double.isFinite(trial.loss()))
                .min(Comparator.comparingDouble(Fit.Trial::loss))
                .orElseThrow(() -> new IllegalArgumentException("every step from "
                        + paces.get(0).step() + " up diverged; set a smaller step, or scale the features"));
        return Copies.select(
                bank, paces.indexOf(new Pace(best.step(), paces.get(0).l2())), best.richardson());
    }
}
