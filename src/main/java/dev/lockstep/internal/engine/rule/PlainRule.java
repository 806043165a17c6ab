package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Sigmoid;
import dev.lockstep.sgd.Loss;
import java.util.List;

/** A loss of one score, with a chain in each lane. */
public record PlainRule(Loss loss, List<StepAndPenalty> perLane, boolean isBank) implements Rule {
    private static final Loss LOGISTIC = Loss.logistic();

    public PlainRule {
        loss = LOGISTIC.equals(loss) ? LOGISTIC : loss;
        perLane = Rule.checked(perLane, isBank);
        Require.that(
                !SoftmaxLoss.is(loss),
                "the loss",
                loss,
                "one of a single score here; softmax has Sgd.Builder.buildSoftmax");
    }

    /** Whether the loss is built in. One of the user's own cannot be stored, and may have no {@code equals}. */
    public static boolean isStandard(Loss loss) {
        return loss instanceof StandardLoss || SoftmaxLoss.is(loss);
    }

    @SuppressWarnings("ReferenceEquality") // The constructor has replaced any equal loss with the constant.
    public boolean isLogistic() {
        return loss == LOGISTIC;
    }

    @Override
    public boolean hasBoundedDerivative() {
        return loss instanceof StandardLoss && !loss.equals(Loss.squared());
    }

    @Override
    public double setDerivatives(Lanes lanes, long step, double label) {
        if (isLogistic()) {
            Sigmoid.SWEEPS.derivatives(lanes.first, label);
            for (int g = 1; g < lanes.groups.length; g++) {
                Sigmoid.SWEEPS.derivatives(lanes.groups[g], label);
            }
            return 0;
        }
        double sum = 0;
        for (int k = 0; k < lanes.count; k++) {
            boolean live = lanes.get(Lanes.STEP, k) != 0;
            double derivative = live ? loss.derivative(label, lanes.get(Lanes.SCORE, k)) : 0;
            lanes.set(Lanes.DERIVATIVE, k, derivative);
            sum += Math.abs(derivative);
        }
        return sum;
    }

    @Override
    public boolean isSingle() {
        return !isBank && perLane.size() == 1;
    }

    @Override
    public Labels labels() {
        return Labels.of(loss);
    }

    @Override
    public boolean isLike(Rule rule) {
        return rule instanceof PlainRule other
                && (isStandard(loss) ? loss.equals(other.loss) : loss.getClass() == other.loss.getClass())
                && perLane.equals(other.perLane)
                && isBank == other.isBank;
    }

    @Override
    public Rule select(int first, int count) {
        return new PlainRule(loss, perLane.subList(first, first + count), false);
    }
}
