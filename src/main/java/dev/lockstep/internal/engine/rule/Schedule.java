package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.simd.Scalars.FOLD;
import static dev.lockstep.internal.simd.Scalars.MAINTENANCE;
import static dev.lockstep.internal.simd.Scalars.NEXT_WEIGHT;
import static dev.lockstep.internal.simd.Scalars.STEPS;
import static dev.lockstep.internal.simd.Scalars.WEIGHT_SUM;
import static dev.lockstep.internal.simd.Scalars.count;
import static dev.lockstep.internal.simd.Scalars.setCount;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.Scalars;

/**
 * Everything that depends only on the step's number, and so serves all lanes: the average's weights, the next fold and
 * the next maintenance. All rare work is put off to a maintenance step that is fixed in advance, so that a loop over
 * rows tests only one counter. Immutable: its methods work on the {@link Scalars} at an offset.
 */
public final class Schedule {
    /** Pv − u loses as many digits as σ has shrunk by, so log σ may fall only this far between folds. */
    private static final double DOUBLE_SHRINK = Math.log(0x1p-12), FLOAT_SHRINK = Math.log(0.25);

    /** The log of the exponential average's weight may grow only this far between folds, so that u cannot overflow. */
    private static final double DOUBLE_GROWTH = Math.log(0x1p256), FLOAT_GROWTH = Math.log(0x1p32);

    /** Float u collects rounding errors until it is folded into the double total. */
    private static final long FLOAT_STEPS_PER_FOLD = 4096;

    /** No run reaches this count, and its bits are still those of a finite double. */
    private static final long NEVER = 3L << 61;

    final Decay decay;

    /** See {@link Scalars#advance}. */
    final double growth, rise;

    private final double fastestShrink;
    private final long averageFrom;

    /** Maintenance is also due at each multiple of this power of two, unless it is 0. */
    private final int window;

    /** {@code shrinks} is false under dual averaging, where L2 does not shrink the weights. */
    public Schedule(Rule rule, Decay decay, Averaging averaging, boolean shrinks) {
        this.decay = decay;
        window = rule.restarts() ? AdaptiveRestart.WINDOW : rule.hasBoundedDerivative() ? 0 : BlowUpMonitor.WINDOW;
        growth = 1 / averaging.forget();
        rise = averaging.kind() == Averaging.Kind.LINEAR ? 1 : 0;
        averageFrom = averaging.kind() == Averaging.Kind.NONE ? Long.MAX_VALUE : averaging.from();
        fastestShrink =
                shrinks ? rule.chains().stream().map(it -> it.step() * it.l2()).reduce(0.0, Math::max) : 0;
    }

    /**
     * Restarts as if {@code taken} steps had been taken, and returns the weight p of the starting point. A fold must
     * follow.
     */
    public double reset(double[] s, int at, long taken) {
        double p = taken < averageFrom ? 0 : 1 + rise * (double) taken;
        setCount(s, at + STEPS, taken);
        s[at + WEIGHT_SUM] = p;
        s[at + NEXT_WEIGHT] = p == 0 ? 0 : p * growth + rise;
        return p;
    }

    /** Empties the average, which then starts with the next step. A fold must follow. */
    public void restartAverage(double[] s, int at) {
        s[at + WEIGHT_SUM] = 0;
        s[at + NEXT_WEIGHT] = averageFrom == Long.MAX_VALUE ? 0 : 1 + rise * (double) (count(s, at + STEPS) + 1);
    }

    /** The steps up to and including the one that ends in the next fold. */
    public static long stepsToFold(double[] s, int at) {
        return (count(s, at + FOLD) == NEVER ? Long.MAX_VALUE : count(s, at + FOLD)) - count(s, at + STEPS);
    }

    /**
     * Whether the exponential average's weight is large enough that an early fold would win back much of the exponent
     * range.
     */
    public boolean hasLargeWeights(double[] s, int at) {
        return growth > 1 && s[at + NEXT_WEIGHT] > 0x1p32;
    }

    /** Begins a fold. Returns the factor for all weighted sums that brings an exponential weight back to 1. */
    public double rescale(double[] s, int at) {
        if (growth == 1 || s[at + NEXT_WEIGHT] == 0) {
            return 1;
        }
        double factor = 1 / s[at + NEXT_WEIGHT];
        s[at + NEXT_WEIGHT] = 1;
        s[at + WEIGHT_SUM] *= factor;
        return factor;
    }

