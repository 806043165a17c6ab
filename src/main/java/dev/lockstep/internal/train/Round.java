package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.RandomStreams;
import java.io.Serializable;
import java.util.SplittableRandom;

/**
 * The stretch of a run between two merges, in passes, which may end in the middle of one.
 *
 * @param earlierPasses those of the runs that this one resumes
 */
public record Round(Order order, long seed, long earlierPasses, double from, double to) implements Serializable {
    /** One shard's part, on a thread or an executor. It depends on its arguments alone, so a retry gives the same bits. */
    public Engine train(Engine engine, Feeder feeder, int shard) {
        long size = feeder.members.length, first = (long) (from * (double) size), end = (long) (to * (double) size);
        for (long pass = (long) from; pass * size < end; pass++) {
            SplittableRandom random = RandomStreams.ORDER.of(seed, earlierPasses + pass, shard);
            long before = pass * size;
            feeder.pass(random, (int) Math.max(0, first - before), (int) Math.min(size, end - before), engine::train);
        }
        return engine;
    }
}
