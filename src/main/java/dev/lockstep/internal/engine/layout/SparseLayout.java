package dev.lockstep.internal.engine.layout;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.FloatSparse;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.LoneStep;
import dev.lockstep.internal.simd.OnesSparse;
import org.jspecify.annotations.Nullable;

/** A lone lane's v and u interleaved, for sparse rows. Always double: float would need folds that cost more than the steps. */
public final class SparseLayout extends Layout {
    private final double[] pairs, total;
    private final @Nullable Lookahead lookahead;

    public SparseLayout(Stepper stepper, double[] total) {
        super(stepper, total.length);
        this.total = total;
        pairs = new double[2 * features];
        lookahead = Lookahead.pays(pairs) ? new Lookahead() : null;
        strips[0] = new LazyStrip(0, 2, 1, total, 0, 1).in(pairs, pairs);
    }

    /** Short rows feel even the few stores of a view, so this does without. */
    @Override
    public int run(Block rows, int row, int to, RowView view) {
        int[] indices = requireNonNull(rows.indices);
        for (; row < to; row++) {
            if (lookahead != null && row % Lookahead.ROWS == 0) {
                lookahead.touch(rows, indices, row, to, pairs, 0, 2);
            }
            int start = rows.from(row), end = rows.to(row);
            if (!RowCheck.hasShape(indices, start, end, features)) {
                break;
            }
            double dot = dot(indices, rows.doubles, rows.floats, start, end);
            if (!tryStep(dot, rows.labels[row], rows.weight(row))) {
                break;
            }
            update(indices, rows.doubles, rows.floats, start, end);
        }
        return row;
    }

    @Override
    public boolean tryStep(RowView row) {
        return row.isSparse() && super.tryStep(row);
    }

    @Override
    public boolean tryStep(int @Nullable [] indices, double[] values, double label) {
        if (indices == null || !tryStep(dot(indices, values, null, 0, values.length), label, 1)) {
            return false;
        }
        update(indices, values, null, 0, values.length);
        return true;
    }

    @Override
    public boolean tryStep(RowView row, double dot) {
        if (!tryStep(dot, row.label, row.weight)) {
            return false;
        }
        update(requireNonNull(row.indices), row.doubles, row.floats, row.from, row.to);
        return true;
    }

    private boolean tryStep(double dot, double label, double weight) {
        double[] s = lanes.first;
        return stepper.tryStep(s, LoneStep.score(s, dot), label, weight);
    }

    @Override
    public double dot(RowView row) {
        return dot(requireNonNull(row.indices), row.doubles, row.floats, row.from, row.to);
    }

    private double dot(int[] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        if (doubles != null) {
            return DoubleSparse.SWEEPS.dot(indices, doubles, from, to, pairs);
        }
        return floats != null
                ? FloatSparse.SWEEPS.dot(indices, floats, from, to, pairs)
                : OnesSparse.SWEEPS.dot(indices, from, to, pairs);
    }

    private void update(int[] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        double c = lanes.first[Lanes.C], e = lanes.first[Lanes.E];
        if (doubles != null) {
            DoubleSparse.SWEEPS.update(indices, doubles, from, to, c, e, pairs);
        } else if (floats != null) {
            FloatSparse.SWEEPS.update(indices, floats, from, to, c, e, pairs);
        } else {
            OnesSparse.SWEEPS.update(indices, from, to, c, e, pairs);
        }
    }

    @Override
    public void copy(Layout from) {
        System.arraycopy(((SparseLayout) from).pairs, 0, pairs, 0, pairs.length);
        System.arraycopy(((SparseLayout) from).total, 0, total, 0, total.length);
    }

    @Override
    public void dot3(RowView row) {
        int[] indices = requireNonNull(row.indices);
        if (row.doubles != null) {
            DoubleSparse.SWEEPS.dot3(indices, row.doubles, row.from, row.to, pairs, total, lanes.first);
        } else if (row.floats != null) {
            FloatSparse.SWEEPS.dot3(indices, row.floats, row.from, row.to, pairs, total, lanes.first);
        } else {
            OnesSparse.SWEEPS.dot3(indices, row.from, row.to, pairs, total, lanes.first);
        }
    }
}
