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
import org.jspecify.annotations.Nullable;

/** A lone lane's v and u interleaved, for sparse rows. Always double: float would need folds that cost more than the steps. */
public final class SparseLayout extends Layout {
    private final double[] pairs, total;

    public SparseLayout(Stepper stepper, double[] total) {
        super(stepper, total.length);
        this.total = total;
        pairs = new double[2 * features];
        strips[0] = new Strip(0, 2, 1, total, 0, 1).in(pairs, pairs);
    }

    /** Short rows feel even the few stores of a view, so the commonest kind does without. */
    @Override
    public int run(Block rows, int row, int to, RowView view) {
        if (rows.doubles == null || rows.indices == null) {
            return super.run(rows, row, to, view);
        }
        for (double[] s = lanes.first; row < to; row++) {
            int start = rows.from(row), end = rows.to(row);
            boolean inside = RowCheck.hasShape(rows.indices, start, end, features);
            double dot = inside ? DoubleSparse.SWEEPS.dot(rows.indices, rows.doubles, start, end, pairs) : Double.NaN;
            if (!stepper.tryStep(s, LoneStep.score(s, dot), rows.labels[row], rows.weight(row))) {
                break;
            }
            DoubleSparse.SWEEPS.update(rows.indices, rows.doubles, start, end, s[Lanes.C], s[Lanes.E], pairs);
        }
        return row;
    }

    @Override
    public boolean tryStep(RowView row) {
        return row.isSparse() && super.tryStep(row);
    }

    @Override
    public boolean tryStep(int @Nullable [] indices, double[] values, double label) {
        return indices != null && tryStep(lanes.first, indices, values, 0, values.length, label, 1);
    }

    private boolean tryStep(double[] s, int[] indices, double[] x, int from, int to, double label, double weight) {
        if (!stepper.tryStep(
                s, LoneStep.score(s, DoubleSparse.SWEEPS.dot(indices, x, from, to, pairs)), label, weight)) {
            return false;
        }
        DoubleSparse.SWEEPS.update(indices, x, from, to, s[Lanes.C], s[Lanes.E], pairs);
        return true;
    }

    @Override
    public double dot(RowView row) {
        int[] indices = requireNonNull(row.indices);
        return row.doubles != null
                ? DoubleSparse.SWEEPS.dot(indices, row.doubles, row.from, row.to, pairs)
                : FloatSparse.SWEEPS.dot(indices, requireNonNull(row.floats), row.from, row.to, pairs);
    }

    @Override
    public void dot3(RowView row) {
        int[] indices = requireNonNull(row.indices);
        if (row.doubles != null) {
            DoubleSparse.SWEEPS.dot3(indices, row.doubles, row.from, row.to, pairs, total, lanes.first);
        } else {
            FloatSparse.SWEEPS.dot3(indices, requireNonNull(row.floats), row.from, row.to, pairs, total, lanes.first);
        }
    }

    @Override
    public boolean tryStep(RowView row, double dot) {
        double[] s = lanes.first;
        if (!stepper.tryStep(s, LoneStep.score(s, dot), row.label, row.weight)) {
            return false;
        }
        int[] indices = requireNonNull(row.indices);
        double c = s[Lanes.C], e = s[Lanes.E];
        if (row.doubles != null) {
            DoubleSparse.SWEEPS.update(indices, row.doubles, row.from, row.to, c, e, pairs);
        } else {
            FloatSparse.SWEEPS.update(indices, requireNonNull(row.floats), row.from, row.to, c, e, pairs);
        }
        return true;
    }
}
