package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import org.jspecify.annotations.Nullable;

/** One way to compute the uniform average of constant-step SGD, with an intercept, on a workload. */
interface Contender extends AutoCloseable {
    /** Makes one pass over the rows with their current labels. */
    void pass();

    /** The average so far, or null for a contender that only reads. */
    @Nullable
    LinearModel estimate();

    @Override
    default void close() {}
}
