package dev.lockstep.internal.engine.rule;

import static dev.lockstep.internal.simd.Lanes.COUNTED;
import static dev.lockstep.internal.simd.Lanes.GROWTH;
import static dev.lockstep.internal.simd.Lanes.NEXT_WEIGHT;
import static dev.lockstep.internal.simd.Lanes.RISE;
import static dev.lockstep.internal.simd.Lanes.WEIGHT_SUM;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.Lanes;
import java.util.List;

/**
 * What depends on the step's number alone, and so serves all lanes: decay, the average's weights, and the next pause.
 * Whatever is rare, a fold or the average's start, waits for a pause, so that a loop over rows tests only its own counter.
 */
public final class Schedule {
    /** Pv − u loses the digits that σ does, so log σ may fall only this far between folds. */
    private static final double DOUBLE_SHRINK = Math.log(0x1p-12), FLOAT_SHRINK = Math.log(0.25);

    /** The log of the exponential average's weight may grow only this far between folds, lest u overflow. */
    private static final double DOUBLE_GROWTH = Math.log(0x1p256), FLOAT_GROWTH = Math.log(0x1p32);

    /** Float u collects rounding errors until it is folded into the double total. */
    private static final long FLOAT_STEPS_PER_FOLD = 4096;

    private final Decay decay;
    private final Averaging averaging;
    private final double growth, rise, fastestShrink;
    private long steps, averageFrom, lastFold, nextFold, nextPause, shareLessSteps;

    /** The average's weights change with each step, so they lie with the lanes' scalars, where the loops over rows reach them. */
    private final double[] s;

    /** It also pauses at each multiple of this power of two, unless that is 0. */
    private final int window;

    /** The paces are those that shrink the weights. */
    Schedule(List<Pace> paces, Decay decay, Averaging averaging, Lanes lanes, int window) {
        this.window = window;
        s = lanes.first;
        this.decay = decay;
        this.averaging = averaging;
        growth = 1 / averaging.forget();
        rise = averaging.kind() == Averaging.Kind.LINEAR ? 1 : 0;
        fastestShrink = paces.stream().map(it -> it.step() * it.l2()).reduce(0.0, Math::max);
    }

    /** γₖ/γ for the coming step. */
    double stepFactor() {
        return decay.factorAfter(steps);
    }

    /** Counts a step, and returns its iterate's weight p. */
    double advance() {
        steps++;
        return Lanes.takeWeight(s);
    }

    /** Counts steps that have taken their weights themselves. */
    void count(int taken) {
        steps += taken;
    }

    /** A bound on P and the next p together, until the next pause. */
    double heaviestSum() {
        double ahead = (double) stepsToPause(), grown = s[GROWTH] == 1 ? 1 : Math.pow(s[GROWTH], ahead - 1);
        return (double) (nextPause - lastFold) * (s[NEXT_WEIGHT] * grown + s[RISE] * ahead);
    }

    public long steps() {
        return steps;
    }

    /** Σp so far. */
    public double weightSum() {
        return s[WEIGHT_SUM];
    }

    double nextWeight() {
        return s[NEXT_WEIGHT];
    }

    double stepFactorAtFold() {
        return decay.factorAfter(lastFold);
    }

    public boolean isFoldDue() {
        return steps == nextFold;
    }

    public long stepsToPause() {
        return nextPause - steps;
    }

    /** The steps up to and including the one that ends in a fold, on weights of this type. A decaying step only errs early. */
    public long stepsToFold(Precision weights) {
        boolean wide = weights == Precision.DOUBLE;
        double interval = wide ? Double.POSITIVE_INFINITY : FLOAT_STEPS_PER_FOLD;
        double shrink = fastestShrink * stepFactorAtFold();
        if (shrink > 0) {
            interval = Math.min(interval, (wide ? DOUBLE_SHRINK : FLOAT_SHRINK) / Math.log1p(-shrink));
        }
        if (growth > 1) {
            double wait = (double) Math.max(0, averageFrom - lastFold - 1);
            interval = Math.min(interval, wait + (wide ? DOUBLE_GROWTH : FLOAT_GROWTH) / Math.log(growth));
        }
        return Math.min(Math.max(1, (long) interval), Long.MAX_VALUE - lastFold) - (steps - lastFold);
    }

