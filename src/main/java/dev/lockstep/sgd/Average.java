package dev.lockstep.sgd;

import dev.lockstep.internal.Require;
import java.util.Objects;

/**
 * How iterates make the estimate: Σpₖθₖ / Σpₖ over the steps k ≥ s, and the last iterate before step s. By default s is
 * 0, which counts the start. Immutable.
 */
public final class Average {
    enum Kind {
        UNIFORM,
        LINEAR,
        EXPONENTIAL,
        NONE
    }

    final Kind kind;
    final double forget;
    final long from;

    Average(Kind kind, double forget, long from) {
        this.kind = kind;
        this.forget = forget;
        this.from = from;
    }

    /** Returns the plain mean: pₖ = 1. */
    public static Average uniform() {
        return new Average(Kind.UNIFORM, 1, 0);
    }

    /** Returns the mean with pₖ = k + 1, which forgets the start without knowing the length of the run. */
    public static Average linear() {
        return new Average(Kind.LINEAR, 1, 0);
    }

    /**
     * Returns the mean in which each step shrinks all earlier weights by {@code forget}, for streams that drift.
     *
     * @throws IllegalArgumentException unless forget is above 0 and at most 1
     */
    public static Average exponential(double forget) {
        Require.that(forget >= Double.MIN_NORMAL && forget <= 1, "forget", forget, "above 0 and at most 1");
        return new Average(Kind.EXPONENTIAL, forget, 0);
    }

    /** Returns no average: the estimate is the last iterate. */
    public static Average none() {
        return new Average(Kind.NONE, 1, 0);
    }

    /**
     * Returns this average over the steps from {@code step} on. Half the length of the run gives the tail average.
     *
     * @throws IllegalArgumentException if step is negative
     */
    public Average from(long step) {
        Require.that(step >= 0, "the average's first step", step, "0 or more");
        return new Average(kind, forget, step);
    }

    /** Returns whether the other is the same kind of average, from the same step. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Average average
                && kind == average.kind
                && forget == average.forget
                && from == average.from;
    }

    @Override
    public int hashCode() {
        return Objects.hash(kind, forget, from);
    }

    /** Returns the average in words. Saved fits hold these words, so they never change. */
    @Override
    public String toString() {
        return switch (kind) {
            case UNIFORM -> "uniform from step " + from;
            case LINEAR -> "linear from step " + from;
            case EXPONENTIAL -> "exponential(" + forget + ") from step " + from;
            case NONE -> "none";
        };
    }
}
