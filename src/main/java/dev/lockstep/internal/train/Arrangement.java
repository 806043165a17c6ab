package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.RandomStreams;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How each shard stores its rows: scaled, and shuffled once, so that later passes read memory in order. RBF features
 * are not stored, but computed as each row is read.
 */
public record Arrangement(
        Scaling map,
        @Nullable Fourier kernel,
        int width,
        Precision precision,
        boolean mayBeDense,
        boolean shuffled,
        boolean intercept,
        double heldShare,
        long seed)
        implements Serializable {
    /** Returns a random permutation of a shard's rows. The held-out rows come last. */
    static int[] order(int size, long seed, int shard) {
        return Feeder.permutation(size, RandomStreams.STORE.of(seed, 0, shard));
    }

    static int firstHeld(int size, double heldShare) {
        return size - (int) (heldShare * size);
    }

    public Shard pack(Block rows, int shard) {
        int[] order = order(rows.size(), seed, shard);
        int firstHeld = firstHeld(order.length, heldShare);
        if (!shuffled) {
            Arrays.sort(order, 0, firstHeld);
            Arrays.sort(order, firstHeld, order.length);
        }
        Block arranged = rows.pick(order);
        return new Shard(
                kernel != null ? kernel.view(arranged) : map.apply(rows, arranged, precision, width, mayBeDense),
                firstHeld,
                shard,
                intercept);
    }
}
