package dev.lockstep.internal.train;

import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;

/**
 * Where the training loop's rows come from: memory, a stream, or a cluster. It makes no decisions. A stream takes its
 * statistics and samples from its held-out rows, or from its first block until it has any.
 */
public interface Source {
    /** The size of a stream. */
    long UNKNOWN = -1;

    /** The number of rows with positive weight. */
    long size();

    /** The number of engines that train at once. */
    int shards();

    /** Whether the shards are on other machines, so that a merge is expensive. */
    default boolean isRemote() {
        return false;
    }

    ColumnStatistics statistics();

    /** Returns a sample of unscaled rows with encoded labels. */
    Sample sample(Sampling how);

    /** Stores the rows in the form that {@link #train} and {@link #measure} read. */
    void arrange(Arrangement how);

    /**
     * Trains each shard from the initial learner, which may be modified, and returns their merge. The listener is told
     * the number of steps as they are taken.
     */
    Learner train(Supplier<Learner> start, Round round, ObjLongConsumer<Learner> listener);

    Measure measure(Models model, Round.Part part, Detail detail);
}
