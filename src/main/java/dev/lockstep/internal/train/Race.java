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

/**
 * Chooses the step size by successive halving. All candidates train on the sample, and the worse half is dropped each
 * time their number of steps doubles. For large models, three quarters are dropped at a time.
 */
final class Race {
    /** The most models that the search holds at once. */
    static final int MOST_KEPT = 2 * Constants.RACED_STEPS;

    record Arm(PreconditionedSample sample, Method.Candidate candidate, Models model, double loss) {
        Arm at(Models reached, double itsLoss) {
            return new Arm(sample, candidate, reached, itsLoss);
        }
    }

    private final Options options;
    private final Policy policy;
    private final Method method;

    /** Each arm is one candidate on one sample, with its latest model and loss. The best comes first. */
    private final List<Arm> arms = new ArrayList<>();

    /** The steps that the winner has taken. */
    final double steps;

    /**
     * The samples are the same rows under different preconditioners. The arms are ranked on the validation rows, or on
     * the last training rows if there are none.
     */
    Race(Policy policy, List<PreconditionedSample> samples) {
        this.policy = policy;
        options = policy.options;
        method = policy.method;
        Shard rows = samples.get(0).rows;
        Models start = samples.get(0).start;
        // Arms with large models keep no model between stages, and so restart at each.
        boolean afresh = (long) start.count() * start.features() > Constants.MANY_WEIGHTS && !options.accelerated;
        int ratio = afresh ? 4 : 2;
        samples.forEach(sample ->
                method.candidates(sample, ratio).forEach(it -> arms.add(new Arm(sample, it, sample.start, 0))));
        double passes =
                policy.isNarrow() && !policy.streams ? 1 : Math.max(1, (double) Constants.LEAST_STEPS / rows.firstHeld);
        Comparator<Arm> byLoss = Comparator.<Arm>comparingDouble(
                        it -> it.loss * (it.sample.scalesRareUp ? Constants.RARE_SCALING_MARGIN : 1))
                .thenComparingDouble(it -> it.candidate.step());
        for (int left = arms.size(); left > 1; left /= ratio) {
            boolean last = left <= ratio;
            double to = last ? passes : 2 * passes / left, from = afresh || left == arms.size() ? 0 : to / 2;
            List<Arm> ran = Task.map(options.helpers(), left, i -> run(arms.get(i), from, to, last || !afresh));
            arms.subList(0, left).clear();
            arms.addAll(0, ran.stream().sorted(byLoss).toList());
            arms.subList(Math.max(1, left / ratio), left).replaceAll(it -> it.at(it.sample.start, it.loss));
        }
        steps = passes * rows.firstHeld;
    }

    private Arm run(Arm arm, double from, double to, boolean keepsModel) {
        Shard rows = arm.sample.rows;
        Averaging tail = new Averaging(Averaging.Kind.UNIFORM, 1, (long) ((to - from) * rows.firstHeld / 2));
        Engine engine = method.engine(arm.candidate, new Decay(0, 1), tail, arm.model);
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
                            method.limit(arm.sample, arm.candidate)));
            Models model = method.estimate(new FixedStep(engine));
            int end = rows.rows.size(),
                    first = rows.firstHeld < end ? rows.firstHeld : Math.max(0, end - Constants.RACE_ROWS);
            double loss = Measure.of(rows.rows, first, end, model, options.loss).objective(model, options.penalty());
            if (!keepsModel) {
                method.recycle(model);
            }
            return arm.at(keepsModel ? model : arm.sample.start, loss);
        } catch (DivergenceException e) {
            return arm.at(arm.sample.start, Double.POSITIVE_INFINITY);
        } finally {
            method.recycle(engine);
        }
    }

    Arm winner() {
        return arms.get(0);
    }

    /** Converts an arm's step size to the one that moves a score equally far in scaled coordinates. */
    static Method.Candidate toScaled(Arm arm) {
        return arm.candidate.times(arm.sample.meanNorm / arm.sample.scaledMeanNorm);
    }

    /** Returns the best arm at each step size, among those with the winner's preconditioner. */
    List<Fit.Trial> trials() {
        Map<Double, Fit.Trial> byStep = new TreeMap<>();
        for (Arm arm : arms) {
            double step = method.firstStep(toScaled(arm).step());
            if (arm.sample.equals(winner().sample)) {
                byStep.putIfAbsent(step, new Fit.Trial(step, options.richardson.orElse(1), arm.loss));
            }
        }
        return List.copyOf(byStep.values());
    }
}
