package dev.lockstep.internal.engine.layout;

import java.util.Arrays;

/**
 * A bit for each feature whose weight may not be 0. With it, reading a model that L1 has thinned does not stream all the state
 * through the cache. Threads that only read an engine may race to remove bits, as one too many does no harm.
 */
final class LiveFeatures {
    private final long[] words;
    private final int features;
    private final boolean tracked;

    @SuppressWarnings("UnusedVariable") // Without a use, the JIT would drop the loads.
    private long touched;

    /** Unless the steps are tracked, every feature stays live. */
    LiveFeatures(int features, boolean tracked) {
        this.features = features;
        this.tracked = tracked;
        words = new long[(features + Long.SIZE - 1) / Long.SIZE];
    }

    void addAll() {
        Arrays.fill(words, -1);
        if (features % Long.SIZE != 0) {
            words[words.length - 1] = (1L << features) - 1;
        }
    }

    void add(int j) {
        words[j / Long.SIZE] |= 1L << j;
    }

    void remove(int j) {
        if (tracked) {
            words[j / Long.SIZE] &= ~(1L << j);
        }
    }

    long word(int word) {
        return words[word];
    }

    /** Returns the first live feature of a range, or one past the range. */
    int next(int from, int to) {
        for (; from < to; from = (from | (Long.SIZE - 1)) + 1) {
            long rest = words[from / Long.SIZE] >>> from;
            if (rest != 0) {
                return from + Long.numberOfTrailingZeros(rest);
            }
        }
        return to;
    }

    /** Feature j's state starts at {@code state[first + j * stride]}. */
    void touch(int fromWord, int toWord, double[] state, int first, int stride, double[] out) {
        long loaded = 0;
        for (int word = fromWord; word < toWord; word++) {
            for (long bits = words[word]; bits != 0; bits &= bits - 1) {
                int j = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
                loaded |= Double.doubleToRawLongBits(state[first + j * stride]) | Double.doubleToRawLongBits(out[j]);
            }
        }
        touched = loaded;
    }
}
