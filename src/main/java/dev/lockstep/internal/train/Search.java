package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The automatic run on rows that can be read again. A race chooses the step, and the problem's shape decides what ends the passes. */
final class Search {
    private final Policy policy;
    private final Options options;
    private final Source source;
    private final Passes passes;
    private final Verdict verdict;
    private final Block sample;
    private final boolean validates;
    private final Race race;
    private final Rounds rounds;

    /** What the models are under. */
    final Scaling map;

    Search(Policy policy, Passes passes, Verdict verdict) {
        this.policy = policy;
        this.passes = passes;
        this.verdict = verdict;
        options = policy.options;
        source = policy.source;
        Sample drawn = source.sample(policy.sampling());
        sample = drawn.joined();
        policy.settleKernel(() -> sample);
        validates = !policy.isNarrow()
                && !options.intervals
                && options.penalty().isNone()
                && drawn.heldOut().size() >= Constants.FEWEST_VALIDATION_ROWS;
        int kept = validates ? drawn.kept().size() : sample.size();
        // A penalty applies to the scaled weights, and so leaves no choice of map. RBF features need none.
        boolean fixed = !options.penalty().isNone() || options.kernel;
        race = new Race(
                policy,
                (fixed ? Stream.of(false) : validates ? Stream.of(false, true) : Stream.of(true))
                        .map(lifted -> new PreconditionedSample(
                                policy.preparation,
                                source.statistics(),
                                policy.order(),
                                sample,
                                kept,
                                fixed ? null : policy.preconditioner(sample, lifted),
                                lifted))
                        .toList());
        policy.preparation.findings.trials.addAll(race.trials());
        map = race.winner().sample().map;
        rounds = new Rounds(policy, passes, race);
        policy.arrange(
                map, rounds.best.features(), validates ? policy.sampling().heldShare() : 0, policy.passes(4));
    }

    /** The step that was chosen, under the scale. */
    Method.Candidate step() {
        return Race.underScale(race.winner());
    }

    Models run() {
        if (policy.isNarrow() || options.intervals) {
            int length = policy.passes(policy.passesFor(Constants.LEAST_STEPS));
            Models warm = Objects.requireNonNullElse(
                    rounds.once(rounds.best, length, rounds.step(length), Round.Part.ALL), rounds.best);
            return new Finish(policy, verdict, map).toOptimum(warm);
        }
        return policy.preparation.weighedWithEarlier(validates ? stopEarly() : descend(), map, source);
    }

    /** With a penalty, the objective decides when the rounds end. */
    private Models descend() {
        double smallGain = options.isSmooth() ? Constants.SMALL_GAIN : Constants.TINY_GAIN;
        rounds.run(
                Round.Part.ALL,
                model -> objective(model, Round.Part.ALL),
                Double.POSITIVE_INFINITY,
                smallGain,
                options.passes.isPresent());
        if (options.isSmooth() && !options.penalty().isNone()) {
            int most = Math.max(2 * rounds.made, source.isRemote() ? Constants.MOST_PASSES : 2 * policy.cheapPasses());
            return new Finish(policy, verdict, map)
                    .boundGap(rounds.best, race.winner().sample().rows.rows, most);
        }
        // Along every direction the penalty alone closes this share of the gap in a round.
        verdict.noteGap(
                options.l2 == 0 ? Double.NaN : rounds.lastChange / -Math.expm1(-2 * options.l2 * rounds.lastReach));
        return rounds.best;
    }

    private double objective(Models model, Round.Part part) {
        return source.measure(model, part, Detail.LOSS).objective(model, options.penalty());
    }

    /** Validation rows say how far to go. All rows then go as far from the start, since the race's large steps have left noise in rare columns. */
    private Models stopEarly() {
        boolean again = options.passes.isPresent() || policy.sampling().heldShare() > Constants.SPARE_ROWS;
        passes.count = !again;
        rounds.run(
                Round.Part.KEPT,
                model -> objective(model, Round.Part.HELD_OUT),
                objective(rounds.best, Round.Part.HELD_OUT),
                Constants.SMALL_GAIN,
                false);
        passes.count = true;
        verdict.noteValidation(rounds.stalled);
        if (!again) {
            return rounds.best;
        }
        double share = Math.pow(
                Math.min(1, (double) source.size() / rounds.best.features() / rounds.best.count()),
                Constants.EARLIER_STOP);
        int length = policy.passes(Math.max(4, rounds.made - rounds.made / 4));
        double step = Math.min(race.winner().candidate().step(), share * rounds.reach / length);
        PreconditionedSample under = race.winner().sample();
        ToDoubleFunction<Models> loss = model -> Measure.of(
                        under.rows.rows, 0, Math.min(sample.size(), Constants.RACE_ROWS), model, options.loss)
                .loss();
        // A few validation rows may favour a step whose noise undoes all that it learns.
        for (int halvings = 0; halvings < Constants.RACED_STEPS; halvings++) {
            Models model = rounds.once(under.start, length, Math.scalb(step, -halvings), Round.Part.ALL);
            if (model != null
                    && (sample.size() > Constants.RACE_ROWS
                            || loss.applyAsDouble(model) <= loss.applyAsDouble(under.start))) {
                return model;
            }
        }
        return under.start;
    }
}
