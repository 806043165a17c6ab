package dev.lockstep.internal.engine.layout;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the lanes' weights lie. The abstract methods are the fast ones, and take only the layout's own kind of row. */
public abstract class Layout {
    /** Lanes share cache lines, so whatever visits them all gives each this many features in its turn. */
    public static final int TURN = 256;

    private static final List<Integer> SCALARS = List.of(Lanes.SIGMA, Lanes.MASS, Lanes.BIAS, Lanes.BIAS_SUM);

    public final Strip[] strips;
    final Stepper stepper;
    final Lanes lanes;
    final int features;
    private final Moment[] moments;

    /** Set where the layout could take dense rows, and another is faster at them. */
    boolean leavesDenseRows;

    Layout(Stepper stepper, int features) {
        this.stepper = stepper;
        this.features = features;
        lanes = stepper.lanes;
        strips = new Strip[lanes.count];
        moments = new Moment[lanes.count];
        Arrays.setAll(moments, lane -> new Moment());
    }

    /** Takes ⟨x, v⟩, which is not finite for an unsound row. Returns the first lane's, and sets those of several. */
    public abstract double dot(RowView row);

    /** Sets each lane's ⟨x, v⟩, ⟨x, u⟩ and ⟨x, total⟩. */
    public abstract void dot3(RowView row);

    /** Steps on the row whose dots were taken last, and updates the weights. Returns false unless the row is routine. */
    public abstract boolean tryStep(RowView row, double dot);

    /** Takes the whole step of a routine row of this layout's kind. Returns false, having moved nothing, for any other. */
    public boolean tryStep(RowView row) {
        return takes(row) && tryStep(row, dot(row));
    }

    final boolean takes(RowView row) {
        return RowCheck.hasShape(row.indices, row.from, row.to, features) && (row.isSparse() || !leavesDenseRows);
    }

    /** The same for bare arrays, as putting those in a view costs a fence in G1's write barrier. It may always decline. */
    public boolean tryStep(int @Nullable [] indices, double[] values, double label) {
        return false;
    }

    /** The hot loop: steps through routine rows, and returns the first that it left. Dense rows must have the right length. */
    public int run(Block rows, int from, int to, RowView view) {
        for (int i = from; i < to; i++) {
            if (!tryStep(rows.load(i, view))) {
                return i;
            }
        }
        return to;
    }

    /** Call this after changing totals through the strips. */
    public void totalsChanged() {}

    /** The quantities of {@link Lanes} that are state, in the checkpoint's order. */
    public List<Integer> scalars() {
        return SCALARS;
    }

    /** Takes the features' state from a layout that was built alike. */
    public void copy(Layout from) {
        copyStrips(from);
    }

    /** The same from a layout of any kind. */
    public final void copyStrips(Layout from) {
        for (int j = 0; j < features; j++) {
            for (int k = 0; k < strips.length; k++) {
                strips[k].copy(j, from.strips[k]);
            }
        }
    }

    /** A lane's present moment, until the next step. Threads that only read may race here, as they write the same. */
    public final Moment now(int lane) {
        return now(lane, moments[lane]);
    }

    /** Sets a moment to a lane's present one, and returns it. */
    public final Moment now(int lane, Moment moment) {
        moment.sigma = lanes.get(Lanes.SIGMA, lane);
        moment.emphasis = lanes.get(Lanes.EMPHASIS, lane);
        moment.mass = lanes.get(Lanes.MASS, lane);
        moment.weightSum = lanes.first[Lanes.WEIGHT_SUM];
        moment.steps = stepper.steps();
        return moment;
    }

    public final Precision precision() {
        return strips[0].isFloat() ? Precision.FLOAT : Precision.DOUBLE;
    }

    /** Folds every lane, and scales its weighted sums by the factor. */
    public final void fold(double factor) {
        for (int at = 0; at < features; at += TURN) {
            for (int k = 0, end = Math.min(features, at + TURN); k < lanes.count; k++) {
                strips[k].fold(at, end, lanes.get(Lanes.SIGMA, k), lanes.get(Lanes.MASS, k), factor);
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
            for (Strip strip : strips) {
                strip.weigh(j, factor);
            }
        }
    }

    /** Sets both sequences of an accelerated chain, just folded, to their iterate. That leaves it no momentum. */
    public final void restartMomentum() {
        double ofA = lanes.get(Lanes.EMPHASIS, 0), ofQ = lanes.get(Lanes.EMPHASIS, 1);
        LazyStrip a = (LazyStrip) strips[0], q = (LazyStrip) strips[1];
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
                onV += row.value(at) * strips[k].v(row.column(at));
                onU += row.value(at) * strips[k].u(row.column(at));
                onTotal += row.value(at) * strips[k].total(row.column(at));
            }
            setDots(k, onV, onU, onTotal);
        }
    }

    final void setDots(int lane, double onV, double onU, double onTotal) {
        lanes.set(Lanes.ON_V, lane, onV);
        lanes.set(Lanes.ON_U, lane, onU);
        lanes.set(Lanes.ON_TOTAL, lane, onTotal);
    }

    /** Steps on any sound row that has been scored. It takes P·(c·x), which holds where e = c·P would overflow. */
    public void stepSlowly(RowView row) {
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.OLD_MASS, k, lanes.get(Lanes.MASS, k));
        }
        stepper.step(0, row.label, stepper.stability.weightOf(row));
        for (int k = 0; k < lanes.count; k++) {
            LazyStrip strip = (LazyStrip) strips[k];
            double c = lanes.get(Lanes.MOVES, k), mass = lanes.get(Lanes.OLD_MASS, k);
            for (int at = row.from; at < row.to; at++) {
                int j = row.column(at);
                strip.set(j, strip.v(j) + c * row.value(at), strip.u(j) + mass * (c * row.value(at)), strip.total(j));
            }
        }
    }
}
