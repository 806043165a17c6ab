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
    private final int features;
    private final double[] v;
    private final double[] u;
    private final @Wide double[] total;
    private final Precision precision;

    /** The total in the type of v, for predictions; the same array where the types agree. */
    private final double[] narrowTotal;

    /** Holds a row that came in the other precision. */
    private final double[] converted;

    private final double[] sums = new double[DoubleDense.SUMS];

    DoubleDenseWeights(@Wide double[] total, Precision precision) {
        this.total = total;
        this.precision = precision;
        features = total.length;
        v = new double[features];
        u = new double[features];
        converted = new double[features];
        Object wide = total;
        narrowTotal = wide instanceof double[] same ? same : new double[features];
    }

    /**
     * The fused step, two rows at a time. One sweep applies the updates of rows a and b while it takes the products of
     * the next rows, p and q. Row q meets p's update through ⟨p, q⟩, so the iterates are exactly those of plain SGD
     * for half the weight traffic.
     */
    @Override
    int run(SoloEngine chain, Rows rows, int from, int to) {
        if (!(RowRules.values(rows) instanceof double[] x)) {
            return from;
        }
        int a = rows.offset(from);
        int b = a;
        if (!chain.tryStep(DoubleKernels.dot(x, a, v, 0, features), rows.label(from), rows.weight(from))) {
            return from;
        }
        double ca = narrow(chain.c);
        double ea = narrow(chain.e);
        double cb = 0;
        double eb = 0;
        int row = from + 1;
        try {
            while (row < to) {
                int p = row * features;
                int q = row + 1 < to ? p + features : p;
                double pv = sweep(x, a, b, p, q, ca, ea, cb, eb);
                ca = ea = cb = eb = 0;
                if (!chain.tryStep(pv, rows.label(row), rows.weight(row))) {
                    break;
                }
                a = p;
                ca = narrow(chain.c);
                ea = narrow(chain.e);
                if (++row == to || !chain.tryStep(chain.c * sums[1] + sums[0], rows.label(row), rows.weight(row))) {
                    break;
                }
                b = q;
                cb = narrow(chain.c);
                eb = narrow(chain.e);
                row++;
            }
        } finally {
            // Steps that were counted get their update even if a user's loss throws.
            sweep(x, a, b, a, b, ca, ea, cb, eb);
        }
        return row;
    }

    private double sweep(double[] x, int a, int b, int p, int q, double ca, double ea, double cb, double eb) {
        if (features <= TILE) {
            return SWEEPS.updateAndDotPair(x, a, b, p, q, ca, ea, cb, eb, v, u, 0, features, sums);
        }
        double pv = 0;
        double qv = 0;
        double pq = 0;
        for (int at = 0; at < features; at += TILE) {
            int n = Math.min(TILE, features - at);
            pv += SWEEPS.updateAndDotPair(x, a + at, b + at, p + at, q + at, ca, ea, cb, eb, v, u, at, n, sums);
            qv += sums[0];
            pq += sums[1];
        }
        sums[0] = qv;
        sums[1] = pq;
        return pv;
    }

    @Override
    @Wide
    double dot(int @Nullable [] indices, Object values, int from, int to) {
        return values instanceof double[] x
                ? DoubleKernels.dot(x, from, v, 0, features)
                : DoubleKernels.dot(convert(values, from), 0, v, 0, features);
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
        DoubleKernels.update(x, x == converted ? 0 : from, narrow(c), narrow(e), v, u, 0, features);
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
    private static double narrow(@Wide double value) {
        return (double) value;
    }
}
