package dev.lockstep.sgd;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.Require;
import dev.lockstep.internal.Richardson;
import dev.lockstep.internal.Scalars;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an engine is built from.
 *
 * @param bank whether the chains are independent; otherwise their steps double, and make one extrapolated estimate
 * @param start θ₀ and b₀, or null for zeros; features past its end start at zero
 * @param startStep the number of steps counted as already taken
 */
record Settings(
        Loss loss,
        List<Chain> chains,
        boolean bank,
        Average average,
        boolean intercept,
        Precision precision,
        @Nullable LinearModel start,
        long startStep) {
    Settings {
        chains = List.copyOf(chains);
        Require.that(
                !chains.isEmpty() && chains.size() <= Scalars.CHAINS,
                "the number of chains",
                chains.size(),
                "from 1 to " + Scalars.CHAINS);
        StepSize first = chains.get(0).stepSize();
        for (Chain chain : chains) {
            Require.that(
                    chain.stepSize().startingAt(first.initial()).equals(first),
                    "a chain's step size",
                    chain.stepSize(),
                    "of the same decay as " + first);
        }
        if (!bank) {
            boolean doubles = chains.equals(chains.get(0).doubling(Richardson.check(chains.size())));
            Require.that(doubles, "the list of chains", chains, "of steps that double and one l2, to extrapolate");
        }
        Require.that(startStep >= 0 && startStep <= 1L << 62, "startStep", startStep, "from 0 to 2^62");
        if (start != null && !intercept) {
            Require.that(start.intercept() == 0, "the start's intercept", start.intercept(), "0 without an intercept");
        }
    }

    boolean isSolo() {
        return !bank && chains.size() == 1;
    }

    Settings withChains(List<Chain> others, boolean independent) {
        return new Settings(loss, others, independent, average, intercept, precision, start, startStep);
    }
}
