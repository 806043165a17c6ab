package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;

/** The weights that cancel the leading bias of chains at γ, 2γ and 4γ. */
public final class Richardson {
    public static final int MOST = 3;

    private static final double[][] WEIGHTS = {{1}, {2, -1}, {8.0 / 3, -2, 1.0 / 3}};

    private Richardson() {}

    public static int check(int chains) {
        return Require.within("richardson", chains, 1, MOST);
    }

    /** Returns the weight of the chain at 2ᵏγ, for this number of chains. */
    public static double weight(int chains, int k) {
        return WEIGHTS[chains - 1][k];
    }

    /** Extrapolates from one value for each chain. The values are a stride apart, starting at {@code first}. */
    public static double combine(double[] values, int first, int stride, int chains) {
        double sum = 0;
        for (int k = 0; k < chains; k++) {
            sum += weight(chains, k) * values[first + k * stride];
        }
        return sum;
    }
}
