package dev.lockstep.internal.train;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.Sample;
import java.io.Serializable;

/** How each shard draws its part of the sample. It holds out the rows that an {@link Arrangement} will. */
public record Sampling(int size, double heldShare, long seed) implements Serializable {
    public Sample draw(Block rows, int shard, ColumnStatistics all) {
        int[] order = Arrangement.order(rows.size(), seed, shard);
        int firstHeld = Arrangement.firstHeld(order.length, heldShare);
        return Sample.of(rows, order, firstHeld, all, size, RandomStreams.SAMPLE.of(seed, 0, shard));
    }
}
