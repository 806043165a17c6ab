package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Sigmoid;
import dev.lockstep.sgd.Loss;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plain SGD in each lane. The chains are a bank, or else have steps that double and make one extrapolated output. */
public record PlainRule(Loss loss, List<Pace> paces, boolean isBank) implements Rule {
    public static final int MOST_CHAINS = 16;
    private static final Loss LOGISTIC = Loss.logistic();

    public PlainRule {
        loss = LOGISTIC.equals(loss) ? LOGISTIC : loss;
        paces = List.copyOf(paces);
        Require.within("the number of chains", paces.size(), 1, MOST_CHAINS);
        if (!isBank) {
            boolean doubles = paces.equals(paces.get(0).doubling(Richardson.check(paces.size())));
            Require.that(doubles, "the list of chains", paces, "of steps that double and one l2, to extrapolate");
        }
    }

    /** Whether the loss is built in. One of the user's own cannot be stored, and may have no {@code equals}. */
    public static boolean isStandard(Loss loss) {
        return loss instanceof StandardLoss;
    }

    @SuppressWarnings("ReferenceEquality") // The constructor has put the constant in for its equals.
    public boolean isLogistic() {
        return loss == LOGISTIC;
    }

    @Override
    public void setSlopes(Lanes lanes, long step, double label) {
        if (isLogistic()) {
            Sigmoid.SWEEPS.slopes(lanes.first, label);
            for (int g = 1; g < lanes.groups.length; g++) {
                Sigmoid.SWEEPS.slopes(lanes.groups[g], label);
            }
            return;
        }
        for (int k = 0; k < lanes.count; k++) {
            boolean live = lanes.get(Lanes.STEP, k) != 0;
            lanes.set(Lanes.SLOPE, k, live ? loss.derivative(label, lanes.get(Lanes.SCORE, k)) : 0);
        }
    }

    @Override
    public @Nullable Loss loneLoss() {
        return isBank || paces.size() > 1 ? null : loss;
    }

    @Override
    public Labels labels() {
        return Labels.of(loss);
    }

    @Override
    public int lanesPerOutput() {
        return isBank ? 1 : paces.size();
    }

    @Override
    public double share(int k) {
        return Richardson.weight(lanesPerOutput(), k);
    }

    @Override
    public boolean isLike(Rule rule) {
        return rule instanceof PlainRule other
                && (isStandard(loss) ? loss.equals(other.loss) : loss.getClass() == other.loss.getClass())
                && paces.equals(other.paces)
                && isBank == other.isBank;
    }

    /** Returns the rule that extrapolates from so many of these chains. */
    public PlainRule select(int first, int chains) {
        return new PlainRule(loss, paces.subList(first, first + chains), false);
    }
}
