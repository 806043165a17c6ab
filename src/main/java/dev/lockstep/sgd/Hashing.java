package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;

/**
 * Where names land among the features; a {@link Hasher} fills rows by it. An optimizer {@linkplain Sgd#builder(Hashing) built
 * on it} hands it on to its models and files, so that whoever serves them can hash alike.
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
