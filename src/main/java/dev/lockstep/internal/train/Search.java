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

/**
 * A run with no given step size, on rows that can be read repeatedly. Successive halving chooses the step size, and the
 * kind of problem decides the stopping rule.
 */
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

    /** The coordinates of the models in this search. */
    final Scaling map;

    Search(Policy policy, Passes passes, Verdict verdict) {
        this.policy = policy;
        this.passes = passes;
        this.verdict = verdict;
        options = policy.options;
        source = policy.source;
        Sample drawn = source.sample(policy.sampling());
        sample = drawn.joined();
        policy.chooseRbfMap(() -> sample);
        validates = !policy.isNarrow()
                && !options.intervals
                && options.penalty().isNone()
                && drawn.heldOut().size() >= Constants.FEWEST_VALIDATION_ROWS;
        int kept = validates ? drawn.kept().size() : sample.size();
        // A penalty applies to the scaled weights, which rules out a preconditioner. RBF features need none.
        boolean fixed = !options.penalty().isNone() || options.kernel;
        race = new Race(
                policy,
                (fixed ? Stream.of(false) : validates ? Stream.of(false, true) : Stream.of(true))
                        .map(scalesRareUp -> new PreconditionedSample(
                                policy.preparation,
                                source.statistics(),
                                policy.order(),
                                sample,
                                kept,
                                fixed ? null : policy.preconditioner(sample, scalesRareUp),
                                scalesRareUp))
                        .toList());
        policy.preparation.findings.trials.addAll(race.trials());
        map = race.winner().sample().map;
        rounds = new Rounds(policy, passes, race);
        policy.arrange(
                map, rounds.best.features(), validates ? policy.sampling().heldShare() : 0, policy.passes(4));
    }

    /** Returns the chosen step size, in scaled coordinates. */
    Method.Candidate step() {
        return Race.toScaled(race.winner());
    }

    Models run() {
        if (policy.isNarrow() || options.intervals) {
            int length = policy.passes(policy.passesFor(Constants.LEAST_STEPS));
            Models warm = Objects.requireNonNullElse(
                    rounds.once(rounds.best, length, rounds.step(length), Round.Part.ALL), rounds.best);
            return new Finish(policy, verdict, map).toOptimum(warm);
        }
        return policy.preparation.blendWithEarlier(validates ? stopEarly() : descend(), map, source);
    }

    /** With a penalty or too few validation rows, the training objective decides when the rounds end. */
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
        // The L2 penalty alone shrinks the gap by the fraction 1 − exp(−2λΣγ) in a round, in every direction.
        verdict.noteGap(
                options.l2 == 0 ? Double.NaN : rounds.lastChange / -Math.expm1(-2 * options.l2 * rounds.lastStepSum));
        return rounds.best;
    }

    private double objective(Models model, Round.Part part) {
        return source.measure(model, part, Detail.LOSS).objective(model, options.penalty());
    }

    /**
     * Stops early on the validation rows, and then usually retrains on all rows to about the same sum of step sizes.
     * The retraining starts afresh, since the search's large steps have left noise in the weights of rare columns.
     */
    private Models stopEarly() {
        boolean retrains = options.passes.isPresent() || policy.sampling().heldShare() > Constants.SPARE_ROWS;
        passes.contributes = !retrains;
        rounds.run(
                Round.Part.KEPT,
                model -> objective(model, Round.Part.HELD_OUT),
                objective(rounds.best, Round.Part.HELD_OUT),
                Constants.SMALL_GAIN,
                false);
        passes.contributes = true;
        verdict.noteValidation(rounds.stalled);
        if (!retrains) {
            return rounds.best;
        }
        double share = Math.pow(
                Math.min(1, (double) source.size() / rounds.best.features() / rounds.best.count()),
                Constants.EARLIER_STOP);
        int length = policy.passes(Math.max(4, rounds.made - rounds.made / 4));
        double step = Math.min(race.winner().candidate().step(), share * rounds.stepSum / length);
        PreconditionedSample preconditioned = race.winner().sample();
        ToDoubleFunction<Models> loss = model -> Measure.of(
                        preconditioned.rows.rows, 0, Math.min(sample.size(), Constants.RACE_ROWS), model, options.loss)
                .loss();
        // A few validation rows may favour a step whose noise outweighs its progress.
        for (int halvings = 0; halvings < Constants.RACED_STEPS; halvings++) {
            Models model = rounds.once(preconditioned.start, length, Math.scalb(step, -halvings), Round.Part.ALL);
            if (model != null
                    && (sample.size() > Constants.RACE_ROWS
                            || loss.applyAsDouble(model) <= loss.applyAsDouble(preconditioned.start))) {
                return model;
            }
        }
        return preconditioned.start;
    }
}
