package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import java.util.List;
import java.util.stream.Stream;

/** What sets one lane apart: its first step size γ, and its λ in the penalty (λ/2)‖θ‖². */
public record StepAndPenalty(double step, double l2) {
    public StepAndPenalty {
        Require.positive("the step size", step);
        Require.notNegative("l2", l2);
    }

    /** Plain SGD multiplies the weights by 1 − γλ. */
    public void requireShrinking() {
        Require.that(step * l2 < 1, "the step size times l2", step + " * " + l2, "below 1");
    }

    /** Returns this and those at 2γ and 4γ, so many in all. */
    public List<StepAndPenalty> doubling(int chains) {
        Stream<StepAndPenalty> ladder = Stream.iterate(this, chain -> new StepAndPenalty(2 * chain.step, l2));
        return ladder.limit(chains).toList();
    }
}
