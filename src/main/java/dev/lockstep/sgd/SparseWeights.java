package dev.lockstep.sgd;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.DoubleSparse;
import dev.lockstep.internal.FloatSparse;
import org.jspecify.annotations.Nullable;

/** v and u interleaved, for sparse rows. Always double: float would need folds that cost more than the steps. */
final class SparseWeights extends Weights {
    private final double[] pairs;
    private final double[] total;

    SparseWeights(double[] total) {
        this.total = total;
        pairs = new double[2 * total.length];
    }

    @Override
    int run(SoloEngine chain, Rows rows, int from, int to) {
        int[] indices = rows.indices();
        Object values = RowRules.values(rows);
        for (int row = from; row < to; row++) {
            int start = rows.offset(row);
            int end = rows.offset(row + 1);
            if (!RowRules.isInside(indices, start, end)
                    || !chain.tryStep(chain.score(dot(indices, values, start, end)), rows, row)) {
                return row;
            }
            update(indices, values, start, end, chain.c, chain.e);
        }
        return to;
    }

    @Override
    double dot(int @Nullable [] indices, Object values, int from, int to) {
        return values instanceof double[] x
                ? DoubleSparse.SWEEPS.dot(requireNonNull(indices), x, from, to, pairs)
                : FloatSparse.SWEEPS.dot(requireNonNull(indices), (float[]) values, from, to, pairs);
    }

    @Override
    void dot3(int @Nullable [] indices, Object values, int from, int to) {
        if (values instanceof double[] x) {
            DoubleSparse.SWEEPS.dot3(requireNonNull(indices), x, from, to, pairs, total, dots);
        } else {
            FloatSparse.SWEEPS.dot3(requireNonNull(indices), (float[]) values, from, to, pairs, total, dots);
        }
    }

    @Override
    void update(int @Nullable [] indices, Object values, int from, int to, double c, double e) {
        if (values instanceof double[] x) {
            DoubleSparse.SWEEPS.update(requireNonNull(indices), x, from, to, c, e, pairs);
        } else {
            FloatSparse.SWEEPS.update(requireNonNull(indices), (float[]) values, from, to, c, e, pairs);
        }
    }

    @Override
    void fold(double sigma, double mass, double factor) {
        for (int j = 0; j < total.length; j++) {
            total[j] = flush(factor * (total[j] + (mass * v(j) - u(j))), Precision.DOUBLE);
            set(j, flush(sigma * v(j), Precision.DOUBLE), 0);
        }
    }

    @Override
    Precision precision() {
        return Precision.DOUBLE;
    }

    @Override
    double v(int feature) {
        return pairs[2 * feature];
    }

    @Override
    double u(int feature) {
        return pairs[2 * feature + 1];
    }

    @Override
    void set(int feature, double v, double u) {
        pairs[2 * feature] = v;
        pairs[2 * feature + 1] = u;
    }
}
