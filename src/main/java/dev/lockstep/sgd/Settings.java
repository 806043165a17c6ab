package dev.lockstep.sgd;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.Require;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an engine is built from. The chains share the step size's decay, but not its initial value.
 *
 * @param start θ₀ and b₀, or null for zeros; features past its end start at zero
 * @param startStep the number of steps counted as already taken
 */
record Settings(
        Loss loss,
        StepSize stepSize,
        List<Chain> chains,
        Average average,
        boolean intercept,
        Precision precision,
        @Nullable LinearModel start,
        long startStep) {

    /** One chain's γ and λ. */
    record Chain(double step, double l2) {
        Chain {
            Require.that(step * l2 < 1, "the step size times l2", step + " * " + l2, "below 1");
            Require.positive("the step size", step);
        }
    }

    Settings {
        if (start != null && !intercept) {
            Require.that(start.intercept() == 0, "the start's intercept", start.intercept(), "0 without an intercept");
        }
    }
}
