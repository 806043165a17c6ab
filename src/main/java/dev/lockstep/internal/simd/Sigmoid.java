package dev.lockstep.internal.simd;

/**
 * The logistic function, within a few ulps, at half the latency of an exponential and a division. On short rows each
 * step waits for it, so its latency is much of the step's time.
 *
 * <p>It is a Taylor polynomial of degree 7 about the nearest multiple of 1/16. One node's coefficients fill 64 bytes.
 */
public class Sigmoid {
    private static final int NODES_PER_UNIT = 16, RANGE = 32, CENTRE = RANGE * NODES_PER_UNIT, TERMS = 8;

    /** Adding this rounds to an integer, and leaves the node's index in the low bits of the sum. */
    private static final double ROUNDER = 0x1.8p52 + CENTRE;

    private static final double[] TAYLOR = tabulate();

    public static final Sigmoid SWEEPS = Clones.choose(Sigmoid.class, new Sigmoid());

    /**
     * Sets the logistic loss's derivative −y/(1 + e^(yz)) from the score z in a group of {@link Lanes}. In scalar code,
     * a group is one lane.
     */
    public void derivatives(double[] s, double label) {
        s[Lanes.DERIVATIVE] = -label * of(-label, s[Lanes.SCORE]);
    }

    /** Replaces each gap of 0 or more in a group's {@link Lanes#DERIVATIVE} slot by e^(−gap), for softmax. */
    public void exponentials(double[] s) {
        s[Lanes.DERIVATIVE] = Math.exp(-s[Lanes.DERIVATIVE]);
    }

    /**
     * Returns 1 / (1 + e^(−sign·z)) for a sign of ±1, which is merged into a multiplication that is needed anyway. The
     * method is short enough that C2 inlines it even behind a branch that other losses in the JVM have made look rare.
     */
    public static double of(double sign, double z) {
        return Math.abs(z) < RANGE ? fromTable(sign, z) : exactly(sign * z);
    }

    /** Estrin's scheme: three dependent multiply-adds where Horner's has seven. */
    private static double fromTable(double sign, double z) {
        double scale = sign * NODES_PER_UNIT, node = Fma.of(z, scale, ROUNDER), r = Fma.of(z, scale, ROUNDER - node);
        int at = (int) Double.doubleToRawLongBits(node) * TERMS;
        double[] a = TAYLOR;
        double r2 = r * r;
        double high = Fma.of(r2, Fma.of(r, a[at + 7], a[at + 6]), Fma.of(r, a[at + 5], a[at + 4]));
        double low = Fma.of(r2, Fma.of(r, a[at + 3], a[at + 2]), Fma.of(r, a[at + 1], a[at]));
        return Fma.of(r2 * r2, high, low);
    }

    private static double exactly(double z) {
        double small = Math.exp(-Math.abs(z));
        return (z < 0 ? small : 1) / (1 + small);
    }

    /**
     * The coefficients follow from s′ = s − s². The lower half has no cancellation, so the upper half is mirrored from
     * it.
     */
    private static double[] tabulate() {
        double[] table = new double[(2 * CENTRE + 1) * TERMS];
        for (int node = 0; node <= CENTRE; node++) {
            int at = node * TERMS;
            int mirror = (2 * CENTRE - node) * TERMS;
            table[at] = 1 / (1 + StrictMath.exp((double) (CENTRE - node) / NODES_PER_UNIT));
            table[mirror] = 1 - table[at];
            for (int k = 1; k < TERMS; k++) {
                double derivative = table[at + k - 1];
                for (int i = 0; i < k; i++) {
                    derivative -= table[at + i] * table[at + k - 1 - i];
                }
                table[at + k] = derivative / (k * NODES_PER_UNIT);
                table[mirror + k] = k % 2 == 1 ? table[at + k] : -table[at + k];
            }
        }
        return table;
    }
}
