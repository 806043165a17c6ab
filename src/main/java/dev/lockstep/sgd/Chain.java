package dev.lockstep.sgd;

import dev.lockstep.internal.Require;
import java.util.List;
import java.util.stream.IntStream;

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
     * @throws IllegalArgumentException if l2 is negative, or its product with the first step is not below 1
     */
    public Chain {
        Require.notNegative("l2", l2);
        Require.that(stepSize.initial() * l2 < 1, "the step size times l2", stepSize.initial() + " * " + l2, "below 1");
    }

    /** Returns this chain and those at 2γ and 4γ, so many in all. */
    List<Chain> doubling(int chains) {
        return IntStream.range(0, chains)
                .mapToObj(k -> new Chain(stepSize.startingAt(stepSize.initial() * (1 << k)), l2))
                .toList();
    }
}
