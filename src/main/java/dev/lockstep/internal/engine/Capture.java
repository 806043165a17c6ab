package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.RowCheck;
import org.jspecify.annotations.Nullable;

/**
 * Copies the estimate as it was at one step, incrementally: a chunk of features before each later step. A step changes
 * only its row's features, so those are copied early, just before it. All others still have their old values.
 */
public abstract class Capture {
    /** What is copied. */
    public interface Source {
        /**
         * Writes a range of each output's weights as they were when the capture began, and their {@link Bounds#ranges}
         * unless that array is empty. Returns whether the weights are finite.
         */
        boolean copyFrozen(int from, int to, double[][] outputs, double[] ranges);
    }

    /** A step copies this many words of 64 weights, over all outputs. That takes some microseconds. */
    private static final int CHUNK_WORDS = 64;

    private final Source source;

    /** A bit for each feature that was copied early. Each chunk clears its own bits. */
    private long[] early = {};

    private double[][] outputs = {};
    private double[] ranges = {};
    private int features;

    /** The first word that no chunk has reached. */
    private int next;

    private boolean finite;

    Capture(Source source) {
        this.source = source;
    }

    /** Called when the copy is complete, with whether all its weights are finite. */
    abstract void done(boolean allFinite);

    /** Allocates only for a new number of features. */
    final void start(double[][] weights, double[] theirRanges) {
        ranges = theirRanges;
        outputs = weights;
        features = weights[0].length;
        int words = (features + Long.SIZE - 1) / Long.SIZE;
        early = early.length == words ? early : new long[words];
        next = 0;
        finite = true;
    }

    /**
     * Copies the next chunk and the features of the row about to be stepped on, which may be invalid. Returns whether
     * the copy is complete.
     */
    public final boolean advance(int @Nullable [] indices, int from, int to) {
        if (indices == null) {
            finish();
            return true;
        }
        if (copyChunk()) {
            return true;
        }
        for (int i = RowCheck.hasShape(indices, from, to, 0) ? from : to; i < to; i++) {
            copyEarly(indices[i]);
        }
        return false;
    }

    /** Copies a feature that is about to change, unless that has been done, or there is no such feature. */
    public final void copyEarly(int j) {
        if (j >= next * Long.SIZE && j < features) {
            copy(j / Long.SIZE, 1L << j);
            early[j / Long.SIZE] |= 1L << j;
        }
    }

    public final void finish() {
        boolean whole;
        do {
            whole = copyChunk();
        } while (!whole);
    }

    private boolean copyChunk() {
        int end = Math.min(early.length, next + Math.max(1, CHUNK_WORDS / outputs.length));
        for (; next < end; next++) {
            copy(next, -1L >>> Math.max(0, (next + 1) * Long.SIZE - features));
            early[next] = 0;
        }
        if (end == early.length) {
            done(finite);
        }
        return end == early.length;
    }

    /** Copies those features of a word whose bits are set, except any that were copied early. */
    private void copy(int word, long bits) {
        int first = word * Long.SIZE;
        for (long due = bits & ~early[word]; due != 0; ) {
            // Adding its lowest bit carries through a run of ones.
            long carried = due + Long.lowestOneBit(due);
            int from = first + Long.numberOfTrailingZeros(due), to = first + Long.numberOfTrailingZeros(carried);
            finite &= source.copyFrozen(from, to, outputs, ranges);
            due &= carried;
        }
    }
}
