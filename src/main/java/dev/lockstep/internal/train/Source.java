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
 * Where the training loop's rows come from: memory, a stream, or a cluster. It chooses nothing. A stream answers questions about its rows from those
 * that it has held out, or before that from its first block.
 */
public interface Source {
    /** The size of a stream. */
    long UNKNOWN = -1;

    /** The number of rows that have weight. */
    long size();

    /** The number of engines that train at once. */
    int shards();

    /** Whether the shards lie elsewhere, so that a merge is expensive. */
    default boolean isRemote() {
        return false;
    }

    ColumnStatistics statistics();

    /** The rows are relabelled, and not scaled. */
    Sample sample(Sampling how);

    /** Packs the rows for the calls below. */
    void arrange(Arrangement how);

    /** Trains each shard from the start, which it may change, and returns their merge. The listener hears of the steps as they are taken. */
    Learner train(Supplier<Learner> start, Round round, ObjLongConsumer<Learner> listener);

    Measure measure(Models model, Round.Part part, Detail detail);
}
