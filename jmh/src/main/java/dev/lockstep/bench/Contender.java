package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import org.jspecify.annotations.Nullable;

/** One way to compute the uniform average of constant-step SGD, with an intercept, on a workload; or to score it. */
interface Contender extends AutoCloseable {
    /** Makes one pass over the rows with their current labels. */
    void pass();

    /** The average so far, or null for a contender that only reads. */
    @Nullable
    LinearModel estimate();

    /** What the last pass predicted for each row, in a cell whose call predicts. */
    default double[] scores() {
        return new double[0];
    }

    @Override
    default void close() {}
}
