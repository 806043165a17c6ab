package dev.lockstep.internal.rows;

import java.util.SplittableRandom;

/** Each use of random numbers has a stream of its own, so that none depends on how much another drew. */
public enum RandomStreams {
    ORDER,
    SHARDS,
    HOLDOUT,
    STORE,

    BANDWIDTH;

    public SplittableRandom of(long seed, long round, int shard) {
        long mixed = new SplittableRandom(seed).nextLong() + name().hashCode();
        return new SplittableRandom(new SplittableRandom(mixed).nextLong() + (round << 32) + shard);
    }
}
