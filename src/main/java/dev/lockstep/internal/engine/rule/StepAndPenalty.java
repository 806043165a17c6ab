package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import java.util.List;
import java.util.stream.Stream;

/** One lane's hyperparameters: its first step size γ, and its λ in the penalty (λ/2)‖θ‖². */
public record StepAndPenalty(double step, double l2) {
    public StepAndPenalty {
        Require.positive("the step size", step);
        Require.notNegative("l2", l2);
    }

    /** Requires γλ below 1, since plain SGD multiplies the weights by 1 − γλ. */
    public void requireShrinking() {
        Require.that(step * l2 < 1, "the step size times l2", step + " * " + l2, "below 1");
    }

    /** Returns the first {@code chains} of the settings at γ, 2γ and 4γ. */
    public List<StepAndPenalty> doubling(int chains) {
        Stream<StepAndPenalty> ladder = Stream.iterate(this, chain -> new StepAndPenalty(2 * chain.step, l2));
        return ladder.limit(chains).toList();
    }
}
