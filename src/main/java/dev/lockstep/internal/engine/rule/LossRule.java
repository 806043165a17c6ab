package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import dev.lockstep.sgd.Loss;
import java.util.List;

/** Chains of SGD on a loss. They are a bank, or else have steps that double and are extrapolated. */
public interface LossRule extends Rule {
    int MOST_CHAINS = 16;

    /** Returns a copy, once the chains have proved to make a bank or an extrapolation. */
    static List<Pace> checked(List<Pace> chains, boolean isBank) {
        Require.within("the number of chains", chains.size(), 1, MOST_CHAINS);
        if (!isBank) {
            boolean doubles = chains.equals(chains.get(0).doubling(Richardson.check(chains.size())));
            Require.that(doubles, "the list of chains", chains, "of steps that double and one l2, to extrapolate");
        }
        return List.copyOf(chains);
    }

    Loss loss();

    @Override
    default int lanesPerOutput() {
        return isBank() ? 1 : chains().size();
    }

    @Override
    default double share(int k) {
        return Richardson.weight(lanesPerOutput(), k);
    }

    /** Returns the rule that extrapolates from so many of these chains. */
    LossRule select(int first, int count);
}
