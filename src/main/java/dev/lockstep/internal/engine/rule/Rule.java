package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.OptionalDouble;

/** An update rule: which way a row's scores move the lanes, and how the lanes' averages make the outputs. Immutable. */
public interface Rule {
    int MOST_CHAINS = 16;

    /** Returns a copy, once the chains have proved to be a bank, or else to have steps that double. */
    static List<StepAndPenalty> checked(List<StepAndPenalty> chains, boolean isBank) {
        Require.within("the number of chains", chains.size(), 1, MOST_CHAINS);
        if (!isBank) {
            boolean doubles = chains.equals(chains.get(0).doubling(Richardson.check(chains.size())));
            Require.that(doubles, "the list of chains", chains, "of steps that double and one l2, to extrapolate");
        }
        return List.copyOf(chains);
    }

    Loss loss();

    /** Returns the rule that extrapolates from so many of these chains. */
    Rule select(int first, int count);

    /** One for each lane. */
    List<StepAndPenalty> perLane();

    /** How many outputs in a row score the classes of one model; 1 where a model has a single score. */
    default int classes() {
        return 1;
    }

    /** How many lanes in a row make one iterate, each counting by its emphasis. */
    default int sequences() {
        return 1;
    }

    /** Sets the emphases that hold after so many steps. A rule that changes them does so in {@link #setSlopes} too. */
    default void setEmphases(Lanes lanes, long steps) {}

    /** One of the {@link #perLane}, without making their list. */
    default StepAndPenalty ofLane(int lane) {
        return chains().get(lane / classes());
    }

    /** One for each {@link #classes} times {@link #sequences} lanes. */
    default List<StepAndPenalty> chains() {
        return perLane();
    }

    /** The first chain's α, under acceleration. */
    default OptionalDouble momentumStep() {
        return OptionalDouble.empty();
    }

    Labels labels();

    /** Whether no score can make the loss's slope pass some bound. */
    boolean hasBoundedSlope();

    /** Whether its momentum is the default one, which {@link AdaptiveRestart} lowers. */
    default boolean restarts() {
        return false;
    }

    /**
     * Sets each lane's slope from the scores of a row, which is to be step number {@code step}. Moves nothing. Returns the sum of the
     * magnitudes of the live chains' ℓ′, which may be left at 0 if that is bounded.
     */
    double setSlopes(Lanes lanes, long step, double label);

    /** Whether the rule is one lane, whose slope is the loss's derivative. Its features then go in the vectors. */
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

    /** What the average of an output's k-th lane counts in it. */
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
