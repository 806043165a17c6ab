package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.layout.Layout;
import dev.lockstep.internal.engine.layout.Layouts;
import dev.lockstep.internal.engine.layout.StripedLayout;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.Schedule;
import dev.lockstep.internal.engine.rule.Stability;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.simd.Lanes;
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
    /** θ₀ and b₀, with zeros past a model's end, and the steps that count as already taken. Every chain starts alike. */
    public record Start(Models models, long steps) {
        public static final Start ZERO = new Start(new Models(Model.ZERO), 0);

        public Model of(int lane) {
            return models.get(lane % models.count());
        }

        public void check(boolean intercept) {
            Require.that(steps >= 0 && steps <= 1L << 62, "startStep", steps, "from 0 to 2^62");
            for (Model model : models.list()) {
                Require.that(
                        intercept || model.intercept == 0,
                        "the start's intercept",
                        model.intercept,
                        "0 without an intercept");
            }
        }
    }

    public Settings {
        start.check(intercept);
        Require.same("the number of models to start from", start.models.count(), rule.classes(), "the rule");
        if (dual == null) {
            rule.perLane().forEach(StepAndPenalty::requireShrinking);
        } else {
            Require.that(rule.classes() == 1, "the loss", "softmax", "another with " + dual);
            dual.check(decay.power(), rule.lanesPerOutput());
            Require.that(start.steps == 0, "startStep", start.steps, "0 with " + dual);
        }
    }

    /** Makes an engine's layouts, which may reuse the memory of a spare one. */
    Layouts layouts(int features, @Nullable Layout spare) {
        if (rule.isSingle() && dual == null) {
            Kernel dense = Kernel.of(new Kernel.Options(features, false, rule, decay, averaging, intercept));
            return Layouts.ofKernels(
                    dense, Kernel.of(new Kernel.Options(features, true, rule, decay, averaging, intercept)), precision);
        }
        Lanes lanes = new Lanes(rule.perLane().size(), rule.isSingle());
        Schedule schedule = new Schedule(rule, decay, averaging, dual == null);
        Stepper stepper = new Stepper(rule, lanes, schedule, new Stability(rule, lanes), intercept);
        return dual != null
                ? Layouts.ofDual(stepper, features, dual)
                : Layouts.ofLanes(stepper, features, precision, spare);
    }

    /** An upper bound on the bytes that this many lanes of softmax take. */
    public static double bytesOfClasses(int lanes, int features) {
        return (double) features
                * Double.BYTES
                * (3.0 * lanes + 2 * Lanes.WIDTH + (StripedLayout.suits(features) ? 2 * lanes + 7 : 0));
    }

    /** The schema of the engine's models. */
    Schema schema() {
        return new Schema(hashing, Rules.nameOf(rule.loss()), false, null);
    }

    /** Whether shards of the two may be merged. */
    boolean isLike(Settings other) {
        boolean sameClock = decay.equals(other.decay) && averaging.equals(other.averaging);
        boolean sameState = Objects.equals(dual, other.dual) && Objects.equals(hashing, other.hashing);
        return sameClock && sameState && intercept == other.intercept && rule.isLike(other.rule);
    }

    Settings withStep(double step, Decay otherDecay) {
        Require.that(
                rule.momentumStep().isEmpty() || otherDecay.power() == 0,
                "decay",
                otherDecay.power(),
                "0 with acceleration");
        return new Settings(
                Rules.withStep(rule, step), dual, otherDecay, averaging, intercept, precision, start, hashing);
    }

    Settings with(Rule other) {
        Start padded = new Start(start.models.padded(other.classes()), start.steps);
        return new Settings(other, dual, decay, averaging, intercept, precision, padded, hashing);
    }

    Settings with(Rule otherRule, Averaging otherAveraging, Start otherStart) {
        return new Settings(otherRule, dual, decay, otherAveraging, intercept, precision, otherStart, null);
    }
}
