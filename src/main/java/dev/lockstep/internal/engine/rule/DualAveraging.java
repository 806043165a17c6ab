package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import org.jspecify.annotations.Nullable;

/** What all lanes share under dual averaging: λ₁ in the penalty λ₁‖θ‖₁, and whether each feature's step adapts. */
public record DualAveraging(double l1, boolean adaptive) {
    public DualAveraging {
        l1 = Require.notNegative("l1", l1) + 0.0;
    }

    /** Returns null, which means plain SGD, if neither option is set. */
    public static @Nullable DualAveraging of(double l1, boolean adaptive) {
        return l1 == 0 && !adaptive ? null : new DualAveraging(l1, adaptive);
    }

    /** Refuses options that dual averaging does not support. */
    public void check(double decay, int richardson) {
        Require.that(decay == 0, "decay", decay, "0 with " + this);
        Require.that(richardson == 1, "richardson", richardson, "1 with " + this);
    }

    /** The options' names, for messages. */
    @Override
    public String toString() {
        return l1 > 0 ? "l1" : "adaptive steps";
    }
}