    /**
     * Returns the steps from a fold now to the next, for weights of this type. With a decaying step size the fold only
     * comes earlier than needed.
     */
    public long foldInterval(double[] s, int at, Precision weights) {
        long steps = count(s, at + STEPS);
        boolean wide = weights == Precision.DOUBLE;
        double interval = wide ? Double.POSITIVE_INFINITY : FLOAT_STEPS_PER_FOLD;
        double shrink = fastestShrink * decay.factorAfter(steps);
        if (shrink > 0) {
            interval = Math.min(interval, (wide ? DOUBLE_SHRINK : FLOAT_SHRINK) / Math.log1p(-shrink));
        }
        if (growth > 1) {
            double wait = s[at + NEXT_WEIGHT] == 0 ? (double) Math.max(0, averageFrom - steps - 1) : 0;
            interval = Math.min(interval, wait + (wide ? DOUBLE_GROWTH : FLOAT_GROWTH) / Math.log(growth));
        }
        return Math.min(Math.max(1, (long) interval), Long.MAX_VALUE - steps);
    }

    /** Ends a fold, and schedules the next. */
    public void planFold(double[] s, int at, Precision weights) {
        setCount(s, at + FOLD, Math.min(NEVER, count(s, at + STEPS) + foldInterval(s, at, weights)));
        planMaintenance(s, at);
    }

    /** Starts the average if that is due, and schedules the next maintenance. */
    public void planMaintenance(double[] s, int at) {
        long steps = count(s, at + STEPS), due = count(s, at + FOLD);
        if (s[at + NEXT_WEIGHT] == 0 && steps + 1 >= averageFrom) {
            s[at + NEXT_WEIGHT] = 1 + rise * (double) (steps + 1);
        }
        due = s[at + NEXT_WEIGHT] == 0 ? Math.min(due, averageFrom - 1) : due;
        setCount(s, at + MAINTENANCE, window == 0 ? due : Math.min(due, (steps | (window - 1)) + 1));
    }

    /**
     * Moves the step count and Σp the fraction {@code part} of the way to another shard's. A fold must come just
     * before, and just after.
     */
    public void merge(double[] s, int at, double[] other, int otherAt, double part) {
        long steps = count(s, at + STEPS),
                merged = steps + Math.round(part * (double) (count(other, otherAt + STEPS) - steps));
        double theirs = other[otherAt + WEIGHT_SUM] / (growth == 1 ? 1 : Math.max(1, other[otherAt + NEXT_WEIGHT]));
        setCount(s, at + STEPS, merged);
        s[at + WEIGHT_SUM] += part * (theirs - s[at + WEIGHT_SUM]);
        s[at + NEXT_WEIGHT] = s[at + NEXT_WEIGHT] > 0 ? 1 + rise * (double) (merged + 1) : 0;
    }

    /**
     * Returns the counters that a copy or a checkpoint needs, in the checkpoint's order. The last two are the bits of
     * doubles.
     */
    public long[] clock(double[] s, int at, long share) {
        long steps = count(s, at + STEPS),
                from = s[at + NEXT_WEIGHT] == 0 ? averageFrom : Math.min(averageFrom, steps + 1);
        long next = Double.doubleToRawLongBits(Math.max(1, s[at + NEXT_WEIGHT]));
        return new long[] {steps, from, steps, count(s, at + FOLD), share, count(s, at + WEIGHT_SUM), next};
    }

    /** Restores what {@link #clock} returned. Call {@link #planMaintenance} next. */
    public static void restore(double[] s, int at, long[] clock) {
        long steps = clock[0];
        Require.that(
                0 <= clock[2] && clock[2] <= steps && steps < Math.min(clock[3], NEVER) && clock[4] >= 0,
                "the step count",
                steps,
                "between two folds");
        double next = Require.positive("the average's next weight", Double.longBitsToDouble(clock[6]));
        s[at + WEIGHT_SUM] = Require.notNegative("the sum of the average's weights", Double.longBitsToDouble(clock[5]));
        s[at + NEXT_WEIGHT] = steps + 1 >= clock[1] ? next : 0;
        setCount(s, at + STEPS, steps);
        setCount(s, at + FOLD, Math.min(clock[3], NEVER));
    }
}
