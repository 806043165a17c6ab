package dev.lockstep.internal.engine.layout;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;
import java.util.List;

/**
 * How the lanes' weights are stored, and the loops over rows. The abstract methods are the fast path, and take only the
 * layout's own kind of row.
 */
public abstract class Layout {
    /** Lanes share cache lines, so a loop over all lanes works in chunks of this many features, which stay in cache. */
    public static final int CHUNK = 256;

    private static final List<Integer> SCALARS = List.of(Lanes.SIGMA, Lanes.MASS, Lanes.BIAS, Lanes.BIAS_SUM);

    public final LaneState[] laneStates;
    final Stepper stepper;
    final Lanes lanes;
    final int features;
    private final ScalarSnapshot[] snapshots;

    /** The kinds of row that it takes. One that could take both may leave one kind to a faster layout. */
    boolean takesDense = true, takesSparse = true;

    Layout(Stepper stepper, int features) {
        this.stepper = stepper;
        this.features = features;
        lanes = stepper.lanes;
        laneStates = new LaneState[lanes.count];
        snapshots = new ScalarSnapshot[lanes.count];
        Arrays.setAll(snapshots, lane -> new ScalarSnapshot());
    }

    /** Sets each lane's ⟨x, v⟩, which is not finite for an invalid row. */
    public abstract void dot(RowView row);

    /** Sets each lane's ⟨x, v⟩, ⟨x, u⟩ and ⟨x, total⟩. */
    public abstract void dot3(RowView row);

    /**
     * Scores the row whose dot products were taken last, and steps on it. Returns false, and changes no state, if it
     * needs the slow path.
     */
    public abstract boolean finishStep(RowView row);

    /**
     * Takes the whole step on a fast-path row of this layout's kind. For any other row, returns false and changes no
     * state.
     */
    public boolean tryStep(RowView row) {
        if (!RowCheck.hasShape(row.indices, row.from, row.to, features)
                || !(row.isSparse() ? takesSparse : takesDense)) {
            return false;
        }
        dot(row);
        return finishStep(row);
    }

    /**
     * The hot loop: steps through fast-path rows, and returns the first row that it did not take. Dense rows must have
     * the right length.
     */
    public int run(Block rows, int row, int to, RowView view) {
        while (row < to && tryStep(rows.load(row, view))) {
            row++;
        }
        return row;
    }

    /** Whether the type of its weights can represent the step on a row that has been scored. */
    public boolean canRepresent(RowView row) {
        return true;
    }

    /** Sets the lanes' scores from their ⟨x, v⟩. */
    public void score() {
        stepper.score();
    }

    /** Call this after changing totals through the lane states. */
    public void totalsChanged() {}

    /**
     * Call this after the step size has changed from {@code before}. A layout whose state depends on it adjusts that
     * state, so that the weights stay the same.
     */
    public void stepChanged(double before) {}

    /** The quantities of {@link Lanes} that are state, in the checkpoint's order. */
    public List<Integer> scalars() {
        return SCALARS;
    }

    /** Copies the features' state from a layout of the same shape. */
    public void copy(Layout from) {
        for (int j = 0; j < features; j++) {
            for (int k = 0; k < laneStates.length; k++) {
                laneStates[k].copy(j, from.laneStates[k]);
            }
        }
    }

    /** Copies it from the engine's other layout, which has just been folded. */
    public void takeOver(Layout from) {
        copy(from);
    }

    /**
     * Returns a lane's present scalars, which are valid until the next step. Threads that only read may race here, as
     * they write the same values.
     */
    public final ScalarSnapshot now(int lane) {
        return now(lane, snapshots[lane]);
    }

