package dev.lockstep.internal.engine.layout;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.rule.ChainRule;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.ChainStep;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.FloatSparse;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.OnesSparse;
import org.jspecify.annotations.Nullable;

/** A single chain, on a kernel's state. The layouts for dense and for sparse rows share that state. */
public class KernelLayout extends Layout {
    public final Kernel kernel;
    final double[] state;
    final int at;

    KernelLayout(Stepper stepper, Kernel kernel, DoubleSlice slice) {
        super(stepper, kernel.features);
        this.kernel = kernel;
        state = slice.array;
        at = slice.start;
        takesSparse = kernel.sparse;
        takesDense = !kernel.sparse;
        laneStates[0] = new LazyLaneState(
                        at + kernel.vAt, kernel.sparse ? 2 : 1, kernel.gapToU(), state, at + Kernel.TOTAL_AT, 1)
                .in(state)
                .shifted(DoubleDenseRow.tail(features), kernel.sparse ? 0 : kernel.gapToU() - features);
    }

    ChainRule rule() {
        return kernel.rule;
    }

    @Override
    public void dot(RowView row) {
        dot3(row);
    }

    @Override
    public void dot3(RowView row) {
        setSum(0, dotWithSum(row, state));
    }

    /** A public kernel passes no array for ⟨x, v⟩, so a warm-up must call this both with and without one. */
    public final double dotWithSum(RowView row, double @Nullable [] out) {
        int onV = lanes.indexOf(Lanes.ON_V, 0);
        return kernel.dotWithSum(state, at, row.indices, row.doubles, row.floats, row.from, row.to, out, onV);
    }

    void update(RowView row, double c, double e) {
        int vAt = at + kernel.vAt;
        if (row.indices == null && row.doubles != null) {
            kernel.onDoubles.one.update(row.doubles, row.from, c, e, state, vAt, features);
        } else if (row.indices == null) {
            kernel.onFloats.one.update(requireNonNull(row.floats), row.from, c, e, state, vAt, features);
        } else if (row.doubles != null) {
            DoubleSparse.SWEEPS.update(state, vAt, row.indices, row.doubles, row.from, row.to, c, e);
        } else if (row.floats != null) {
            FloatSparse.SWEEPS.update(state, vAt, row.indices, row.floats, row.from, row.to, c, e);
        } else {
            OnesSparse.SWEEPS.update(state, vAt, row.indices, row.from, row.to, c, e);
        }
    }

    @Override
    public final void score() {
        lanes.set(Lanes.SCORE, 0, ChainStep.score(state, lanes.clock, lanes.get(Lanes.ON_V, 0)));
    }

    @Override
    public final boolean finishStep(RowView row) {
        score();
        double score = lanes.get(Lanes.SCORE, 0), mass = lanes.get(Lanes.MASS, 0);
        if (!rule().accepts(state, lanes.clock, score, row.label, row.weight)) {
            return false;
        }
        double c = rule().step(state, lanes.clock, score, row.label, row.weight);
        update(row, c, c * mass);
        return true;
    }

    @Override
    public int run(Block rows, int row, int to, RowView view) {
        return kernel.run(state, at, rows, row, to);
    }

    @Override
    public final void stepSlowly(RowView row) {
        double mass = lanes.get(Lanes.MASS, 0),
                c = rule().step(state, lanes.clock, lanes.get(Lanes.SCORE, 0), row.label, row.weight);
        ((LazyLaneState) laneStates[0]).add(row, c, mass);
    }

    /**
     * After a fold u is 0, so only v is moved. The two layouts share an array, and in this order no value is
     * overwritten before it has been read.
     */
    @Override
    public final void takeOver(Layout from) {
        LazyLaneState to = (LazyLaneState) laneStates[0];
        if (from.precision() != precision()) {
            super.copy(from);
            return;
        }
        for (int i = 0; i < features; i++) {
            int j = kernel.sparse ? features - 1 - i : i;
            state[at + kernel.indexOfV(j)] = from.laneStates[0].v(j);
        }
        for (int j = 0; j < features; j++) {
            to.set(j, to.v(j), 0, to.total(j));
        }
    }

    @Override
    public void copy(Layout from) {
        System.arraycopy(((KernelLayout) from).state, ((KernelLayout) from).at, state, at, kernel.size);
    }

    @Override
    public void totalsChanged() {
        if (!kernel.sparse) {
            DoubleDenseRow.clearSharedLanes(state, at + kernel.vAt, features);
        }
    }
}
