package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/**
 * Sweeps over sparse rows. Feature j keeps v at {@code w[vAt + 2j]} and u beside it, so the update finds in cache the
 * lines that the dot product fetched. Entries are visited in order, which sums a repeated index correctly. The products are scalar
 * on both back ends, as gathers were no faster.
 * Nor were masks, unrolling, or checking the indices in a pass of their own.
 */
public class DoubleSparse {
    /** The vector form has 128 bits. Before JDK 25, a second species of doubles in the JVM makes other sweeps box. */
    public static final DoubleSparse SWEEPS =
            Lanes.WIDTH == 2 || Runtime.version().feature() >= 25
                    ? Clones.choose(DoubleSparse.class, new DoubleSparse())
                    : new DoubleSparse();

    /** Returns ⟨x, v⟩, or NaN when an index is out of range. */
    public static double dot(int[] indices, double[] x, int from, int to, double[] w, int vAt, int features) {
        // Once C2 knows that the limit is not negative, it merges an index's two comparisons into one.
        int limit = features & Integer.MAX_VALUE;
        double s0 = 0, s1 = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            if (j < 0 || j >= limit) {
                return Double.NaN;
            }
            // Two alternating accumulators halve the dependency chain, with no remainder loop.
            double sum = Fma.addProduct(s1, x[i], w[vAt + 2 * j]);
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    /** Returns ⟨x, w⟩ for a model's weights, which are zero past their end. A negative index gives NaN. */
    public static double score(int[] indices, double[] x, int from, int to, double[] w) {
        double s0 = 0, s1 = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            double sum = Fma.of(x[i], j >= 0 && j < w.length ? w[j] : j < 0 ? Double.NaN : 0, s1);
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    /**
     * As {@link DoubleDenseRow#dotWithSum}, with the totals from {@code w[totalAt]} on. Both results are NaN when an
     * index is out of range.
     */
    public static double dotWithSum(
            int[] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int vAt,
            int totalAt,
            int features,
            double mass,
            double @Nullable [] out,
            int outAt) {
        double onV = 0, onSum = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            if (j < 0 || j >= features) {
                onV = onSum = Double.NaN;
                break;
            }
            double v = w[vAt + 2 * j];
            onV += x[i] * v;
            onSum += x[i] * Fma.of(mass, v, w[totalAt + j] - w[vAt + 2 * j + 1]);
        }
        if (out != null) {
            out[outAt] = onV;
        }
        return onSum;
    }

    /** Does v += c·x and u += e·x. The indices must be in range. */
    public void update(double[] w, int vAt, int[] indices, double[] x, int from, int to, double c, double e) {
        for (int i = from; i < to; i++) {
            int at = vAt + 2 * indices[i];
            double xi = x[i], v = Fma.of(c, xi, w[at]), u = Fma.of(e, xi, w[at + 1]);
            w[at] = v;
            w[at + 1] = u;
        }
    }
}
