package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rule;

/** All that an engine is built from. */
public record Settings(
        Rule rule, Decay decay, Averaging averaging, boolean intercept, Precision precision, Start start) {
    /** θ₀ and b₀ of every lane, with zeros past the model's end, and the steps that count as already taken. */
    public record Start(Model model, long steps) {
        public static final Start ZERO = new Start(Model.ZERO, 0);
    }

    public Settings {
        Require.that(start.steps >= 0 && start.steps <= 1L << 62, "startStep", start.steps, "from 0 to 2^62");
        double bias = start.model.intercept;
        Require.that(intercept || bias == 0, "the start's intercept", bias, "0 without an intercept");
    }

    /** Whether shards of the two may be merged. */
    boolean isLike(Settings other) {
        boolean sameClock = decay.equals(other.decay) && averaging.equals(other.averaging);
        return sameClock && intercept == other.intercept && rule.isLike(other.rule);
    }

    Settings with(Rule other) {
        return new Settings(other, decay, averaging, intercept, precision, start);
    }
}
