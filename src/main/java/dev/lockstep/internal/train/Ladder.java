package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.condition.Curvature;
import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Steps that double, run as one bank: the choice of a stream, which may not come again, of dual averaging, and of a kernel, whose rows are dear. */
final class Ladder {
    /** Up to this many features, a long ladder costs little beside the parsing. */
    private static final int FEW_FEATURES = 4096, SHORTEST = 4, SHORT = 8, LONG = 16;

    private Ladder() {}

    /** Least squares diverges past γ‖x‖² = 1 or so; a bounded gradient may go further. */
    static Rule bank(Options options, Block rows, Models start, int doublings) {
        Norms norms = new Norms(rows, options.intercept);
        long weights = (long) rows.features * start.count();
        boolean cheap = weights <= FEW_FEATURES && !options.kernel;
        double top = options.loss.isClassification()
                ? (cheap ? 32 : 8) / norms.mean
                : 1 / (new Curvature(rows, start, options.loss).mean * (cheap ? norms.mean : norms.largest));
        double largest = options.dual() == null
                ? Math.min(top, 0.5 / options.l2)
                : options.adapts() ? adaptiveTop(options, rows, start, cheap) : top;
        boolean dear = options.isSoftmax() && (weights > Policy.MANY_WEIGHTS || options.kernel);
        int count = cheap ? LONG : dear ? SHORTEST : SHORT;
        if (options.accelerated) {
            return accelerated(
                    Math.scalb(largest, doublings - 1),
                    count,
                    AcceleratedRule.usualMomentum(rows.features, options.intercept));
        }
        IntStream rungs = IntStream.range(1 - count, 1);
        return Rules.of(
                options.loss,
                start.count(),
                rungs.mapToObj(k -> new StepAndPenalty(Math.scalb(largest, k + doublings), options.l2))
                        .toList(),
                true);
    }

    /** A third as many steps, a factor of 4 apart. Each has the theory's momentum, and two far lower ones for noise and rare columns. */
    private static Rule accelerated(double largest, int count, double momentum) {
        List<StepAndPenalty> perLane = new ArrayList<>();
        for (int rung = 1 - (count + 1) / 3; rung <= 0; rung++) {
            double step = Math.scalb(largest, 2 * rung);
            for (double less : new double[] {0x1p-10, 0x1p-5, 1}) {
                perLane.addAll(AcceleratedRule.of(step, step * momentum * less).perLane());
            }
        }
        return new AcceleratedRule(List.copyOf(perLane), true, false);
    }

    /** Of trials that differ only in their momentum, keeps the best. */
    static void dropTwins(List<Fit.Trial> trials) {
        Map<Double, Fit.Trial> byStep = new LinkedHashMap<>();
        trials.forEach(
                trial -> byStep.merge(trial.step(), trial, (one, other) -> other.loss() < one.loss() ? other : one));
        trials.clear();
        trials.addAll(byStep.values());
    }

    /**
     * A feature's first adaptive step moves its weight by about γ·min(1, |gx|). The ladder is set by the γ at which a row's
     * first steps together would take its score as far as its slope asks for.
     */
    private static double adaptiveTop(Options options, Block rows, Models start, boolean cheap) {
        double[] sums = new double[2];
        rows.forEach(row -> {
            double
                    slope =
                            Math.abs(options.loss.derivative(
                                    row.label, start.only().score(row))),
                    g = row.weight * slope;
            sums[0] += slope;
            sums[1] += options.intercept ? g / (1 + g) : 0;
            for (int at = row.from; at < row.to; at++) {
                double x = Math.abs(row.value(at));
                sums[1] += x * (g * x / (1 + g * x));
            }
        });
        double stiffness = options.loss.isClassification() ? 0.25 : new Curvature(rows, start, options.loss).mean;
        double unit = sums[0] / stiffness / sums[1];
        return (cheap ? 512 : 32) * (unit > 0 && Double.isFinite(unit) ? unit : 1);
    }

    /** Each chain's estimate before a judge. */
    static List<Fit.Trial> trials(Engine bank, ToDoubleFunction<Models> judge) {
        List<Fit.Trial> trials = new ArrayList<>();
        for (StepAndPenalty chain : bank.settings.rule().chains()) {
            double loss;
            try {
                loss = judge.applyAsDouble(Policy.estimate(bank, trials.size()));
            } catch (DivergenceException e) {
                loss = Double.POSITIVE_INFINITY;
            }
            trials.add(new Fit.Trial(chain.step(), 1, loss));
        }
        return trials;
    }

    /** The estimate of an engine that may be a bank. */
    static Models bestModel(Engine engine, ToDoubleFunction<Models> judge) {
        List<Fit.Trial> trials = engine.settings.rule().isBank() ? trials(engine, judge) : List.of();
        return Policy.estimate(engine, trials.isEmpty() ? 0 : trials.indexOf(best(trials)));
    }

    /** The simplest come first. A score is linear in the weights, so the extrapolations need no sweep of their own. */
    static List<Fit.Trial> trials(Options options, Engine bank, Block rows) {
        if (options.dual() != null) {
            return trials(
                    bank,
                    model -> new Measure(rows, 0, rows.size(), model, options.loss, false)
                            .objective(model, options.penalty()));
        }
        List<StepAndPenalty> perLane = bank.settings.rule().chains();
        int fewest = options.richardson.orElse(1), most = options.richardson.orElse(Richardson.MOST);
        int classes = bank.settings.rule().classes();
        double[] scores = new double[perLane.size() * classes], combined = new double[classes], weight = {0};
        double[][] losses = new double[most + 1][perLane.size()];
        rows.forEach(row -> {
            Estimates.predictEach(bank, row, scores);
            weight[0] += row.weight;
            for (int chains = fewest; chains <= most; chains++) {
                for (int k = 0; k + chains <= perLane.size(); k++) {
                    for (int c = 0; c < classes; c++) {
                        combined[c] = Richardson.combine(scores, k * classes + c, classes, chains);
                    }
                    losses[chains][k] += row.weight * lossOf(options.loss, row.label, combined);
                }
            }
        });
        List<Fit.Trial> trials = new ArrayList<>();
        for (int chains = fewest; chains <= most; chains++) {
            for (int k = 0; k + chains <= perLane.size(); k++) {
                trials.add(new Fit.Trial(perLane.get(k).step(), chains, losses[chains][k] / weight[0]));
            }
        }
        return trials;
    }

    private static double lossOf(Loss loss, double label, double[] scores) {
        for (double score : scores) {
            if (!Double.isFinite(score)) {
                return Double.POSITIVE_INFINITY;
            }
        }
        return scores.length == 1
                ? loss.value(label, scores[0])
                : SoftmaxLoss.normalise(scores, 0, scores.length, (int) label);
    }

    static Fit.Trial best(List<Fit.Trial> trials) {
        return trials.stream()
                .filter(trial -> Double.isFinite(trial.loss()))
                .min(Comparator.comparingDouble(Fit.Trial::loss))
                .orElseThrow(() -> new IllegalArgumentException("every step from "
                        + trials.get(0).step() + " up diverged; set a smaller step, or scale the features"));
    }

    /** Returns the engine of the best trial. */
    static Engine best(Engine bank, List<Fit.Trial> trials) {
        Fit.Trial best = best(trials);
        List<Fit.Trial> alike = trials.stream()
                .filter(trial -> trial.richardson() == best.richardson())
                .toList();
        return Copies.select(bank, alike.indexOf(best), best.richardson());
    }
}
