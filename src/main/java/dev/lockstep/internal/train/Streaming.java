package dev.lockstep.internal.train;

import static java.util.Objects.requireNonNull;

import dev.lockstep.fit.Fit;
import dev.lockstep.fit.RefusedLabelException;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.metrics.Tally;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.internal.tune.TunerOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run on a stream. It uses the self-tuning learner if it can, and otherwise one engine, whose step size is given or
 * is chosen on the first block.
 */
public final class Streaming {
    private final Preparation preparation;
    private final Options options;
    private final StreamSource source;
    private final Training training;
    private final Policy policy;
    private @Nullable Race race;

    private Streaming(Preparation preparation, StreamSource.Blocks blocks) {
        this.preparation = preparation;
        options = preparation.options;
        source = new StreamSource(blocks, preparation);
        training = new Training(preparation, source);
        policy = training.policy;
    }

    /** The supplier must return a new preparation on each call. */
    public static Outcome run(Supplier<Preparation> preparations, StreamSource.Blocks blocks) throws IOException {
        Preparation preparation = preparations.get();
        try {
            return new Streaming(preparation, blocks).run();
        } catch (StreamSource.OneBlock only) {
            Outcome outcome = Training.run(preparation, new MemorySource(only.rows, preparation));
            outcome.findings().heldOut = heldOut(preparations.get(), only.rows, outcome);
            return outcome;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /**
     * A stream must report held-out metrics. A stream of one block trains on every row, so the metrics come from a
     * second model that leaves some out.
     */
    private static Tally heldOut(Preparation second, Block rows, Outcome first) {
        int[] order = Arrangement.order(rows.size(), second.options.seed, 0);
        int split = Arrangement.firstHeld(order.length, Constants.HELD_SHARE);
        second.options.intervals = second.options.trace = false;
        second.options.progress = share -> {};
        second.options.bandwidth = first.options().bandwidth;
        Block kept = rows.pick(Arrays.stream(order, 0, split).sorted().toArray());
        try {
            if (split < order.length) {
                return Training.inMemory(second, kept)
                        .evaluate(rows.pick(Arrays.copyOfRange(order, split, order.length)));
            }
        } catch (RefusedLabelException e) {
            // The remaining training rows lack a class.
        }
        first.findings()
                .warnings
                .add(
                        "the stream was too short to hold out a row, so the metrics are those of rows that were trained on");
        return first.evaluate(rows);
    }

    private Outcome run() {
        training.passes.planned = policy.plannedPasses();
        Learner learner =
                training.passes.make(training.passes.planned, Round.Part.ALL, Double.POSITIVE_INFINITY, this::start);
        Outcome outcome = options.step.isPresent() ? training.given(learner) : chosen(learner);
        Findings findings = outcome.findings();
        findings.heldOut = outcome.evaluate(source.heldOut());
        if (source.drift() != null && (findings.errors.isEmpty() || !findings.converged)) {
            findings.converged = false;
            findings.warnings.add(
                    0,
                    "the rows arrive sorted or drifting, to judge by their " + source.drift()
                            + ", so the model leans to the last of them; shuffle the rows first, or train in memory");
        }
        return outcome;
    }

    /** This is called for the first block, and again after a rescaling or a switch to softmax. */
    private Learner start() {
        policy.chooseRbfMap(training::sample);
        if (options.step.isPresent()) {
            return training.start();
        }
        if (policy.method.mayTuneItself()) {
            Models start = Objects.requireNonNullElse(
                    preparation.warmStartIn(preparation.scale), Models.zeros(preparation.classes.outputs(), 0));
            return new Tuner(
                    new TunerOptions(
                            options.loss,
                            0,
                            options.l2,
                            false,
                            options.intercept,
                            false,
                            new Settings.Start(start, 0),
                            ScaledColumns.NONE,
                            null,
                            List.of()),
                    preparation.width());
        }
        race = new Race(policy, List.of(scaledSample()));
        Race.Arm winner = race.winner();
        source.limit = policy.method.limit(winner.sample(), winner.candidate());
        return new FixedStep(policy.method.engine(
                winner.candidate(),
                new Decay(policy.method.decay(), race.steps),
                policy.averaging(0),
                winner.sample().start));
    }

    private PreconditionedSample scaledSample() {
        Block rows = training.sample().spaced(Constants.SAMPLE_ROWS);
        return new PreconditionedSample(
                preparation, source.statistics(), policy.order(), rows, rows.size(), null, false);
    }

    /**
     * The held-out rows choose among a self-tuning learner's averages, as they cover more of the stream than its recent
     * losses do.
     */
    private Outcome chosen(Learner learner) {
        List<Fit.Trial> trials = preparation.findings.trials;
        Models model;
        Method.Candidate step;
        if (learner instanceof Tuner tuner) {
            Block rows = source.scaledHeldOut();
            double unit = 1 / (new Norms(rows, options.intercept).mean * (options.loss.isClassification() ? 0.25 : 1));
            for (int chain = Tuner.CHAINS - 1; chain >= 0; chain--) {
                trials.add(new Fit.Trial(
                        policy.method.firstStep(unit / (1 + 1 / Tuner.stepOf(chain))),
                        1,
                        objective(tuner.average(chain))));
            }
            Fit.Trial best = Collections.min(trials, Comparator.comparingDouble(Fit.Trial::loss));
            model = tuner.average(Tuner.CHAINS - 1 - trials.indexOf(best));
            step = new Method.Candidate(best.step(), 0);
        } else {
            trials.addAll(requireNonNull(race).trials());
            model = policy.method.estimate(learner.requireStable());
            step = race.winner().candidate();
        }
        boolean stalled = !policy.isNarrow()
                && source.halfway != null
                && objective(source.halfway)
                        <= (1 + Constants.MOST_GAIN_FACTOR * Constants.SMALL_GAIN) * objective(model);
        model = preparation.blendWithEarlier(preparation.toScaled(model, preparation.scale), preparation.scale, source);
        if (options.intervals) {
            model = training.withIntervals(model);
        } else if (policy.isNarrow()) {
            new Finish(policy, training.verdict, preparation.scale).check(model);
        } else if (options.penalty().isNone() || !stalled) {
            training.verdict.noteValidation(stalled);
        } else {
            training.verdict.noteGap(Double.NaN);
        }
        return training.chosen(model, step);
    }

    private double objective(Models model) {
        Models full = preparation.toScaled(model, preparation.scale).padded(preparation.classes.outputs());
        return source.measure(full, Round.Part.HELD_OUT, Detail.LOSS).objective(full, options.penalty());
    }
}
