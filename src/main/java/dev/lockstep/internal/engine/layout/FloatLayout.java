package dev.lockstep.internal.engine.layout;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.kernel.FloatDenseLoops;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.rule.ChainRule;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.FloatDenseRow;
import dev.lockstep.internal.simd.FloatSlice;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Scalars;

/** A single chain with float v and u for dense rows, on the float variant of a kernel's loops. Its totals and scalars stay in the kernel's state. */
final class FloatLayout extends KernelLayout {
    private final FloatDenseLoops loops;

    /** Holds a float copy of the totals, for predictions, and then v and u. */
    private final float[] w;

    private final int vAt;

    /** Holds a row of doubles after its conversion to float. */
    private final float[] converted = new float[features];

    FloatLayout(Stepper stepper, Kernel kernel, DoubleSlice state) {
        super(stepper, kernel, state);
        ChainRule rule =
                new ChainRule(stepper.rule, kernel.schedule, stepper.intercept != 0, Precision.FLOAT, kernel.scalarsAt);
        loops = new FloatDenseLoops(features, rule, kernel.scalarsAt - Kernel.TOTAL_AT, true);
        int stride = FloatDenseRow.stride(features);
        FloatSlice slice = FloatSlice.of(3 * stride, stride);
        w = slice.array;
        vAt = slice.start + stride;
        laneStates[0] = new LazyLaneState(vAt, 1, stride, state.array, at + Kernel.TOTAL_AT, 1)
                .in(w)
                .shifted(FloatDenseRow.tail(features), stride - features);
    }

    @Override
    ChainRule rule() {
        return loops.rule;
    }

    @Override
    public Precision precision() {
        return Precision.FLOAT;
    }

    @Override
    public boolean canRepresent(RowView row) {
        return rule().fitsFastPath(state, lanes.clock, lanes.get(Lanes.SCORE, 0), row.label, row.weight);
    }

    @Override
    public int run(Block rows, int row, int to, RowView view) {
        return FloatDenseLoops.takes(rows) ? loops.run(rows, row, to, w, vAt, state, lanes.clock) : row;
    }

    @Override
    public void dot(RowView row) {
        lanes.set(Lanes.ON_V, 0, loops.one.dot(values(row), start(row), w, vAt, features));
    }

    @Override
    public void dot3(RowView row) {
        float mass = (float) lanes.get(Lanes.MASS, 0);
        setSum(
                0,
                loops.one.dotWithSum(
                        values(row), start(row), w, vAt, features, mass, state, lanes.indexOf(Lanes.ON_V, 0)));
    }

    /** A row of doubles is still in {@link #converted} from its dot product. */
    @Override
    void update(RowView row, double c, double e) {
        loops.one.update(
                row.floats != null ? row.floats : converted, start(row), (float) c, (float) e, w, vAt, features);
    }

    private float[] values(RowView row) {
        for (int j = 0; row.floats == null && j < features; j++) {
            converted[j] = (float) row.value(row.from + j);
        }
        return row.floats != null ? row.floats : converted;
    }

    private static int start(RowView row) {
        return row.floats != null ? row.from : 0;
    }

    @Override
    public void copy(Layout from) {
        super.copy(from);
        int stride = FloatDenseRow.stride(features);
        System.arraycopy(((FloatLayout) from).w, ((FloatLayout) from).vAt - stride, w, vAt - stride, 3 * stride);
    }

    @Override
    public void totalsChanged() {
        FloatDenseRow.clearSharedLanes(w, vAt, features);
        for (int j = 0, totalAt = vAt - FloatDenseRow.stride(features); j < features; j++) {
            w[totalAt + j] = (float) Scalars.flush(laneStates[0].total(j), Float.MIN_NORMAL);
        }
    }
}
