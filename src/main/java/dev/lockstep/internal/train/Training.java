package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Gauge;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.sgd.DivergenceException;
import java.io.IOException;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one training run: follow a given step or search for one, and judge the result. Sources differ only in their rows. */
public final class Training {
    private final Options options;
    private final Preparation preparation;
    private final Findings findings;
    private final Source source;
    private final Policy policy;
    private final Passes passes;

    private Training(Preparation preparation, Source source) {
        this.preparation = preparation;
        this.source = source;
        options = preparation.options;
        findings = preparation.findings;
        policy = new Policy(preparation, source);
        passes = new Passes(preparation, source, policy);
    }

    /** Settles the preparation's options on what it chooses. */
    public static Outcome run(Preparation preparation, Source source) throws IOException {
        Training training = new Training(preparation, source);
        if (training.policy.streams) {
            return training.follow();
        }
        training.policy.requireRoom(preparation.width());
        Outcome resumed = preparation.options.inherited ? training.resume() : null;
        if (resumed != null) {
            return resumed;
        }
        Options options = preparation.options;
        return options.step.isPresent()
                ? training.follow()
                : options.dual() == null && !options.kernel ? training.search() : training.searchByBank();
    }

    /** Follows an earlier run's step, and returns null if that does not suit these rows. */
    private @Nullable Outcome resume() throws IOException {
        // Only its stretches' gains can tell a kernel when to stop.
        if (options.kernel && options.automatic && options.passes.isEmpty() && options.dual() == null) {
            preparation.dropEarlierStep();
            return null;
        }
        Runnable forget = findings.mark();
        try {
            Outcome outcome = follow();
            Engine earlier = Objects.requireNonNull(preparation.earlier);
            Models before = Estimates.models(preparation.widened(earlier), 0);
            Models after = Estimates.models(outcome.resumable().engine(), 0);

            boolean gained = objective(after) < Math.min(objective(before), objective(zeros()));
            // A new search would lose the sums that hold the zeros of dual averaging.
            boolean strict = options.automatic && options.dual() == null && !options.kernel;
            if (strict ? findings.converged && gained : findings.converged || gained) {
                return outcome;
            }
        } catch (DivergenceException e) {
            // The search starts from the earlier model, which is sound.
        }
        forget.run();
        preparation.dropEarlierStep();
        passes.made = 0;
        return null;
    }

    private Models zeros() {
        return Models.zeros(preparation.classes.outputs(), preparation.width());
    }

    private double objective(Models model) {
        return source.measure(model, Round.Part.ALL).objective(model, options.penalty());
    }

    /** One engine makes all passes under the scale. A stream's is a bank if the step is open. */
    private Outcome follow() throws IOException {
        passes.planned = policy.plannedPasses();
        // A cluster lets go of its first copy of the rows once they are packed.
        Block drawn = policy.streams ? null : sample();
        Supplier<Block> sample = () -> drawn == null ? sample() : drawn;
        source.arrange(policy.arrangement(preparation.scale, preparation.width(), 0, passes.planned));
        Engine engine = passes.make(
                passes.planned, Round.Feed.PLAIN, true, () -> start(sample.get()), bank -> Policy.estimate(best(bank)));
        if (options.step.isEmpty()) {
            findings.trials.addAll(Ladder.trials(options, engine, sample()));
            engine = Ladder.best(engine, findings.trials);
            settle(engine);
        }
        Models model = Policy.estimate(engine.requireStable());
        Gauge.Reading reading =
                gauge(preparation.scale, sample.get()).read(model, source.measure(model, Round.Part.ALL));
        return outcome(model, engine, reading);
    }

    private Engine start(Block sample) {
        if (preparation.earlier != null) {
            return preparation.widened(Copies.fork(preparation.earlier));
        }
        Averaging averaging = policy.averaging(passes.planned * policy.shardSize());
        findings.average = averaging.toString();
        boolean fromZero = options.step.isPresent() && preparation.learnt == null;
        Models start = fromZero ? zeros() : preparation.start(preparation.scale, sample);
        Rule rule = options.step.isPresent() ? givenRule(start.features()) : Ladder.bank(options, sample, start, 0);
        return policy.engine(rule, options.decay, averaging, options.intercept, start);
    }

    private Rule givenRule(int features) {
        double step = options.step.orElseThrow();
        if (!options.accelerated) {
            return policy.chains(step, 0);
        }
        return options.momentumStep.isPresent()
                ? AcceleratedRule.of(step, options.momentumStep.getAsDouble())
                : AcceleratedRule.byDefault(step, features, options.intercept);
    }

