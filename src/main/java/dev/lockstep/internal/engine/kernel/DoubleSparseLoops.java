package dev.lockstep.internal.engine.kernel;

import dev.lockstep.internal.engine.rule.ChainRule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.simd.ChainStep;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.Scalars;

/** One chain's steps on sparse rows, whose weights lie in s from vAt as {@link DoubleSparse} has them. */
final class DoubleSparseLoops {
    private final ChainRule rule;
    private final int features, gapToScalars;

    DoubleSparseLoops(int features, ChainRule rule, int gapToScalars) {
        this.features = features;
        this.rule = rule;
        this.gapToScalars = gapToScalars;
    }

    /** The fused step. Returns the score before it; or NaN, having moved nothing, unless the row is routine. */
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

    /** Steps through routine rows, and returns the first that it left. */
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
