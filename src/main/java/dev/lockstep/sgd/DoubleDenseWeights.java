package dev.lockstep.sgd;

import static dev.lockstep.internal.DoubleDense.SWEEPS;
import static dev.lockstep.internal.DoubleDense.TILE;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.DoubleDense;
import dev.lockstep.internal.Wide;
import dev.lockstep.kernel.DoubleKernels;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** v and u as two double arrays, for dense rows. */
final class DoubleDenseWeights extends Weights {
    /** Up to here a lone row's time goes on starting and ending its sweeps, so it takes the leanest. */
    private static final int SHORT_ROW = 128;

    private final int features;
    private final double[] v;
    private final double[] u;
    private final @Wide double[] total;
    private final Precision precision;

    /** The total in the type of v, for predictions; the same array where the types agree. */
    private final double[] narrowTotal;

    /** Holds a row that came in the other precision. */
    private final double[] converted;

    private final DoubleDenseRun fused;
    private final double[] sums = new double[DoubleDense.SUMS];

    DoubleDenseWeights(@Wide double[] total, Precision precision) {
        this.total = total;
        this.precision = precision;
        features = total.length;
        v = new double[features];
        u = new double[features];
        fused = new DoubleDenseRun(v, u);
        converted = new double[features];
        Object wide = total;
        narrowTotal = wide instanceof double[] same ? same : new double[features];
    }

    @Override
    int run(SoloEngine chain, Rows rows, int from, int to) {
        return RowRules.values(rows) instanceof double[] x ? fused.run(chain, rows, x, from, to) : from;
    }

    @Override
    @Wide
    double dot(int @Nullable [] indices, Object values, int from, int to) {
        double[] x = values instanceof double[] same ? same : convert(values, from);
        int start = x == converted ? 0 : from;
        return features <= SHORT_ROW ? SWEEPS.shortDot(x, start, v, sums) : DoubleKernels.dot(x, start, v, 0, features);
    }

    @Override
    void dot3(int @Nullable [] indices, Object values, int from, int to) {
        double[] x = values instanceof double[] same ? same : convert(values, from);
        int start = x == converted ? 0 : from;
        Arrays.fill(dots, 0);
        for (int at = 0; at < features; at += TILE) {
            SWEEPS.dot3(x, start + at, v, u, narrowTotal, at, Math.min(TILE, features - at), sums);
            dots[0] += sums[0];
            dots[1] += sums[1];
            dots[2] += sums[2];
        }
    }

    @Override
    void update(int @Nullable [] indices, Object values, int from, int to, @Wide double c, @Wide double e) {
        double[] x = values instanceof double[] same ? same : converted;
        int start = x == converted ? 0 : from;
        if (features <= SHORT_ROW) {
            SWEEPS.update(x, start, narrow(c), narrow(e), v, u, 0, v.length);
        } else {
            DoubleKernels.update(x, start, narrow(c), narrow(e), v, u, 0, features);
        }
    }

    private double[] convert(Object values, int from) {
        for (int j = 0; j < features; j++) {
            converted[j] = narrow(RowRules.value(values, from + j));
        }
        return converted;
    }

    @Override
    void fold(@Wide double sigma, @Wide double mass, @Wide double factor) {
        for (int j = 0; j < features; j++) {
            total[j] = flush(factor * (total[j] + (mass * v[j] - u[j])), Precision.DOUBLE);
            set(j, flush(sigma * v[j], precision), 0);
        }
    }

    @Override
    Precision precision() {
        return precision;
    }

    @Override
    @Wide
    double v(int feature) {
        return v[feature];
    }

    @Override
    @Wide
    double u(int feature) {
        return u[feature];
    }

    @Override
    void set(int feature, @Wide double newV, @Wide double newU) {
        v[feature] = narrow(newV);
        u[feature] = narrow(newU);
        narrowTotal[feature] = narrow(flush(total[feature], precision));
    }

    @SuppressWarnings("cast") // Only one of the twins needs it.
    static double narrow(@Wide double value) {
        return (double) value;
    }
}