    /** Copies a lane's present scalars into a snapshot, and returns it. */
    public final ScalarSnapshot now(int lane, ScalarSnapshot snapshot) {
        snapshot.sigma = lanes.get(Lanes.SIGMA, lane);
        snapshot.mixWeight = lanes.get(Lanes.MIX_WEIGHT, lane);
        snapshot.mass = lanes.get(Lanes.MASS, lane);
        snapshot.weightSum = lanes.weightSum();
        snapshot.steps = stepper.steps();
        return snapshot;
    }

    public Precision precision() {
        return Precision.DOUBLE;
    }

    /** Folds every lane, and scales its weighted sums by the factor. */
    public final void fold(double factor) {
        for (int at = 0; at < features; at += CHUNK) {
            for (int k = 0, end = Math.min(features, at + CHUNK); k < lanes.count; k++) {
                laneStates[k].fold(at, end, lanes.get(Lanes.SIGMA, k), lanes.get(Lanes.MASS, k), factor);
            }
        }
        for (int k = 0; k < lanes.count; k++) {
            lanes.setState(k, 1, 0, lanes.get(Lanes.BIAS, k), factor * lanes.get(Lanes.BIAS_SUM, k));
        }
        totalsChanged();
    }

    /** Multiplies every weight's sum in the average by the factor. */
    public final void weigh(double factor) {
        for (int j = 0; j < features; j++) {
            for (LaneState state : laneStates) {
                state.weigh(j, factor);
            }
        }
    }

    /** Sets both sequences of an accelerated chain, just folded, to their iterate, which zeroes the momentum. */
    public final void restartMomentum() {
        double ofA = lanes.get(Lanes.MIX_WEIGHT, 0), ofQ = lanes.get(Lanes.MIX_WEIGHT, 1);
        LazyLaneState a = (LazyLaneState) laneStates[0], q = (LazyLaneState) laneStates[1];
        for (int j = 0; j < features; j++) {
            double weight = ofA * a.v(j) + ofQ * q.v(j);
            a.set(j, weight, 0, a.total(j));
            q.set(j, weight, 0, q.total(j));
        }
        double bias = ofA * lanes.get(Lanes.BIAS, 0) + ofQ * lanes.get(Lanes.BIAS, 1);
        lanes.set(Lanes.BIAS, 0, bias);
        lanes.set(Lanes.BIAS, 1, bias);
    }

    /** As {@link #dot3} for any valid row, in scalar doubles. */
    public final void dotSlowly(RowView row) {
        for (int k = 0; k < lanes.count; k++) {
            double onV = 0, onU = 0, onTotal = 0;
            for (int at = row.from; at < row.to; at++) {
                onV += row.value(at) * laneStates[k].v(row.column(at));
                onU += row.value(at) * laneStates[k].u(row.column(at));
                onTotal += row.value(at) * laneStates[k].total(row.column(at));
            }
            setDots(k, onV, onU, onTotal);
        }
    }

    final void setDots(int lane, double onV, double onU, double onTotal) {
        lanes.set(Lanes.ON_V, lane, onV);
        lanes.set(Lanes.ON_U, lane, onU);
        lanes.set(Lanes.ON_TOTAL, lane, onTotal);
    }

    /**
     * Sets the dot products for a sweep that has computed ⟨x, total + Pv − u⟩ as one sum, and has set ⟨x, v⟩. It stores
     * P⟨x, v⟩ as ⟨x, u⟩, so that those two terms cancel.
     */
    final void setSum(int lane, double onSum) {
        double onV = lanes.get(Lanes.ON_V, lane);
        setDots(lane, onV, lanes.get(Lanes.MASS, lane) * onV, onSum);
    }

    /** Steps on any valid row that has been scored, in scalar doubles. */
    public void stepSlowly(RowView row) {
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.OLD_MASS, k, lanes.get(Lanes.MASS, k));
        }
        stepper.step(row);
        for (int k = 0; k < lanes.count; k++) {
            ((LazyLaneState) laneStates[k]).add(row, lanes.get(Lanes.COEFFS, k), lanes.get(Lanes.OLD_MASS, k));
        }
    }
}
