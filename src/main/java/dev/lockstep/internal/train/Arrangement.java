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

/** How each shard packs its rows: mapped, and shuffled once and for all, so that later passes read memory in order. A kernel's features are made as they are read. */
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
    /** A shard's rows at random. Those that are held out come last. */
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
