package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.solve.Measure;
import dev.lockstep.sgd.DivergenceException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Chooses the step by successive halving: all candidates run on the sample, and each time their steps have doubled, the worse half drops out. */
final class Race {
    /** The models that it holds at once. */
    static final int MOST_KEPT = 2 * Constants.RACED_STEPS;

    record Runner(PreconditionedSample sample, Method.Candidate candidate, Models model, double loss) {
        Runner at(Models reached, double itsLoss) {
            return new Runner(sample, candidate, reached, itsLoss);
        }
    }

    private final Options options;
    private final Policy policy;
    private final Method method;

    /** Each as it last stood, the best first. */
    private final List<Runner> runners = new ArrayList<>();

    /** The steps that the winner has taken. */
    final double steps;

    /** The samples are the same rows under different maps. Their validation rows rank the runners, if there are any. */
    Race(Policy policy, List<PreconditionedSample> samples) {
        this.policy = policy;
        options = policy.options;
        method = policy.method;
        Shard rows = samples.get(0).rows;
        Models start = samples.get(0).start;
        // Where models are large, no runner keeps one between halvings.
        boolean afresh = (long) start.count() * start.features() > Constants.MANY_WEIGHTS && !options.accelerated;
        int ratio = afresh ? 4 : 2;
        samples.forEach(sample ->
                method.candidates(sample, ratio).forEach(it -> runners.add(new Runner(sample, it, sample.start, 0))));
        double passes =
                policy.isNarrow() && !policy.streams ? 1 : Math.max(1, (double) Constants.LEAST_STEPS / rows.firstHeld);
        Comparator<Runner> byLoss = Comparator.<Runner>comparingDouble(
                        it -> it.loss * (it.sample.lifted ? Constants.LIFT_MARGIN : 1))
                .thenComparingDouble(it -> it.candidate.step());
        for (int left = runners.size(); left > 1; left /= ratio) {
            boolean last = left <= ratio;
            double to = last ? passes : 2 * passes / left, from = afresh || left == runners.size() ? 0 : to / 2;
            List<Runner> ran = Task.map(options.helpers(), left, i -> run(runners.get(i), from, to, last || !afresh));
            runners.subList(0, left).clear();
            runners.addAll(0, ran.stream().sorted(byLoss).toList());
            runners.subList(Math.max(1, left / ratio), left).replaceAll(it -> it.at(it.sample.start, it.loss));
        }
        steps = passes * rows.firstHeld;
    }

    private Runner run(Runner runner, double from, double to, boolean keepsModel) {
        Shard rows = runner.sample.rows;
        Averaging tail = new Averaging(Averaging.Kind.UNIFORM, 1, (long) ((to - from) * rows.firstHeld / 2));
        Engine engine = method.engine(runner.candidate, new Decay(0, 1), tail, runner.model);
        try {
            rows.train(
                    engine,
                    new Round(
                            policy.order(),
                            options.seed,
                            -1,
                            from,
                            to,
                            Round.Part.KEPT,
                            method.limit(runner.sample, runner.candidate)));
            Models model = method.estimate(new FixedStep(engine));
            int end = rows.rows.size(),
                    first = rows.firstHeld < end ? rows.firstHeld : Math.max(0, end - Constants.RACE_ROWS);
            double loss = Measure.of(rows.rows, first, end, model, options.loss).objective(model, options.penalty());
            if (!keepsModel) {
                method.recycle(model);
            }
            return runner.at(keepsModel ? model : runner.sample.start, loss);
        } catch (DivergenceException e) {
            return runner.at(runner.sample.start, Double.POSITIVE_INFINITY);
        } finally {
            method.recycle(engine);
        }
    }

    Runner winner() {
        return runners.get(0);
    }

    /** A runner's candidate at the step that would move a score as far under the scale. */
    static Method.Candidate underScale(Runner runner) {
        return runner.candidate.times(runner.sample.meanNorm / runner.sample.meanNormUnderScale);
    }

    /** The best runner at each step, under the winner's map. */
    List<Fit.Trial> trials() {
        Map<Double, Fit.Trial> byStep = new TreeMap<>();
        for (Runner runner : runners) {
            double step = method.firstStep(underScale(runner).step());
            if (runner.sample.equals(winner().sample)) {
                byStep.putIfAbsent(step, new Fit.Trial(step, options.richardson.orElse(1), runner.loss));
            }
        }
        return List.copyOf(byStep.values());
    }
}
