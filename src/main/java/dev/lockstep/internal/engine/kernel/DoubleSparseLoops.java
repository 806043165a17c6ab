package dev.lockstep.internal.engine.kernel;

import dev.lockstep.internal.engine.rule.ChainRule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.simd.ChainStep;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.Scalars;

/** One chain's steps on sparse rows. Its weights start at {@code s[vAt]}, laid out as in {@link DoubleSparse}. */
final class DoubleSparseLoops {
    private final ChainRule rule;
    private final int features, gapToScalars;

    DoubleSparseLoops(int features, ChainRule rule, int gapToScalars) {
        this.features = features;
        this.rule = rule;
        this.gapToScalars = gapToScalars;
    }

    /**
     * Takes the fused step, and returns the score before it. Returns NaN, and changes nothing, if the row needs the
     * slow path.
     */
    double tryStep(double[] s, int vAt, int[] indices, double[] x, int from, int to, double label, double weight) {
        double dot = DoubleSparse.dot(indices, x, from, to, s, vAt, features);
        int at = vAt + gapToScalars;
        double score = ChainStep.score(s, at, dot), mass = s[at + Scalars.MASS];
        if (!rule.accepts(s, at, score, label, weight)) {
            return Double.NaN;
        }
        double c = rule.step(s, at, score, label, weight);
        DoubleSparse.SWEEPS.update(s, vAt, indices, x, from, to, c, c * mass);
        return score;
    }

    /** Steps through fast-path rows, and returns the first row that it did not take. */
    int run(int[] indices, double[] x, Block rows, int row, int to, double[] s, int vAt) {
        for (; row < to; row++) {
            int from = rows.from(row), end = rows.to(row);
            if (!RowCheck.hasShape(indices, from, end, features)
                    || Double.isNaN(tryStep(s, vAt, indices, x, from, end, rows.labels[row], rows.weight(row)))) {
                break;
            }
        }
        return row;
    }
}
