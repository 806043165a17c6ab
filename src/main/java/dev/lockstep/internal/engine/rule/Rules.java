package dev.lockstep.internal.engine.rule;

import dev.lockstep.sgd.Loss;
import java.util.List;

/** Finds the rule for a loss. */
public final class Rules {
    private Rules() {}

    /** Returns a standard loss's name, or the empty string for a user's own. */
    public static String nameOf(Loss loss) {
        return PlainRule.isStandard(loss) ? loss.toString() : "";
    }

    /** Only softmax has a use for the number of classes. */
    public static Rule of(Loss loss, int classes, List<StepAndPenalty> chains, boolean isBank) {
        return SoftmaxLoss.is(loss) ? new SoftmaxRule(classes, chains, isBank) : new PlainRule(loss, chains, isBank);
    }

    /** Returns the rule at another step size, for any but a bank. The momentum step keeps its ratio to it. */
    public static Rule withStep(Rule rule, double step) {
        StepAndPenalty first = rule.chains().get(0);
        return rule.momentumStep().isPresent()
                ? AcceleratedRule.of(step, rule.momentumStep().getAsDouble() * (step / first.step()))
                        .withRestarts(rule.restarts())
                : of(
                        rule.loss(),
                        rule.classes(),
                        new StepAndPenalty(step, first.l2())
                                .doubling(rule.chains().size()),
                        false);
    }
}
