package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.StepAndPenalty;

/**
 * What sets one chain of a {@link Bank} apart. Immutable.
 *
 * @param stepSize its step size
 * @param l2 its λ in the penalty (λ/2)‖θ‖²
 */
public record Chain(StepSize stepSize, double l2) {
    /**
     * Checks the pair.
     *
     * @throws IllegalArgumentException if l2 is negative, or its product with the first step is not below 1, which
     *     holds under dual averaging too
     */
    public Chain {
        new StepAndPenalty(Require.given("stepSize", stepSize).initial(), l2).requireShrinking();
    }
}
