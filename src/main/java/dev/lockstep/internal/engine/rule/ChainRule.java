package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.simd.Scalars.DERIVATIVE_LIMIT;
import static dev.lockstep.internal.simd.Scalars.MAINTENANCE;
import static dev.lockstep.internal.simd.Scalars.STEPS;
import static dev.lockstep.internal.simd.Scalars.count;
import static dev.lockstep.internal.simd.Scalars.setCount;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.ChainStep;
import dev.lockstep.internal.simd.LossKind;
import dev.lockstep.internal.simd.Sigmoid;
import dev.lockstep.sgd.Loss;
import org.jspecify.annotations.Nullable;

/**
 * A single chain's whole step between the dot product and the update: the loss, the decay and the check for a blow-up.
 * Immutable.
 */
public final class ChainRule extends ChainStep {
    public final Labels labels;

    /** Whether the loss's derivative is unbounded, so that the chain needs its blow-up monitor. */
    public final boolean monitored;

    private final Loss loss;
    private final @Nullable LossKind kind;
    private final @Nullable Decay decay;
    private final boolean signs;

    /** The distance from the monitor's state to the scalars. */
    private final int monitorGap;

    public ChainRule(Rule rule, Schedule schedule, boolean intercept, Precision weights, int monitorGap) {
        super(
                rule.ofLane(0).step(),
                rule.ofLane(0).l2(),
                intercept,
                rule.loss() instanceof StandardLoss standard ? standard.delta() : 0,
                schedule.growth,
                schedule.rise,
                weights == Precision.FLOAT,
                rule.ofLane(0).step() * schedule.decay.factorAfter(1L << 40));
        this.monitorGap = monitorGap;
        loss = rule.loss();
        kind = loss instanceof StandardLoss standard ? standard.kind() : null;
        decay = schedule.decay.power() == 0 ? null : schedule.decay;
        labels = rule.labels();
        signs = labels.signs();
        monitored = !rule.hasBoundedDerivative();
    }

    /**
     * Returns the loss if a sweep can have it compiled in, which takes a standard loss and a constant step size.
     * Otherwise returns null.
     */
    public @Nullable LossKind inlinableLoss() {
        return decay == null ? kind : null;
    }

    /** Whether a row can take the fast path, and has a valid label. */
    public boolean accepts(double[] s, int at, double score, double label, double weight) {
        return fitsFastPath(s, at, score, label, weight) && (!signs || Math.abs(label) == 1);
    }

    /**
     * As {@link #move}, from the row's score. The derivative is computed first, so nothing has changed if a user's loss
     * throws.
     */
    public double step(double[] s, int at, double score, double label, double weight) {
        double gain = decay == null ? minusStep : minusStep * decay.factorAfter(count(s, at + STEPS));
        if (kind == LossKind.LOGISTIC) {
            // The derivative's sign is moved into the weight, which takes one multiplication off the critical path.
            return move(s, at, Sigmoid.of(-label, score), -label * weight, gain, true);
        }
        double derivative = kind != null ? kind.derivative(label, score, delta) : loss.derivative(label, score);
        // Blow-up detection costs the fast path only this comparison, which is off the critical path.
        if (monitored && Math.abs(derivative) > s[at + DERIVATIVE_LIMIT]) {
            observe(s, at, derivative, score, label);
        }
        return move(s, at, derivative, weight, gain, true);
    }

    @Override
    protected void observe(double[] s, int at, double derivative, double score, double label) {
        s[at + DERIVATIVE_LIMIT] = 2 * Math.abs(derivative);
        if (BlowUpMonitor.observe(s, at - monitorGap, count(s, at + STEPS), derivative, score, label)) {
            setCount(s, at + MAINTENANCE, count(s, at + STEPS) + 1);
        }
    }
}
