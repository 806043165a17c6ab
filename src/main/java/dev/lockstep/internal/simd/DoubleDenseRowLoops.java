package dev.lockstep.internal.simd;

/**
 * Plain loops for the scalar back end, shaped so that C2 vectorizes them unasked. It does that only where all arrays have
 * one index, as else they might overlap; so the row is first copied to where the weights lie.
 */
public final class DoubleDenseRowLoops extends DoubleDenseRow {
    private static final int V = DoubleDenseWeights.SUMS;

    /** C2 may not reorder a sum, so each product is added to the one this far back, which no vector spans. */
    private static final int HOP = 64;

    private final double[] row, sums;

    /** Shorter rows do not repay the last sums, and longer ones leave L1; both are faster in pairs. */
    public static boolean suits(DoubleDenseWeights weights) {
        return !weights.inVectors && weights.features >= 2 * HOP && weights.features <= DoubleTiles.TILE;
    }

    public DoubleDenseRowLoops(int features) {
        row = new double[V + features];
        sums = new double[row.length + HOP];
    }

    @Override
    public @Wide double dot(double[] x, int at, DoubleDenseWeights weights) {
        System.arraycopy(x, at, row, V, weights.features);
        return dot(row, weights.v, sums);
    }

    private static double dot(double[] x, double[] v, double[] sums) {
        for (int j = V; j < v.length; j++) {
            sums[j + HOP] = sums[j] + x[j] * v[j];
        }
        double sum = 0;
        for (int j = 0; j < HOP; j += 8) {
            sum += four(sums, v.length + j) + four(sums, v.length + j + 4);
        }
        return sum;
    }

    private static double four(double[] sums, int at) {
        return (sums[at] + sums[at + 1]) + (sums[at + 2] + sums[at + 3]);
    }

    /** The copy is still there from the row's product. */
    @Override
    public void update(double[] x, int at, double c, double e, DoubleDenseWeights weights) {
        update(row, c, e, weights.v, weights.u);
    }

    private static void update(double[] x, double c, double e, double[] v, double[] u) {
        for (int j = V; j < v.length; j++) {
            double xj = x[j];
            v[j] += c * xj;
            u[j] += e * xj;
        }
    }
}
