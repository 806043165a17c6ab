package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.COEFFS;
import static dev.lockstep.internal.simd.Lanes.ON_V;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static dev.lockstep.internal.simd.MomentumStep.Q;
import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.MixedDenseRow;

/**
 * The two lanes of one accelerated chain, for dense rows. Two lanes would leave most of a vector idle, so each is
 * stored like a single chain, and vectorized across features.
 */
final class MomentumLayout extends Layout {
    private final double[] s = lanes.first, t = lanes.groups[lanes.groups.length - 1], w;
    private final DoubleDenseRow onDoubles = DoubleDenseRow.of(features);
    private final MixedDenseRow onFloats = MixedDenseRow.of(features);
    private final int stride = DoubleDenseRow.stride(features), vAt;

    /** Takes over the dense rows from a layout of the same lanes, which keeps the sparse ones. */
    MomentumLayout(Layout sparse) {
        super(sparse.stepper, sparse.features);
        takesSparse = sparse.takesDense = false;
        DoubleSlice slice = DoubleSlice.of(6 * stride, stride);
        w = slice.array;
        vAt = slice.start + stride;
        for (int k = 0; k < 2; k++) {
            laneStates[k] = new LazyLaneState(vAt(k), 1, stride, w, vAt(k) - stride, 1)
                    .in(w)
                    .shifted(DoubleDenseRow.tail(features), stride - features);
        }
    }

    private int vAt(int lane) {
        return vAt + 3 * stride * lane;
    }

    @Override
    public int run(Block rows, int row, int to, RowView view) {
        if (rows.doubles == null || rows.external != null) {
            return super.run(rows, row, to, view);
        }
        for (; row < to; row++) {
            double dot = onDoubles.dotWithMomentum(rows.doubles, rows.from(row), stepper.steps(), w, vAt, features);
            if (!stepper.tryMomentumStep(s, t, dot, 0, rows.labels[row], rows.weight(row))) {
                break;
            }
            onDoubles.updateWithMomentum(
                    rows.doubles,
                    rows.from(row),
                    s[COEFFS],
                    s[COEFFS + WIDTH] + t[COEFFS + WIDTH + Q],
                    t[COEFFS + Q],
                    w,
                    vAt,
                    features);
        }
        return row;
    }

    /** The score needs only ⟨x, A + kq⟩, which takes one horizontal sum where two dot products would take two. */
    @Override
    public void dot(RowView row) {
        s[ON_V] = row.doubles != null
                ? onDoubles.dotWithMomentum(row.doubles, row.from, stepper.steps(), w, vAt, features)
                : onFloats.dotWithMomentum(requireNonNull(row.floats), row.from, stepper.steps(), w, vAt, features);
        t[ON_V + Q] = 0;
    }

    @Override
    public void dot3(RowView row) {
        for (int k = 0; k < 2; k++) {
            double mass = lanes.get(Lanes.MASS, k);
            double[] out = k == 0 ? s : t;
            setSum(
                    k,
                    row.doubles != null
                            ? onDoubles.dotWithSum(row.doubles, row.from, w, vAt(k), features, mass, out, ON_V + k * Q)
                            : onFloats.dotWithSum(
                                    requireNonNull(row.floats),
                                    row.from,
                                    w,
                                    vAt(k),
                                    features,
                                    mass,
                                    out,
                                    ON_V + k * Q));
        }
    }

    @Override
    public boolean finishStep(RowView row) {
        if (!stepper.tryMomentumStep(s, t, s[ON_V], t[ON_V + Q], row.label, row.weight)) {
            return false;
        }
        // The estimate is the sum of both lanes' averages, so one u can take the updates of both.
        double e = s[COEFFS + WIDTH] + t[COEFFS + WIDTH + Q];
        if (row.doubles != null) {
            onDoubles.updateWithMomentum(row.doubles, row.from, s[COEFFS], e, t[COEFFS + Q], w, vAt, features);
        } else {
            onFloats.updateWithMomentum(
                    requireNonNull(row.floats), row.from, s[COEFFS], e, t[COEFFS + Q], w, vAt, features);
        }
        return true;
    }

    @Override
    public void totalsChanged() {
        DoubleDenseRow.clearSharedLanes(w, vAt(0), features);
        DoubleDenseRow.clearSharedLanes(w, vAt(1), features);
    }
}
