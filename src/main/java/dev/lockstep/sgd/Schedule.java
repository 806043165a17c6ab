package dev.lockstep.sgd;

import dev.lockstep.data.Precision;
import dev.lockstep.format.SectionWriter;
import dev.lockstep.internal.Require;
import java.nio.ByteBuffer;

/** What depends on the step's number alone, and so serves all chains: decay, the average's weights, the next fold. */
final class Schedule {
    /** Pv − u loses the digits that σ does, so σ may fall only this far between folds. */
    private static final double LOG_SIGMA_FLOOR_DOUBLE = Math.log(0x1p-12);

    private static final double LOG_SIGMA_FLOOR_FLOAT = Math.log(0.25);

    /** The exponential average's weight may grow only this far between folds, lest u overflow. */
    private static final double LOG_WEIGHT_CEILING_DOUBLE = Math.log(0x1p256);

    private static final double LOG_WEIGHT_CEILING_FLOAT = Math.log(0x1p32);

    /** Float u collects rounding errors until it is folded into the double total. */
    private static final long FLOAT_STEPS_PER_FOLD = 4096;

    private final StepSize stepSize;
    private final Average average;
    private final double growth;
    private final double slope;
    private final double fastestShrink;

    long steps;
    /** Σp so far. */
    double weightSum;

    private long averageFrom;
    private double nextWeight;
    private long lastFold;
    private long nextFold;

    /** With {@link #steps}, this makes the steps that a shard has taken or merged in since it was forked. */
    private long shareOffset;

    Schedule(Settings settings) {
        stepSize = settings.chains().get(0).stepSize();
        average = settings.average();
        growth = 1 / average.forget;
        slope = average.kind == Average.Kind.LINEAR ? 1 : 0;
        fastestShrink = settings.chains().stream()
                .mapToDouble(chain -> chain.stepSize().initial() * chain.l2())
                .max()
                .orElseThrow();
    }

    /** Empties the average, which will next count step {@code first}. */
    void startAverage(long first) {
        averageFrom = average.kind == Average.Kind.NONE ? Long.MAX_VALUE : first;
        nextWeight = 1 + slope * (double) first;
        weightSum = 0;
    }

    /** γₖ/γ for the coming step. */
    double stepFactor() {
        return stepSize.factorAfter(steps);
    }

    /** Counts a step, and returns its iterate's weight p. */
    double advance() {
        steps++;
        return weighIterate();
    }

    double weighIterate() {
        if (steps < averageFrom) {
            return 0;
        }
        double weight = nextWeight;
        nextWeight = weight * growth + slope;
        weightSum += weight;
        return weight;
    }

    /** The steps up to and including the one that ends in a fold. */
    long stepsToFold() {
        return nextFold - steps;
    }

    /** Notes a fold. Returns the factor for all weighted sums that brings an exponential weight back to 1. */
    double fold() {
        lastFold = steps;
        if (growth == 1) {
            return 1;
        }
        double factor = 1 / nextWeight;
        nextWeight = 1;
        weightSum *= factor;
        return factor;
    }

    /** Fixes the next fold in advance, so that steps need test neither σ nor p. A decaying step only errs early. */
    void planFold(Precision weights) {
        boolean wide = weights == Precision.DOUBLE;
        double interval = wide ? Double.POSITIVE_INFINITY : FLOAT_STEPS_PER_FOLD;
        double shrink = fastestShrink * stepSize.factorAfter(lastFold);
        if (shrink > 0) {
            double floor = wide ? LOG_SIGMA_FLOOR_DOUBLE : LOG_SIGMA_FLOOR_FLOAT;
            interval = Math.min(interval, floor / Math.log1p(-shrink));
        }
        if (growth > 1) {
            double ceiling = wide ? LOG_WEIGHT_CEILING_DOUBLE : LOG_WEIGHT_CEILING_FLOAT;
            interval =
                    Math.min(interval, (double) Math.max(0, averageFrom - lastFold - 1) + ceiling / Math.log(growth));
        }
        nextFold = lastFold + Math.min(Math.max(1, (long) interval), Long.MAX_VALUE - lastFold);
    }

    void copyFrom(Schedule other) {
        steps = other.steps;
        weightSum = other.weightSum;
        averageFrom = other.averageFrom;
        nextWeight = other.nextWeight;
        lastFold = other.lastFold;
        nextFold = other.nextFold;
        shareOffset = other.shareOffset;
    }

    /** This shard's weight in a merge. */
    long share() {
        return steps + shareOffset;
    }

    void setShare(long share) {
        shareOffset = share - steps;
    }

    /** Moves the clock and Σp a part of the way to another shard's. A fold must come just before, and just after. */
    void merge(Schedule other, double part) {
        long share = share() + other.share();
        steps += Math.round(part * (double) (other.steps - steps));
        weightSum += part * (other.weightSum / (growth == 1 ? 1 : other.nextWeight) - weightSum);
        nextWeight = 1 + slope * (double) Math.max(averageFrom, steps + 1);
        setShare(share);
    }

    void write(SectionWriter out) {
        out.putLong(steps)
                .putLong(averageFrom)
                .putLong(lastFold)
                .putLong(nextFold)
                .putLong(share());
        out.putDouble(weightSum).putDouble(nextWeight);
    }

    void read(ByteBuffer in) {
        steps = in.getLong();
        averageFrom = in.getLong();
        lastFold = in.getLong();
        nextFold = in.getLong();
        long share = in.getLong();
        Require.that(
                0 <= lastFold && lastFold <= steps && steps < nextFold && share >= 0,
                "the step count",
                steps,
                "between two folds");
        setShare(share);
        weightSum = Require.notNegative("the sum of the average's weights", in.getDouble());
        nextWeight = Require.positive("the average's next weight", in.getDouble());
    }
}
