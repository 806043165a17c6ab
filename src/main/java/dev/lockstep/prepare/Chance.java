package dev.lockstep.prepare;

import java.util.SplittableRandom;

/** Each use of chance has a stream of its own, so that none depends on how much another drew. */
public enum Chance {
    ORDER,
    SHARDS,
    HOLDOUT;

    public SplittableRandom stream(long seed, long round, int shard) {
        long mixed = new SplittableRandom(seed).nextLong() + name().hashCode();
        return new SplittableRandom(new SplittableRandom(mixed).nextLong() + (round << 32) + shard);
    }
}
