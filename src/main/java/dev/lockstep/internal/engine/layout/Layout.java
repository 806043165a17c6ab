package dev.lockstep.internal.engine.layout;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;
import java.util.List;

/** Where the lanes' weights lie. The abstract methods are the fast ones, and take only the layout's own kind of row. */
public abstract class Layout {
    /** Lanes share cache lines, so whatever visits them all gives each this many features in its turn. */
    public static final int TURN = 256;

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

    /** Sets each lane's ⟨x, v⟩, which is not finite for an unsound row. */
    public abstract void dot(RowView row);

    /** Sets each lane's ⟨x, v⟩, ⟨x, u⟩ and ⟨x, total⟩. */
    public abstract void dot3(RowView row);

    /** Scores the row whose dots were taken last, and steps on it. Returns false, having moved nothing, unless it is routine. */
    public abstract boolean finishStep(RowView row);

    /** Takes the whole step of a routine row of this layout's kind. Returns false, having moved nothing, for any other. */
    public boolean tryStep(RowView row) {
        if (!RowCheck.hasShape(row.indices, row.from, row.to, features)
                || !(row.isSparse() ? takesSparse : takesDense)) {
            return false;
        }
        dot(row);
        return finishStep(row);
    }

    /** The hot loop: steps through routine rows, and returns the first that it left. Dense rows must have the right length. */
    public int run(Block rows, int row, int to, RowView view) {
        while (row < to && tryStep(rows.load(row, view))) {
            row++;
        }
        return row;
    }

    /** Whether its weights can hold the step of a row that has been scored. */
    public boolean holds(RowView row) {
        return true;
    }

    /** Sets the lanes' scores from their ⟨x, v⟩. */
    public void score() {
        stepper.score();
    }

    /** Call this after changing totals through the lane states. */
    public void totalsChanged() {}

    /** Keeps the weights as they were, if its state depends on the step size, which was this until now. */
    public void stepChanged(double before) {}

    /** The quantities of {@link Lanes} that are state, in the checkpoint's order. */
    public List<Integer> scalars() {
        return SCALARS;
    }

    /** Takes the features' state from a layout that was built alike. */
    public void copy(Layout from) {
        for (int j = 0; j < features; j++) {
            for (int k = 0; k < laneStates.length; k++) {
                laneStates[k].copy(j, from.laneStates[k]);
            }
        }
    }

    /** The same from the engine's other layout, which has just been folded. */
    public void takeOver(Layout from) {
        copy(from);
    }

    /** A lane's present scalars, until the next step. Threads that only read may race here, as they write the same. */
    public final ScalarSnapshot now(int lane) {
        return now(lane, snapshots[lane]);
    }

    /** Copies a lane's present scalars into a snapshot, and returns it. */
    public final ScalarSnapshot now(int lane, ScalarSnapshot snapshot) {
        snapshot.sigma = lanes.get(Lanes.SIGMA, lane);
        snapshot.emphasis = lanes.get(Lanes.EMPHASIS, lane);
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
        for (int at = 0; at < features; at += TURN) {
            for (int k = 0, end = Math.min(features, at + TURN); k < lanes.count; k++) {
                laneStates[k].fold(at, end, lanes.get(Lanes.SIGMA, k), lanes.get(Lanes.MASS, k), factor);
            }
        }
        for (int k = 0; k < lanes.count; k++) {
            lanes.setState(k, 1, 0, lanes.get(Lanes.BIAS, k), factor * lanes.get(Lanes.BIAS_SUM, k));
        }
        totalsChanged();
    }

    /** Multiplies every weight's part in the average. */
    public final void weigh(double factor) {
        for (int j = 0; j < features; j++) {
            for (LaneState state : laneStates) {
                state.weigh(j, factor);
            }
        }
    }

    /** Sets both sequences of an accelerated chain, just folded, to their iterate. That leaves it no momentum. */
    public final void restartMomentum() {
        double ofA = lanes.get(Lanes.EMPHASIS, 0), ofQ = lanes.get(Lanes.EMPHASIS, 1);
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

    /** As {@link #dot3} for any sound row, in scalar doubles. */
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

    /** For a sweep that has taken ⟨x, total + Pv − u⟩ in one, and has set ⟨x, v⟩. The other two terms then cancel. */
    final void setSum(int lane, double onSum) {
        double onV = lanes.get(Lanes.ON_V, lane);
        setDots(lane, onV, lanes.get(Lanes.MASS, lane) * onV, onSum);
    }

    /** Steps on any sound row that has been scored. */
    public void stepSlowly(RowView row) {
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.OLD_MASS, k, lanes.get(Lanes.MASS, k));
        }
        stepper.step(row);
        for (int k = 0; k < lanes.count; k++) {
            ((LazyLaneState) laneStates[k]).add(row, lanes.get(Lanes.MOVES, k), lanes.get(Lanes.OLD_MASS, k));
        }
    }
}
