package dev.lockstep.internal.train;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Sample;
import java.io.Serializable;

/** How each shard draws its share of the sample. It holds out the same rows as an {@link Arrangement}. */
public record Sampling(double share, double heldShare, long seed) implements Serializable {
    public Sample draw(Block rows, int shard) {
        int[] order = Arrangement.order(rows.size(), seed, shard);
        return Sample.of(rows, order, Arrangement.firstHeld(order.length, heldShare), share);
    }
}
