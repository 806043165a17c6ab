package dev.lockstep.sgd;

import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.rule.Averaging;

/**
 * How iterates make the estimate: Σpₖθₖ / Σpₖ over the steps k ≥ s, and the last iterate before step s. By default s is
 * 0, which counts the start. Immutable.
 */
public final class Average {
    static {
        Internals.OF_AVERAGE.share(average -> average.averaging);
    }

    final Averaging averaging;

    private Average(Averaging averaging) {
        this.averaging = averaging;
    }

    /** Returns the plain mean: pₖ = 1. */
    public static Average uniform() {
        return new Average(new Averaging(Averaging.Kind.UNIFORM, 1, 0));
    }

    /** Returns the mean with pₖ = k + 1, which forgets the start without knowing the length of the run. */
    public static Average linear() {
        return new Average(new Averaging(Averaging.Kind.LINEAR, 1, 0));
    }

    /**
     * Returns the mean in which each step shrinks all earlier weights by {@code forget}, for streams that drift.
     *
     * @throws IllegalArgumentException unless forget is above 0 and at most 1
     */
    public static Average exponential(double forget) {
        return new Average(new Averaging(Averaging.Kind.EXPONENTIAL, forget, 0));
    }

    /** Returns no average: the estimate is the last iterate. */
    public static Average none() {
        return new Average(new Averaging(Averaging.Kind.NONE, 1, 0));
    }

    /**
     * Returns this average over the steps from {@code step} on. Half the length of the run gives the tail average.
     *
     * @throws IllegalArgumentException if step is negative
     */
    public Average from(long step) {
        return new Average(averaging.startingAt(step));
    }

    /** Returns whether the other is the same kind of average, from the same step. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Average average && averaging.equals(average.averaging);
    }

    @Override
    public int hashCode() {
        return averaging.hashCode();
    }

    /** Returns the average in words. Saved fits hold these words, so they never change. */
    @Override
    public String toString() {
        return averaging.toString();
    }
}
