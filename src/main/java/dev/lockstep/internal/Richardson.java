package dev.lockstep.internal;

/** The weights that cancel the leading bias of chains at γ, 2γ and 4γ. */
public final class Richardson {
    /** The most chains in one extrapolation. */
    public static final int MOST = 3;

    private static final double[][] WEIGHTS = {{1}, {2, -1}, {8.0 / 3, -2, 1.0 / 3}};

    private Richardson() {}

    public static int check(int chains) {
        Require.that(chains >= 1 && chains <= MOST, "richardson", chains, "1, 2 or 3");
        return chains;
    }

    /** Returns the weight of the chain at 2ᵏγ among so many. */
    public static double weight(int chains, int k) {
        return WEIGHTS[chains - 1][k];
    }

    /** Extrapolates from so many values in a row, starting at {@code first}. */
    public static double combine(double[] values, int first, int chains) {
        double sum = 0;
        for (int k = 0; k < chains; k++) {
            sum += weight(chains, k) * values[first + k];
        }
        return sum;
    }
}
