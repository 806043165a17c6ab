package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.OptionalDouble;

/** An update rule: how a row's scores update the lanes, and how the lanes' averages combine into outputs. Immutable. */
public interface Rule {
    int MOST_CHAINS = 16;

    /**
     * Checks the chains and returns a copy. Unless they are a bank, their step sizes must double from each to the next.
     */
    static List<StepAndPenalty> checked(List<StepAndPenalty> chains, boolean isBank) {
        Require.within("the number of chains", chains.size(), 1, MOST_CHAINS);
        if (!isBank) {
            boolean doubles = chains.equals(chains.get(0).doubling(Richardson.check(chains.size())));
            Require.that(doubles, "the list of chains", chains, "of steps that double and one l2, to extrapolate");
        }
        return List.copyOf(chains);
    }

    Loss loss();

    /** Returns the rule that extrapolates from {@code count} of these chains. */
    Rule select(int first, int count);

    /** Each lane's step size and penalty. */
    List<StepAndPenalty> perLane();

    /** The number of consecutive outputs that score the classes of one model; 1 if a model has a single score. */
    default int classes() {
        return 1;
    }

    /**
     * The number of consecutive lanes whose weighted sum is one iterate. The weights are in {@link Lanes#MIX_WEIGHT}.
     */
    default int sequences() {
        return 1;
    }

    /**
     * Sets the lanes' weights in their iterates after this many steps. A rule that changes them does so in
     * {@link #setDerivatives} too.
     */
    default void setMixWeights(Lanes lanes, long steps) {}

    /** One element of {@link #perLane}, without building the list. */
    default StepAndPenalty ofLane(int lane) {
        return chains().get(lane / classes());
    }

    /** Each chain's step size and penalty. A chain has {@link #classes} times {@link #sequences} lanes. */
    default List<StepAndPenalty> chains() {
        return perLane();
    }

    /** The first chain's α, under acceleration. */
    default OptionalDouble momentumStep() {
        return OptionalDouble.empty();
    }

    Labels labels();

    /** Whether the loss's derivative is bounded over all scores. */
    boolean hasBoundedDerivative();

    /** Whether its momentum is the default one, which {@link AdaptiveRestart} lowers. */
    default boolean restarts() {
        return false;
    }

    /**
     * Sets each lane's derivative from the scores of the row for step number {@code step}. Changes no weights. Returns
     * the sum of |ℓ′| over the live chains, or may return 0 if ℓ′ is bounded.
     */
    double setDerivatives(Lanes lanes, long step, double label);

    /**
     * Whether the rule is a single lane that steps along the loss's own derivative. Its sweeps are then vectorized
     * across features.
     */
    default boolean isSingle() {
        return false;
    }

    /** How many lanes make one output. */
    default int lanesPerOutput() {
        return isBank() ? 1 : chains().size();
    }

    /** The k-th of an output's lanes. */
    default int lane(int output, int k) {
        return output * lanesPerOutput() + k;
    }

    /** The weight of an output's k-th lane in that output. */
    default double share(int k) {
        return Richardson.weight(lanesPerOutput(), k);
    }

    /** Whether the chains are independent, so that one may diverge while the others go on. */
    boolean isBank();

    /** Whether shards of the two rules may be merged. */
    default boolean isLike(Rule other) {
        return equals(other);
    }
}