    private Engine best(Engine engine) {
        return engine.settings.rule().isBank() ? Ladder.best(engine, Ladder.trials(options, engine, sample())) : engine;
    }

    /** The first sample settles a kernel. */
    private Block sample() {
        Block rows = source.sample(policy.sampling()).joined();
        if (options.kernel && preparation.kernel == null) {
            Fourier map = preparation.newKernel();
            preparation.kernel =
                    options.bandwidth.isPresent() ? map : new Bandwidth(preparation, policy, map, rows).choose();
        }
        return preparation.seen(rows);
    }

    private Gauge gauge(Scaling map, Block sample) {
        return options.kernel
                ? new Gauge(sample, options.loss, options.intercept, options.penalty())
                : new Gauge(sample, map, source.statistics(), options.loss, options.intercept, options.penalty());
    }

    private Outcome search() throws IOException {
        passes.planned = options.passes.orElse(0);
        Race race = new Race(preparation, source, policy);
        Track track = race.winner().track();
        source.arrange(policy.arrangement(track.map, track.map.features, race.heldShare, options.passes.orElse(4)));
        Gauge.Reading reading =
                new Search(options, source, policy, passes, race, gauge(track.map, track.sample.rows)).run();
        findings.trials.addAll(race.trials());
        findings.average = policy.averaging(0).toString();
        // What a later run goes on with: the model, under the scale, as the average of these rows.
        Models model = preparation.scale.convert(reading.model, track.map);
        Rule rule = policy.chains(race.reported(race.winner()), race.winner().momentum());
        Engine engine = policy.engine(rule, options.decay, policy.averaging(0), options.intercept, model);
        engine.emphasiseAverage((double) source.size());
        settle(engine);
        return outcome(model, engine, reading);
    }

    /** Adaptive steps and a kernel's features need no preconditioner, and a penalty allows none. */
    private Outcome searchByBank() throws IOException {
        passes.planned = options.passes.orElse(0);
        Block sample = sample();
        double held = policy.sampling().heldShare();
        boolean early =
                policy.wouldOverfit(policy.evidence(sample)) && held * policy.shardSize() >= Policy.FEWEST_JUDGES;
        source.arrange(
                policy.arrangement(preparation.scale, sample.features, early ? held : 0, options.passes.orElse(16)));
        Models start = preparation.start(preparation.scale, sample);
        IntFunction<Engine> fresh = shift -> policy.engine(
                Ladder.bank(options, sample, start, shift),
                options.decay,
                policy.averaging(0),
                options.intercept,
                start);
        BankSearch search = new BankSearch(options, source, policy, passes, gauge(preparation.scale, sample), fresh);
        BankSearch.Result result = early
                ? search.stoppingEarly()
                : options.kernel && options.penalty().isNone() ? search.whileGaining(sample) : search.toOptimum();
        findings.average = policy.averaging(0).toString();
        settle(result.engine());
        Outcome outcome = outcome(result.model(), result.engine(), result.reading());
        if (!options.intervals) {
            Verdict.noteGain(search.lastGain, findings);
        }
        return outcome;
    }

    private void settle(Engine chosen) {
        options.step = OptionalDouble.of(chosen.settings.rule().chains().get(0).step());
        options.richardson = OptionalInt.of(chosen.settings.rule().chains().size());
        options.automatic = true;
    }

    /** Notes the standard errors, and returns the optimum that they are of, if it was reached. */
    private @Nullable Models infer(Models trained) throws IOException {
        Inference.Result result = new Inference(
                        options,
                        preparation.scale,
                        source,
                        source.sample(policy.sampling()).joined())
                .from(trained);
        findings.errors = result.errors();
        findings.warnings.addAll(result.errors().notes());
        return result.optimum();
    }

    private Outcome outcome(Models trained, Engine engine, Gauge.@Nullable Reading reading) throws IOException {
        Models optimum = options.intervals ? infer(trained) : null, model = optimum == null ? trained : optimum;
        if (optimum == null && reading != null) {
            Verdict.note(reading, options, policy.streams, findings);
        } else {
            findings.converged = true;
        }
        options.momentumStep = engine.momentumStep();
        if (options.accelerated) {
            Ladder.dropTwins(findings.trials);
        }
        if (preparation.kernel != null) {
            options.bandwidth = OptionalDouble.of(preparation.kernel.bandwidth);
            options.kernelFeatures = OptionalInt.of(preparation.kernel.features);
        }
        source.report(model);
        findings.penalty = options.penalty().of(model);
        options.order = policy.streams ? null : policy.order();
        passes.tell(1);
        return preparation.outcome(model, engine);
    }
}