    /** Whether a fold now would win back much range, and is not yet due again soon. */
    public boolean hasLargeWeights() {
        return growth > 1 && s[NEXT_WEIGHT] > 0x1p32;
    }

    void plan(Precision weights) {
        nextFold = steps + Math.max(1, stepsToFold(weights));
        planPause();
    }

    private void planPause() {
        boolean started = steps + 1 >= averageFrom;
        s[COUNTED] = started ? 1 : 0;
        s[GROWTH] = started ? growth : 1;
        s[RISE] = started ? rise : 0;
        nextPause = started ? nextFold : Math.min(nextFold, averageFrom - 1);
        nextPause = window == 0 ? nextPause : Math.min(nextPause, (steps | (window - 1)) + 1);
    }

    void pauseAfterThisStep() {
        nextPause = steps + 1;
    }

    /** Starts anew as if so many steps had been taken, and returns the weight p of the start. A fold must follow. */
    public double reset(long taken) {
        steps = taken - 1;
        restartAverage(Math.max(averaging.from(), taken));
        shareLessSteps = -taken;
        return advance();
    }

    /** Empties the average, which will next count step {@code first}. A fold must follow. */
    public void restartAverage(long first) {
        averageFrom = averaging.kind() == Averaging.Kind.NONE ? Long.MAX_VALUE : first;
        s[NEXT_WEIGHT] = 1 + rise * (double) first;
        s[WEIGHT_SUM] = 0;
        planPause();
    }

    /** Notes a fold. Returns the factor for all weighted sums that brings an exponential weight back to 1. */
    public double fold() {
        lastFold = steps;
        if (growth == 1) {
            return 1;
        }
        double factor = 1 / s[NEXT_WEIGHT];
        s[NEXT_WEIGHT] = 1;
        s[WEIGHT_SUM] *= factor;
        return factor;
    }

    public void scaleWeightSum(double factor) {
        s[WEIGHT_SUM] *= factor;
    }

    /** This shard's weight in a merge. */
    public long share() {
        return steps + shareLessSteps;
    }

    public void setShare(long share) {
        shareLessSteps = share - steps;
    }

    /** Moves the clock and Σp a part of the way to another shard's. A fold must come just before, and just after. */
    public void merge(Schedule other, double part) {
        long share = share() + other.share();
        steps += Math.round(part * (double) (other.steps - steps));
        s[WEIGHT_SUM] += part * (other.weightSum() / (growth == 1 ? 1 : other.nextWeight()) - s[WEIGHT_SUM]);
        s[NEXT_WEIGHT] = 1 + rise * (double) Math.max(averageFrom, steps + 1);
        setShare(share);
    }

    /** All that a copy or a checkpoint needs, in the checkpoint's order. The last two are the bits of doubles. */
    public long[] clock() {
        long sum = Double.doubleToRawLongBits(s[WEIGHT_SUM]), next = Double.doubleToRawLongBits(s[NEXT_WEIGHT]);
        return new long[] {steps, averageFrom, lastFold, nextFold, share(), sum, next};
    }

    /** Takes another's counts. Its other numbers lie with the lanes'. */
    public void copy(Schedule other) {
        steps = other.steps;
        averageFrom = other.averageFrom;
        lastFold = other.lastFold;
        nextFold = other.nextFold;
        nextPause = other.nextPause;
        shareLessSteps = other.shareLessSteps;
    }

    /** The stepper must plan next. */
    public void restore(long[] clock) {
        steps = clock[0];
        averageFrom = clock[1];
        lastFold = clock[2];
        boolean sound = 0 <= lastFold && lastFold <= steps && steps < clock[3] && clock[4] >= 0;
        Require.that(sound, "the step count", steps, "between two folds");
        setShare(clock[4]);
        s[WEIGHT_SUM] = Require.notNegative("the sum of the average's weights", Double.longBitsToDouble(clock[5]));
        s[NEXT_WEIGHT] = Require.positive("the average's next weight", Double.longBitsToDouble(clock[6]));
    }
}
