package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;

/**
 * How a {@link Hasher} maps names to features. An optimizer {@linkplain Sgd#builder(Hashing) built on it} records it in
 * its models and files, so that whoever serves them can hash alike.
 *
 * @param width the number of features
 * @param seed MurmurHash3's seed; scikit-learn's {@code FeatureHasher} has 0
 */
public record Hashing(int width, int seed) {
    /**
     * Checks the width.
     *
     * @throws IllegalArgumentException unless it is 1 or more
     */
    public Hashing {
        Require.that(width > 0, "the hashing's width", width, "1 or more");
    }
}
