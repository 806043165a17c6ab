package dev.lockstep.internal.train;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.sgd.DivergenceException;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs rounds of passes at the step size that the search chose. Each round starts from the best average so far and is
 * twice as long as the last, until one improves too little.
 */
final class Rounds {
    private final Policy policy;
    private final Passes passes;
    private final Race race;

    Models best;

    /**
     * The number of passes made. {@code stepSum} adds up the step size of each accepted pass, and stopping early acts
     * like a ridge penalty that is inversely proportional to it.
     */
    int made;

    double stepSum;

    /** The relative change of the loss in the last round, and the sum of the sizes of all that round's steps. */
    double lastChange = Double.POSITIVE_INFINITY, lastStepSum;

    /** Whether the loss had stopped falling when the rounds ended. */
    boolean stalled;

    Rounds(Policy policy, Passes passes, Race race) {
        this.policy = policy;
        this.passes = passes;
        this.race = race;
        best = race.winner().model();
        stepSum = race.winner().candidate().step() * race.steps / policy.shardSize();
    }

    /**
     * A round that does not lower the loss is discarded, and the step size is halved.
     *
     * @param loss the loss of the model that won the step-size search
     * @param inFull whether to make all the passes that are allowed
     */
    void run(Round.Part part, ToDoubleFunction<Models> objective, double loss, double smallGain, boolean inFull) {
        int most = policy.mostPasses(part), cheap = policy.cheapPasses();
        int length = Math.min(
                policy.passesFor((policy.source.isRemote() ? Constants.CLUSTER_FACTOR : 1) * Constants.LEAST_STEPS),
                Math.max(1, most / 8));
        for (double backoff = 1; made < most && (inFull || !stalled); ) {
            length = most - made < 2 * length ? most - made : length;
            double step = backoff * step(length);
            Models next = once(best, length, step, part);
            double reached = next == null ? Double.POSITIVE_INFINITY : objective.applyAsDouble(next),
                    gain = loss - reached;
            made += length;
            lastChange = gain == 0 ? 0 : Math.abs(gain / reached);
            lastStepSum = step * length * policy.shardSize();
            stalled = gain > 0
                    ? lastChange <= smallGain * Math.min(Constants.MOST_GAIN_FACTOR, 1 + made / Math.max(2.0, cheap))
                    : backoff < 1 && Double.isFinite(reached);
            Models discarded = gain > 0 ? best : next;
            if (discarded != null && !discarded.equals(race.winner().model())) {
                policy.method.recycle(discarded);
            }
            if (gain > 0) {
                best = requireNonNull(next);
                loss = reached;
                stepSum += length * step;
                // Where one pass is expensive, only the total doubles.
                length = cheap < 4 ? made : 2 * length;
            } else {
                backoff /= 2;
            }
        }
    }

    /** Returns the step size for a round of {@code length} passes. */
    double step(int length) {
        return race.winner().candidate().step()
                * Math.pow(Math.min(1, race.steps / (length * policy.shardSize())), policy.method.decay());
    }

    /** Makes one round, and returns its average; or null if it diverges. */
    @Nullable
    Models once(Models from, int length, double step, Round.Part part) {
        Method method = policy.method;
        Method.Candidate candidate =
                new Method.Candidate(step, race.winner().candidate().momentum());
        double size = policy.shardSize()
                * (part == Round.Part.KEPT ? 1 - policy.sampling().heldShare() : 1);
        Averaging averaging = policy.averaging(length * size);
        if (policy.options.average != null) {
            averaging = averaging.startingAt(Math.max(0, averaging.from() - (long) (passes.made * size)));
        }
        Engine engine = method.engine(candidate, new Decay(0, 1), averaging, from);
        try {
            return method.estimate(passes.make(
                    length, part, method.limit(race.winner().sample(), candidate), () -> new FixedStep(engine)));
        } catch (DivergenceException e) {
            return null;
        } finally {
            method.recycle(engine);
        }
    }
}
