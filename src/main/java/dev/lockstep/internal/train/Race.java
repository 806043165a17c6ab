package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.train.Round.Part;
import dev.lockstep.sgd.DivergenceException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;

/** Steps that double, on each track, run on the sample. Each time the steps taken have doubled, the worse half drops out. */
final class Race {
    private static final int RUNGS = 8, JUDGES = 1024;

    /** The models that it holds at once. */
    static final int MOST_KEPT = 2 * RUNGS;

    /** Lifting rare columns brings the optimum nearer, and so overfits sooner than the race can show. */
    private static final double LIFT_MUST_WIN_BY = 1.05;

    /** @param momentum α/γ, under acceleration */
    record Runner(Track track, double step, double momentum, Models model, double loss) {
        Runner at(Models reached, double itsLoss) {
            return new Runner(track, step, momentum, reached, itsLoss);
        }
    }

    private final Options options;
    private final Policy policy;

    /** Each as it last stood, the best first. */
    private final List<Runner> runners = new ArrayList<>();

    /** The share of the rows that judge and are not trained on; 0 where the optimum is the aim. */
    final double heldShare;

    /** See {@link Policy#evidence}. */
    final double evidence;

    /** The steps that the winner has taken. */
    final double steps;

    Race(Preparation preparation, Source source, Policy policy) {
        options = preparation.options;
        this.policy = policy;
        Sample sample = source.sample(policy.sampling());
        Block rows = sample.joined();
        evidence = policy.evidence(rows);
        boolean holdsOut = policy.wouldOverfit(evidence) && sample.heldOut.size() >= Policy.FEWEST_JUDGES;
        heldShare = holdsOut ? policy.sampling().heldShare() : 0;
        int kept = holdsOut ? sample.kept.size() : rows.size();
        // With many weights a runner's model costs more than its steps, so all goes by fours, and each heat starts
        // afresh.
        boolean afresh = policy.hasManyWeights();
        int ratio = afresh ? 4 : 2;
        for (boolean lifted : holdsOut ? List.of(false, true) : List.of(true)) {
            Track track = new Track(preparation, source.statistics(), policy.order(), rows, kept, lifted);
            if (options.accelerated) {
                enterAccelerated(track);
            } else {
                for (int k = 0; k < RUNGS; k += ratio / 2) {
                    runners.add(new Runner(track, Math.scalb(track.topStep, -k), 0, track.start, 0));
                }
            }
        }
        double passes = holdsOut ? 1 : Math.max(1, (double) Policy.LEAST_STEPS / kept);
        Executor executor = options.threads > 1 ? options.executor : Runnable::run;
        Comparator<Runner> byLoss =
                Comparator.comparingDouble(it -> it.loss * (it.track.lifted ? LIFT_MUST_WIN_BY : 1));
        for (int left = runners.size(); left > 1; left /= ratio) {
            boolean last = left <= ratio;
            double to = last ? passes : 2 * passes / left, from = afresh || left == runners.size() ? 0 : to / 2;
            List<Runner> ran = Task.map(executor, left, i -> run(runners.get(i), from, to, last || !afresh));
            runners.subList(0, left).clear();
            runners.addAll(0, ran.stream().sorted(byLoss).toList());
            // Those that drop out need no model.
            runners.subList(Math.max(1, left / ratio), left).replaceAll(it -> it.at(it.track.start, it.loss));
        }
        runners.sort(byLoss);
        steps = passes * kept;
    }

    /** No momentum is over the theory's, as the sample would be over before that showed itself unstable. */
    private void enterAccelerated(Track track) {
        double usual = AcceleratedRule.usualMomentum(track.map.features, options.intercept);
        for (int k = 1; k <= RUNGS / 2; k++) {
            for (int less = 0; less <= 9; less += 3) {
                runners.add(new Runner(track, Math.scalb(track.topStep, -k), Math.scalb(usual, -less), track.start, 0));
            }
        }
    }

    private Runner run(Runner runner, double from, double to, boolean keepsModel) {
        Track track = runner.track;
        Shard sample = track.sample;
        Averaging tail = new Averaging(Averaging.Kind.UNIFORM, 1, (long) ((to - from) * sample.firstHeld / 2));
        Engine engine = policy.engine(runner.step, runner.momentum, tail, options.intercept, runner.model);
        Round.Feed feed = new Round.Feed(Part.KEPT, track.limit(runner.step), null);
        try {
            Models model = policy.estimateInSpare(
                    sample.train(engine, new Round(policy.order(), options.seed, -1, from, to, feed)));
            int end = sample.rows.size(), first = heldShare > 0 ? sample.firstHeld : Math.max(0, end - JUDGES);
            Measure measure = new Measure(sample.rows, first, end, model, options.loss, false);
            double loss = measure.objective(model, options.penalty());
            if (!keepsModel) {
                policy.recycle(model);
            }
            return runner.at(keepsModel ? model : track.start, loss);
        } catch (DivergenceException e) {
            return runner.at(track.start, Double.POSITIVE_INFINITY);
        } finally {
            policy.recycle(engine);
        }
    }

    Runner winner() {
        return runners.get(0);
    }

    /** The first step that would move a score as far under the scale. */
    double reported(Runner runner) {
        return policy.firstOf(runner.step * runner.track.stepUnderScale);
    }

    /** Those on the winner's track, by their steps. */
    List<Fit.Trial> trials() {
        return runners.stream()
                .filter(runner -> runner.track == winner().track)
                .map(runner -> new Fit.Trial(reported(runner), options.richardson.orElse(1), runner.loss))
                .sorted(Comparator.comparingDouble(Fit.Trial::step))
                .toList();
    }
}
