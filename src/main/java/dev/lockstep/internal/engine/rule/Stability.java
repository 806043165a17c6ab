package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.simd.Lanes.ERROR_LIMIT;
import static dev.lockstep.internal.simd.Lanes.ERROR_SUM;
import static dev.lockstep.internal.simd.Lanes.SLOPE_LIMIT;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the chains of a rule whose errors can grow exponentially. The loops over rows only compare with the limits that it leaves
 * among the lanes' scalars. All else happens on the rare rows that pass a limit, and at the pause that ends a window.
 */
public final class Stability {
    private static final int LIMITS = ERROR_SUM + 1 - SLOPE_LIMIT;

    private final Rule rule;
    private final Lanes lanes;

    /** One for each chain; none if the slope is bounded, as the weights then grow at most linearly. */
    private final BlowUpMonitor[] monitors;

    private final @Nullable AdaptiveRestart restart;
    private final List<double[]> states = new ArrayList<>();

    /** A bit for each chain that has blown up since the engine last asked. */
    private int blownUp;

    Stability(Rule rule, Lanes lanes) {
        this.rule = rule;
        this.lanes = lanes;
        monitors = new BlowUpMonitor[rule.hasBoundedSlope() ? 0 : rule.chains().size()];
        Arrays.setAll(monitors, chain -> new BlowUpMonitor());
        Arrays.stream(monitors).forEach(monitor -> states.add(monitor.state));
        restart = rule.restarts() ? new AdaptiveRestart() : null;
        if (restart != null) {
            states.add(restart.state);
        }
        reset(0);
    }

    /** The steps from one of its pauses to the next, a power of two; 0 if it needs none. */
    int window() {
        return restart != null ? AdaptiveRestart.WINDOW : monitors.length > 0 ? BlowUpMonitor.WINDOW : 0;
    }

    public void reset(long steps) {
        for (BlowUpMonitor monitor : monitors) {
            monitor.reset(steps);
        }
        if (restart != null) {
            restart.reset(steps);
        }
        blownUp = 0;
        resample();
        lanes.first[ERROR_LIMIT] = Double.POSITIVE_INFINITY;
        lanes.first[ERROR_SUM] = 0;
    }

    /** Has the monitors see the next row, whatever its slope. */
    public void resample() {
        lanes.first[SLOPE_LIMIT] = monitors.length > 0 ? 0 : Double.POSITIVE_INFINITY;
    }

    /** Takes a row whose slopes, of this total magnitude, have been set. Returns whether a chain has blown up. */
    boolean observe(long step, double slopes, double label) {
        lanes.first[SLOPE_LIMIT] = 2 * slopes;
        for (int chain = 0; chain < monitors.length; chain++) {
            int lane = chain * rule.sequences();
            double score = lanes.get(Lanes.SCORE, lane);
            double slope = rule.sequences() == 1 ? lanes.get(Lanes.SLOPE, lane) : score - label;
            if (lanes.get(Lanes.STEP, lane) != 0 && monitors[chain].observe(step, slope, score, label)) {
                blownUp |= 1 << chain;
            }
        }
        return blownUp != 0;
    }

    /** Returns a bit for each chain that has blown up since the last call. */
    public int takeBlownUp() {
        int chains = blownUp;
        blownUp = 0;
        return chains;
    }

    /** Whether a chain of a bank, or any chain of another rule, seems to be blowing up. */
    public boolean suspects(int chain, long steps) {
        for (int k = 0; k < monitors.length; k++) {
            if ((k == chain || !rule.isBank()) && monitors[k].suspicion(steps) > 0) {
                return true;
            }
        }
        return false;
    }

    /** Ends any window that ends with this step. Returns whether the momentum must restart. */
    public boolean endWindows(long steps) {
        if (monitors.length > 0 && steps % BlowUpMonitor.WINDOW == 0) {
            for (BlowUpMonitor monitor : monitors) {
                monitor.endWindow(steps);
            }
            resample();
        }
        if (restart == null || steps % AdaptiveRestart.WINDOW != 0) {
            return false;
        }
        boolean restarts = restart.endWindow(steps, lanes.first[ERROR_SUM]);
        lanes.first[ERROR_LIMIT] = restart.errorLimit(lanes.first[ERROR_SUM]);
        lanes.first[ERROR_SUM] = 0;
        setMomentumStep();
        return restarts;
    }

    private void setMomentumStep() {
        if (restart != null) {
            // A warm-up's scratch copy has both its steps scaled down.
            double scale = lanes.get(Lanes.STEP, 0) / rule.pace(0).step();
            lanes.set(Lanes.STEP, 1, rule.pace(1).step() * scale * restart.factor());
        }
    }

    /** Whether a row that has been scored has so large an error that {@link #weightOf} must see it. */
    boolean hasLargeError(double label, double weight) {
        double residual = lanes.first[Lanes.SCORE] - label;
        return weight * residual * residual > lanes.first[ERROR_LIMIT];
    }

    void addError(double label, double weight) {
        double residual = lanes.first[Lanes.SCORE] - label;
        lanes.first[ERROR_SUM] += weight * residual * residual;
    }

    /** The weight to step a scored row with: its own, unless its error is large and the step would overshoot. */
    public double weightOf(RowView row) {
        if (!hasLargeError(row.label, row.weight)) {
            return row.weight;
        }
        double squaredNorm = lanes.first[Lanes.INTERCEPT];
        for (int at = row.from; at < row.to; at++) {
            squaredNorm += row.value(at) * row.value(at);
        }
        return Math.min(row.weight, 1 / (lanes.first[Lanes.STEP] * squaredNorm));
    }

    /** Takes the state of another that watches the same rule. */
    public void copy(Stability other) {
        System.arraycopy(other.lanes.first, SLOPE_LIMIT, lanes.first, SLOPE_LIMIT, LIMITS);
        for (int i = 0; i < states.size(); i++) {
            System.arraycopy(other.states.get(i), 0, states.get(i), 0, states.get(i).length);
        }
        setMomentumStep();
    }

    /** In a merge the longer suspicion holds, and the smaller momentum step. Takes both sides' steps before it, and those after. */
    public void merge(Stability other, long ours, long theirs, long merged) {
        for (int k = 0; k < monitors.length; k++) {
            monitors[k].setSuspicion(
                    merged, Math.max(monitors[k].suspicion(ours), other.monitors[k].suspicion(theirs)));
        }
        if (other.restart != null && restart != null && other.restart.factor() < restart.factor()) {
            System.arraycopy(other.restart.state, 0, restart.state, 0, restart.state.length);
            setMomentumStep();
        }
    }

    /** Its whole state, for a checkpoint; empty if it watches nothing. */
    public double[] toArray() {
        DoubleStream limits = Arrays.stream(lanes.first, SLOPE_LIMIT, SLOPE_LIMIT + (states.isEmpty() ? 0 : LIMITS));
        return DoubleStream.concat(limits, states.stream().flatMapToDouble(Arrays::stream))
                .toArray();
    }

    public void restore(double[] saved) {
        Require.same("the length of the monitors' state", saved.length, toArray().length, "the options");
        int at = Math.min(LIMITS, saved.length);
        System.arraycopy(saved, 0, lanes.first, SLOPE_LIMIT, at);
        for (double[] state : states) {
            System.arraycopy(saved, at, state, 0, state.length);
            at += state.length;
        }
        setMomentumStep();
    }
}
