package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.sgd.Hashing;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that an engine is built from.
 *
 * @param dual null for plain SGD
 * @param hashing only handed on to the models
 */
public record Settings(
        Rule rule,
        @Nullable DualAveraging dual,
        Decay decay,
        Averaging averaging,
        boolean intercept,
        Precision precision,
        Start start,
        @Nullable Hashing hashing) {
    /** θ₀ and b₀ of every lane, with zeros past the model's end, and the steps that count as already taken. */
    public record Start(Model model, long steps) {
        public static final Start ZERO = new Start(Model.ZERO, 0);
    }

    public Settings {
        Require.that(start.steps >= 0 && start.steps <= 1L << 62, "startStep", start.steps, "from 0 to 2^62");
        double bias = start.model.intercept;
        Require.that(intercept || bias == 0, "the start's intercept", bias, "0 without an intercept");
        if (dual == null) {
            rule.paces().forEach(Pace::requireShrinking);
        } else {
            dual.check(decay.power(), rule.lanesPerOutput());
            Require.that(start.steps == 0, "startStep", start.steps, "0 with " + dual);
        }
    }

    /** Whether shards of the two may be merged. */
    boolean isLike(Settings other) {
        boolean sameClock = decay.equals(other.decay) && averaging.equals(other.averaging);
        boolean sameState = Objects.equals(dual, other.dual) && Objects.equals(hashing, other.hashing);
        return sameClock && sameState && intercept == other.intercept && rule.isLike(other.rule);
    }

    Settings with(Rule other) {
        return new Settings(other, dual, decay, averaging, intercept, precision, start, hashing);
    }

    Settings with(Averaging otherAveraging, Start otherStart) {
        return new Settings(rule, dual, decay, otherAveraging, intercept, precision, otherStart, null);
    }
}
