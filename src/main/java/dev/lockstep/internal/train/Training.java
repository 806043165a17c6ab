package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** A training run. It uses a given step size or searches for one, checks convergence, and saves a state to resume. */
public final class Training {
    final Policy policy;
    final Passes passes;
    final Verdict verdict;
    private final Preparation preparation;
    private final Options options;

    Training(Preparation preparation, Source source) {
        this.preparation = preparation;
        options = preparation.options;
        policy = new Policy(preparation, source);
        passes = new Passes(policy);
        verdict = new Verdict(policy);
    }

    public static Outcome inMemory(Preparation preparation, Block rows) {
        preparation.findings.rows = rows.size();
        return run(preparation, new MemorySource(rows, preparation));
    }

    /** Trains, and records its choices in the preparation's options. */
    public static Outcome run(Preparation preparation, Source source) {
        Options options = preparation.options;
        preparation.newRows = source.size();
        int engines = source.isRemote() ? 3 : source.shards() + (source.shards() > 1 ? 1 : 0);
        preparation.requireRoom(
                preparation.width(),
                engines * options.richardson.orElse(1),
                options.step.isPresent() ? 0 : Race.MOST_KEPT);
        Training training = new Training(preparation, source);
        if (options.step.isPresent()) {
            return training.runAtGivenStep();
        }
        Search search = new Search(training.policy, training.passes, training.verdict);
        return training.chosen(preparation.toScaled(search.run(), search.map), search.step());
    }

    /** Runs all passes on one engine, at the given step size and in scaled coordinates. */
    private Outcome runAtGivenStep() {
        policy.chooseRbfMap(this::sample);
        passes.planned = policy.plannedPasses();
        policy.arrange(preparation.scale, preparation.width(), 0, passes.planned);
        return given(passes.make(passes.planned, Round.Part.ALL, Double.POSITIVE_INFINITY, this::start));
    }

    Block sample() {
        return policy.source.sample(policy.sampling()).joined();
    }

    /** Returns the initial learner for the given step size. */
    Learner start() {
        if (preparation.earlier != null) {
            return new FixedStep(Copies.withClasses(
                    Copies.widened(Copies.fork(preparation.earlier), preparation.width()),
                    preparation.classes.outputs()));
        }
        Averaging averaging = policy.averaging(passes.planned * policy.shardSize());
        preparation.findings.average = averaging.toString();
        Models start = Objects.requireNonNullElseGet(
                preparation.warmStartIn(preparation.scale),
                () -> Models.zeros(preparation.classes.outputs(), preparation.width()));
        Rule rule = policy.method.rule(
                options.step.orElseThrow(),
                AcceleratedRule.usualMomentum(start.features(), options.intercept),
                start.count());
        return new FixedStep(policy.method.engine(rule, new Decay(options.decay, 1), averaging, start));
    }

    /** Ends a run at a given step. An engine that continues the earlier one already accounts for the earlier rows. */
    Outcome given(Learner learner) {
        Engine engine = FixedStep.engineOf(learner.requireStable());
        Models model = preparation.toScaled(policy.method.estimate(learner), preparation.scale);
        if (preparation.earlier == null && preparation.earlierRows > 0) {
            model = preparation.blendWithEarlier(model, preparation.scale, policy.source);
            engine = resumableEngine(model, engine.settings.rule());
        }
        if (options.intervals) {
            model = withIntervals(model);
        } else if (policy.isNarrow()) {
            new Finish(policy, verdict, preparation.scale).check(model);
        } else if (options.penalty().isNone() || policy.streams) {
            verdict.noteGap(Double.NaN);
        } else {
            new Finish(policy, verdict, preparation.scale).boundGap(model, null, 0);
        }
        return outcome(model, engine);
    }

    /** Preconditions the rows, takes a model in scaled coordinates to the optimum, and computes its intervals. */
    Models withIntervals(Models model) {
        Scaling map = policy.preconditioner(sample(), true);
        policy.arrange(map, map.features, 0, 1);
        return preparation.toScaled(
                new Finish(policy, verdict, map).toOptimum(map.convert(model, preparation.scale)), map);
    }

    /** Ends a run whose step was chosen. */
    Outcome chosen(Models model, Method.Candidate step) {
        options.step =
                OptionalDouble.of(policy.method.firstStep(Math.min(step.step(), 0.5 / preparation.findings.ridge)));
        options.automatic = true;
        preparation.findings.average = policy.averaging(0).toString();
        return outcome(
                model,
                resumableEngine(model, policy.method.rule(options.step.getAsDouble(), step.momentum(), model.count())));
    }

    /** Returns an engine whose average is this model, as if all steps so far had led to it. */
    private Engine resumableEngine(Models model, Rule rule) {
        Engine engine = policy.method.engine(rule, new Decay(options.decay, 1), policy.averaging(0), model);
        engine.emphasiseAverage((double) Math.max(1, preparation.findings.steps));
        return engine;
    }

    private Outcome outcome(Models model, Engine engine) {
        options.momentumStep = engine.momentumStep();
        options.richardson = OptionalInt.of(options.richardson.orElse(1));
        options.order = policy.streams ? null : policy.order();
        passes.reportProgress(1);
        return preparation.outcome(model, engine);
    }
}
