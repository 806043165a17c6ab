package dev.lockstep.internal.simd;

/**
 * Where a chain's scalars lie, from an offset in an array of doubles. With them θ = σv, and Σpθ = total + Pv − u. A step reads only the
 * first eight, which fill one cache line. Lanes have their own σ, P, b and Σpb, and share the rest.
 */
public final class Scalars {
    /** σ, P, the intercept b, and Σpb. */
    public static final int SIGMA = 0, MASS = 1, BIAS = 2, BIAS_SUM = 3;

    /** Σp, and the next iterate's p, which is 0 until the average starts. */
    public static final int WEIGHT_SUM = 4, NEXT_WEIGHT = 5;

    /** Three counts: the steps so far, and the steps after which the next pause and the next fold come. */
    public static final int STEPS = 6, PAUSE = 7, FOLD = 9;

    /** A slope past this is shown to the blow-up monitor. */
    public static final int SLOPE_LIMIT = 8;

    public static final int LENGTH = 10;

    private Scalars() {}

    /** A count is kept as the bits of a long, since a double would round it past 2⁵³. */
    public static long count(double[] s, int index) {
        return Double.doubleToRawLongBits(s[index]);
    }

    public static void setCount(double[] s, int index, long count) {
        s[index] = Double.longBitsToDouble(count);
    }

    /** Whether what is rare must be done before the next step. */
    public static boolean isPaused(double[] s, int at) {
        return count(s, at + STEPS) >= count(s, at + PAUSE);
    }

    /** The largest routine size of a row's scores and label, at a step size. Their product with γ, a weight and any P is then far from overflow. */
    public static double ceiling(double step) {
        return 0x1p500 / Math.max(1, step) - 1;
    }

    /** Whether the sweeps can take a row of this size and weight before the next pause. NaN fails. */
    public static boolean isRoutine(double[] s, int at, double size, double weight, double ceiling) {
        return size <= ceiling && weight > 0 && weight <= 0x1p100 && !isPaused(s, at);
    }

    /** Counts a step, and returns its iterate's p. The next is p times the growth plus the rise. */
    public static double advance(double[] s, int at, double growth, double rise) {
        double p = s[at + NEXT_WEIGHT];
        setCount(s, at + STEPS, count(s, at + STEPS) + 1);
        if (p > 0) {
            s[at + NEXT_WEIGHT] = Fma.of(p, growth, rise);
            s[at + WEIGHT_SUM] += p;
        }
        return p;
    }

    /** The average of anything linear in the weights, from that thing's value on v, u and the total. */
    public static double average(double sigma, double mass, double weightSum, double onV, double onU, double onTotal) {
        return weightSum == 0 ? sigma * onV : (onTotal + (mass * onV - onU)) / weightSum;
    }

    /** Weights that only decay would turn subnormal, which is slow on many CPUs. */
    public static double flush(double value, double least) {
        return Math.abs(value) < least ? 0 : value;
    }
}
