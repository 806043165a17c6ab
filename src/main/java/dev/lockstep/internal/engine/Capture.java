package dev.lockstep.internal.engine;

import dev.lockstep.internal.engine.layout.Layout;
import dev.lockstep.internal.engine.layout.Moment;
import dev.lockstep.internal.engine.layout.Strip;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.RowCheck;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Copies the estimate as it was at one moment, a stretch of features before each later step. A step changes only its row's
 * features, so those are copied out of turn just before it, and all others still read as they did.
 */
abstract class Capture {
    /** The features of a stretch, in words of 64. One takes some microseconds. */
    private static final int STRETCH = 32;

    private final double[] shares;
    private final Moment[] then;

    /** A bit for each feature that was copied out of turn. The stretches clear it as they pass. */
    private long[] early = {};

    private Strip[] strips = {};
    private double[] out = {};
    private int word;
    private boolean finite;

    Capture(Rule rule) {
        shares = new double[rule.lanesPerOutput()];
        then = new Moment[shares.length];
        Arrays.setAll(shares, rule::share);
        Arrays.setAll(then, lane -> new Moment());
    }

    /** Hears that the copy is whole, and whether all its weights are finite. */
    abstract void done(boolean sound);

    /** Allocates only for a new number of features. */
    final void start(Layout layout, double[] weights) {
        if (weights.length != out.length) {
            early = new long[(weights.length + Long.SIZE - 1) / Long.SIZE];
        }
        for (int lane = 0; lane < then.length; lane++) {
            layout.now(lane, then[lane]);
        }
        strips = layout.strips;
        out = weights;
        word = 0;
        finite = true;
    }

    /** Makes way for a step on a row, which need not be sound. Returns whether the copy is done. */
    final boolean advance(int @Nullable [] indices, int from, int to) {
        if (copyUpTo(indices == null ? early.length : word + STRETCH) || indices == null) {
            return true;
        }
        for (int i = RowCheck.hasShape(indices, from, to, 0) ? from : to; i < to; i++) {
            int j = indices[i];
            if (j >= word * Long.SIZE && j < out.length && (early[j / Long.SIZE] & (1L << j)) == 0) {
                early[j / Long.SIZE] |= 1L << j;
                copy(j);
            }
        }
        return false;
    }

    final void finish() {
        copyUpTo(early.length);
    }

    private boolean copyUpTo(int end) {
        for (end = Math.min(end, early.length); word < end; word++) {
            int first = word * Long.SIZE;
            long due = ~early[word] & (-1L >>> Math.max(0, first + Long.SIZE - out.length));
            for (; due != 0; due &= due - 1) {
                copy(first + Long.numberOfTrailingZeros(due));
            }
            early[word] = 0;
        }
        if (word == early.length) {
            done(finite);
        }
        return word == early.length;
    }

    private void copy(int j) {
        double weight = 0;
        for (int lane = 0; lane < then.length; lane++) {
            weight += shares[lane] * strips[lane].estimate(j, then[lane]);
        }
        finite &= Double.isFinite(weight);
        out[j] = weight;
    }
}
