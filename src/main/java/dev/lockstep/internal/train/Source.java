package dev.lockstep.internal.train;

import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.rows.Block;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Where the training loop's rows come from: memory, a stream, or a cluster. It chooses nothing. */
public interface Source {
    /** The size of a stream. */
    long UNKNOWN = -1;

    /** Is told of steps as they are taken, with an engine that has had a share of them. */
    interface Watcher {
        void trained(Engine engine, long steps);
    }

    /** The number of rows that have weight. */
    long size();

    /** How many of them a shard trains on, on average. */
    default double shardSize(Split split) {
        return UNKNOWN;
    }

    /** Whether the shards lie elsewhere, so that a merge is dear and no rows come back to be scored. */
    default boolean isRemote() {
        return false;
    }

    /** What the scaled rows are like. A stream knows once it has asked for its start. */
    Survey survey();

    /** Trains each shard from the start, which it may change, on the rows outside the split, and returns their merge. */
    Engine train(Supplier<Engine> start, Split split, Round round, Watcher watcher) throws IOException;

    /** The scaled rows that judge a run on this split. A stream has one sample for all. */
    List<Block> judges(Split split);

    /** Adds what it noticed, once training is over. */
    default void report(Findings findings) {}
}
