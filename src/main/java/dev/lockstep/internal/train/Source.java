package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Sample;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Where the training loop's rows come from: memory, a stream, or a cluster. It chooses nothing. A stream answers all questions
 * about its rows from those that it has held out, or before that from its latest block.
 */
public interface Source {
    /** The size of a stream. */
    long UNKNOWN = -1;

    /** The loop's side of a round. */
    interface Run {
        /** Returns the engine to go on from, which the source may change. */
        Engine start();

        void count(long steps);

        /** Hears of an engine that has had a share of the latest steps. */
        void trained(Engine engine);

        /** Returns the best model so far. A stream asks before it changes the scale, and then asks for a new start. */
        Models best(Engine engine);
    }

    /** The number of rows that have weight. */
    long size();

    /** The number of engines that train at once. */
    int shards();

    /** Whether the shards lie elsewhere, so that a merge is dear. */
    default boolean isRemote() {
        return false;
    }

    ColumnStatistics statistics();

    /** The rows are relabelled, and not scaled. */
    Sample sample(Sampling how);

    /** Packs the rows for the calls below. */
    void arrange(Arrangement how);

    /** Trains each shard from the start, and returns their merge. */
    Engine train(Run run, Round round) throws IOException;

    Measure measure(Models model, Round.Part part);

    /** Makes one more pass, on this thread, over all rows in blocks of modest size. They are relabelled, and not scaled. */
    default void forEachBlock(Consumer<Block> sink) throws IOException {
        throw new UnsupportedOperationException("these rows lie elsewhere");
    }

    /** Adds what it noticed, once training is over. */
    default void report(Models model) {}
}
