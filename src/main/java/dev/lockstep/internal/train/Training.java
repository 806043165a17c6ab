package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The one training loop: choose the step if it is open, make the passes, and judge. Sources differ only in their rows. */
public final class Training {
    private final Options options;
    private final Preparation preparation;
    private final Source source;
    private final Policy policy;
    private final Findings findings;
    private final List<Split> splits;
    private @Nullable Ladder ladder;
    private long roundsDone, nextTrace;

    private Training(Preparation preparation, Source source) {
        this.preparation = preparation;
        this.source = source;
        options = preparation.options;
        policy = new Policy(options, source);
        findings = preparation.findings;
        splits = policy.splits();
    }

    /** Settles the preparation's options on what it chooses. */
    public static Outcome run(Preparation preparation, Source source) throws IOException {
        Training training = new Training(preparation, source);
        return training.outcome(training.train());
    }

    private Engine train() throws IOException {
        if (preparation.earlier != null) {
            Engine earlier = preparation.earlier.resumable().engine();
            Supplier<Engine> resumed =
                    () -> Copies.widened(Copies.fork(earlier), source.survey().features());
            return passes(resumed, Split.NONE, true);
        }
        findings.average = policy.averaging(Split.NONE).toString();
        for (Split split : splits) {
            // A stream is too dear to read again, so its bank's winner is the model.
            Engine bank = passes(() -> engine(ladder().bank(), split), split, policy.streams);
            if (policy.streams) {
                Fit.Trial best = judged(bank).choose(findings);
                return Copies.select(bank, ladder().rung(best), best.richardson());
            }
            ladder().judge(bank, source.judges(split), policy.judgesByObjective());
        }
        if (!splits.isEmpty()) {
            ladder().choose(findings);
        } else if (options.step.isEmpty()) {
            options.step = OptionalDouble.of(policy.untriedStep());
        }
        List<Pace> chains = new Pace(options.step.orElseThrow(), options.l2).doubling(options.richardson.orElse(1));
        return passes(() -> engine(new PlainRule(options.loss, chains, false), Split.NONE), Split.NONE, true);
    }

    /** Runs from a start that is made only when the source asks. Only the run that gives the model counts in the findings. */
    private Engine passes(Supplier<Engine> start, Split split, boolean counts) throws IOException {
        double length = (double) policy.passes() / policy.rounds();
        int runs = policy.streams ? 1 : splits.size() + 1;
        for (int i = 0; i < policy.rounds(); i++) {
            Round round =
                    new Round(policy.order(), options.seed, counts ? findings.passes : 0, i * length, (i + 1) * length);
            Engine merged = source.train(start, split, round, counts ? this::count : (engine, steps) -> {});
            if (source.isRemote() && i == 0) {
                // Remote shards may differ in size, so no one step is the middle of them all.
                merged.restartAverage();
            }
            start = () -> merged;
            options.progress.accept((double) ++roundsDone / policy.rounds() / runs);
        }
        findings.passes += counts ? policy.passes() : 0;
        return start.get();
    }

    private void count(Engine engine, long steps) {
        findings.steps += steps;
        if (options.trace && findings.steps > nextTrace) {
            // A stream reports after each block, which is too often.
            nextTrace = policy.streams ? findings.steps + findings.steps / 2 : 0;
            double loss = engine.settings.rule().isBank()
                    ? judged(engine).best().loss()
                    : measure(Estimates.model(engine, 0)).loss();
            findings.curve.add(new Fit.Point(findings.steps, loss));
        }
    }

    private Engine engine(Rule rule, Split split) {
        Decay decay = new Decay(options.decay, 1);
        Settings settings = new Settings(
                rule, decay, policy.averaging(split), options.intercept, options.precision, Settings.Start.ZERO);
        return new Engine(settings, source.survey().features());
    }

    private Ladder ladder() {
        ladder = ladder == null ? new Ladder(options, policy.ladder()) : ladder;
        return ladder;
    }

    /** The ladder, with this bank's losses alone. */
    private Ladder judged(Engine bank) {
        ladder().forgetLosses();
        return ladder().judge(bank, source.judges(Split.NONE), false);
    }

    private Tally measure(Model model) {
        return source.judges(Split.NONE).stream()
                .map(rows -> Tally.of(model, options.loss, rows, label -> label))
                .reduce(Tally::plus)
                .orElseThrow();
    }

    private Outcome outcome(Engine engine) {
        Model scaled = Estimates.model(engine, 0);
        source.report(findings);
        DoubleStream squares = Arrays.stream(scaled.weights).map(w -> w * w);
        findings.penalty = options.l2 == 0 ? 0 : options.l2 / 2 * squares.sum();
        findings.heldOut = policy.streams ? measure(scaled) : null;
        options.order = policy.streams ? null : policy.order();
        return preparation.outcome(scaled, engine);
    }
}
