package dev.lockstep.internal.rows;

import dev.lockstep.internal.base.Require;
import java.io.Serializable;

/** The features that a dense row holds: entry i is feature {@code first + i}. */
public record DenseRange(int first, int length) implements Serializable {
    /**
     * For a model trained on sparse rows with no feature 0, whose user's dense rows may start at 0 or 1. No row has
     * this length.
     */
    public static final DenseRange UNKNOWN = new DenseRange(0, -1);

    public static DenseRange stated(int first, int length) {
        return new DenseRange(
                Require.within("firstFeature", first, 0, 1), Require.within("length", length, 0, Block.MAX_LENGTH));
    }

    /** Returns this range, after checking that it holds all the features that a model uses. */
    public DenseRange covering(int[] used) {
        for (int feature : used) {
            if (!contains(feature)) {
                throw new IllegalArgumentException("the model uses feature " + feature + ", which dense rows of "
                        + length + " values from feature " + first + " leave out");
            }
        }
        return this;
    }

    public boolean isKnown() {
        return length >= 0;
    }

    public boolean contains(int feature) {
        return feature >= first && feature - first < length;
    }
}
