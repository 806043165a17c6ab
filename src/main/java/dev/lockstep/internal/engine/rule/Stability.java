package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.engine.rule.BlowUpMonitor.SIZE;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Scalars;
import java.nio.DoubleBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Monitors an engine's chains, if their errors can grow exponentially. The loops over rows only compare with its
 * limits. All other work happens on the rare rows that pass a limit, and in the maintenance at the end of a window.
 */
public final class Stability {
    private final Rule rule;
    private final Lanes lanes;

    /**
     * {@code chains} is the number of monitors, whose state starts at {@code monitors[first]}. It is 0 if the loss's
     * derivative is bounded, as the weights then grow at most linearly.
     */
    private final int chains, first, derivativeLimit;

    private final double[] monitors;
    private final @Nullable AdaptiveRestart restart;

    public Stability(Rule rule, Lanes lanes) {
        this(rule, lanes, new double[rule.chains().size() * SIZE], 0);
    }

    public Stability(Rule rule, Lanes lanes, double[] monitors, int first) {
        this.rule = rule;
        this.lanes = lanes;
        this.monitors = monitors;
        this.first = first;
        chains = rule.hasBoundedDerivative() ? 0 : rule.chains().size();
        derivativeLimit = lanes.clock + Scalars.DERIVATIVE_LIMIT;
        restart = rule.restarts() ? new AdaptiveRestart() : null;
    }

    public void reset() {
        for (int chain = 0; chain < chains; chain++) {
            BlowUpMonitor.reset(monitors, first + chain * SIZE, lanes.steps());
        }
        if (restart != null) {
            restart.reset(lanes.steps());
        }
        resample();
    }

    /** Makes the monitors see the next row, whatever its derivative. */
    public void resample() {
        lanes.first[derivativeLimit] = chains > 0 ? 0 : Double.POSITIVE_INFINITY;
    }

    /**
     * Shows the monitors a row whose derivatives have been set and have this total magnitude. A blow-up makes
     * maintenance due right after this step.
     */
    void observe(double derivatives, double label) {
        lanes.first[derivativeLimit] = 2 * derivatives;
        for (int chain = 0; chain < chains; chain++) {
            int lane = chain * rule.sequences();
            double score = lanes.get(Lanes.SCORE, lane),
                    derivative = rule.sequences() == 1 ? lanes.get(Lanes.DERIVATIVE, lane) : score - label;
            if (lanes.get(Lanes.STEP, lane) != 0
                    && BlowUpMonitor.observe(monitors, first + chain * SIZE, lanes.steps(), derivative, score, label)) {
                Scalars.setCount(lanes.first, lanes.clock + Scalars.MAINTENANCE, lanes.steps() + 1);
            }
        }
    }

    public boolean hasBlownUp(int lane) {
        return chains > 0 && BlowUpMonitor.hasBlownUp(monitors, first + lane / rule.sequences() * SIZE);
    }

    /** Whether a chain of a bank, or any chain of another rule, seems to be blowing up. */
    public boolean suspects(int chain) {
        for (int k = 0; k < chains; k++) {
            if ((k == chain || !rule.isBank()) && suspicion(k, lanes.steps()) > 0) {
                return true;
            }
        }
        return false;
    }

    private double suspicion(int chain, long steps) {
        return BlowUpMonitor.suspicion(monitors, first + chain * SIZE, steps);
    }

    /** Ends any window that ends with this step. Returns whether the momentum must restart. */
    public boolean endWindows() {
        long steps = lanes.steps();
        for (int chain = 0; chain < chains && steps % BlowUpMonitor.WINDOW == 0; chain++) {
            BlowUpMonitor.endWindow(monitors, first + chain * SIZE);
            resample();
        }
        boolean restarts = restart != null && steps % AdaptiveRestart.WINDOW == 0 && restart.endWindow(steps);
        setMomentumStep();
        return restarts;
    }

    private void setMomentumStep() {
        if (restart != null) {
            lanes.set(Lanes.STEP, 1, rule.ofLane(1).step() * restart.factor());
        }
    }

    /** Whether a row's weighted squared error is so large that {@link #weightOf} must check it. */
    boolean isLarge(double error) {
        return restart != null && restart.isLarge(error);
    }

    void addError(double error) {
        if (restart != null) {
            restart.add(error);
        }
    }

    /** The weight to step a scored row with: its own, unless its error is large and the step would overshoot. */
    double weightOf(RowView row, double intercept) {
        double residual = lanes.get(Lanes.SCORE, 0) - row.label, squaredNorm = intercept;
        if (!isLarge(row.weight * residual * residual)) {
            return row.weight;
        }
        for (int at = row.from; at < row.to; at++) {
            squaredNorm += row.value(at) * row.value(at);
        }
        return Math.min(row.weight, 1 / (lanes.get(Lanes.STEP, 0) * squaredNorm));
    }

    /** Copies the state of another instance for the same rule. */
    public void copy(Stability other) {
        lanes.first[derivativeLimit] = other.lanes.first[other.derivativeLimit];
        System.arraycopy(other.monitors, other.first, monitors, first, chains * SIZE);
        copyRestart(other.restart);
    }

    private void copyRestart(@Nullable AdaptiveRestart other) {
        if (restart != null && other != null) {
            System.arraycopy(other.state, 0, restart.state, 0, restart.state.length);
            setMomentumStep();
        }
    }

    /**
     * Keeps the longer suspicion and the smaller momentum step. {@code steps} is this shard's count before the merge.
     */
    public void merge(Stability other, long steps) {
        for (int k = 0; k < chains; k++) {
            double longer = Math.max(suspicion(k, steps), other.suspicion(k, other.lanes.steps()));
            BlowUpMonitor.setSuspicion(monitors, first + k * SIZE, lanes.steps(), longer);
        }
        if (other.restart != null && restart != null && other.restart.factor() < restart.factor()) {
            copyRestart(other.restart);
        }
    }

    /** Its whole state, for a checkpoint. */
    public double[] toArray() {
        double[] ofRestart = restart == null ? new double[0] : restart.state;
        return DoubleBuffer.allocate(1 + chains * SIZE + ofRestart.length)
                .put(lanes.first[derivativeLimit])
                .put(monitors, first, chains * SIZE)
                .put(ofRestart)
                .array();
    }

    public void restore(double[] saved) {
        Require.same("the length of the monitors' state", saved.length, toArray().length, "the options");
        DoubleBuffer.wrap(saved)
                .get(lanes.first, derivativeLimit, 1)
                .get(monitors, first, chains * SIZE)
                .get(restart == null ? new double[0] : restart.state);
        setMomentumStep();
    }
}
