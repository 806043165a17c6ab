package dev.lockstep.internal.simd;

/**
 * The offsets of a chain's scalars in an array of doubles. With them θ = σv, and Σpθ = total + Pv − u. A step reads the
 * first eight, which fill one cache line, and with an unbounded loss derivative also the ninth. Lanes have their own σ,
 * P, b and Σpb, and share the rest.
 */
public final class Scalars {
    /** σ, P, the intercept b, and Σpb. */
    public static final int SIGMA = 0, MASS = 1, BIAS = 2, BIAS_SUM = 3;

    /** Σp, and the next iterate's p, which is 0 until the average starts. */
    public static final int WEIGHT_SUM = 4, NEXT_WEIGHT = 5;

    /**
     * Three counts: the steps so far, and the step counts at which the next maintenance (see {@link #isMaintenanceDue})
     * and the next fold are due.
     */
    public static final int STEPS = 6, MAINTENANCE = 7, FOLD = 9;

    /** A loss derivative of greater magnitude than this is passed to the blow-up monitor. */
    public static final int DERIVATIVE_LIMIT = 8;

    public static final int LENGTH = 10;

    private Scalars() {}

    /** A count is kept as the bits of a long, since a double would round it past 2⁵³. */
    public static long count(double[] s, int index) {
        return Double.doubleToRawLongBits(s[index]);
    }

    public static void setCount(double[] s, int index, long count) {
        s[index] = Double.longBitsToDouble(count);
    }

    /**
     * Whether maintenance is due before the next step: a fold, the start of the average, the end of a monitor's window,
     * or a blow-up.
     */
    public static boolean isMaintenanceDue(double[] s, int at) {
        return count(s, at + STEPS) >= count(s, at + MAINTENANCE);
    }

    /**
     * Returns the largest |score| + |label| that the fast path takes at this step size. Its product with γ, a row's
     * weight and any P is then far from overflow.
     */
    public static double ceiling(double step) {
        return 0x1p500 / Math.max(1, step) - 1;
    }

    /**
     * Whether the fast path can take a row of this size and weight now. It cannot if either is NaN, or if maintenance
     * is due.
     */
    public static boolean fitsFastPath(double[] s, int at, double size, double weight, double ceiling) {
        return size <= ceiling && weight > 0 && weight <= 0x1p100 && !isMaintenanceDue(s, at);
    }

    /** Counts a step, and returns its iterate's weight p in the average. The next weight is p·growth + rise. */
    public static double advance(double[] s, int at, double growth, double rise) {
        double p = s[at + NEXT_WEIGHT];
        setCount(s, at + STEPS, count(s, at + STEPS) + 1);
        if (p > 0) {
            s[at + NEXT_WEIGHT] = Fma.of(p, growth, rise);
            s[at + WEIGHT_SUM] += p;
        }
        return p;
    }

    /** Returns the average of any linear function of the weights, given its values on v, u and the total. */
    public static double average(double sigma, double mass, double weightSum, double onV, double onU, double onTotal) {
        return weightSum == 0 ? sigma * onV : (onTotal + (mass * onV - onU)) / weightSum;
    }

    /**
     * Flushes a tiny value to 0. Weights that only decay would otherwise become subnormal, which is slow on many CPUs.
     */
    public static double flush(double value, double least) {
        return Math.abs(value) < least ? 0 : value;
    }
}
