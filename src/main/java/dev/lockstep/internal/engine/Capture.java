package dev.lockstep.internal.engine;

import dev.lockstep.internal.engine.layout.LaneState;
import dev.lockstep.internal.engine.layout.Layout;
import dev.lockstep.internal.engine.layout.ScalarSnapshot;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.RowCheck;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Copies the estimate as it was at one moment, a stretch of features before each later step. A step changes only its row's
 * features, so those are copied out of turn just before it, and all others still read as they did.
 */
abstract class Capture {
    /** In words of 64 features. One takes some microseconds. */
    private static final int STRETCH = 64;

    private final double[] shares;
    private final ScalarSnapshot[] then;

    /** A bit for each feature that was copied out of turn. The stretches clear it as they pass. */
    private long[] early = {};

    private LaneState[] laneStates = {};
    private double[] out = {};

    /** The first word that no stretch has reached. */
    private int next;

    private boolean finite;

    Capture(Rule rule) {
        shares = new double[rule.lanesPerOutput()];
        then = new ScalarSnapshot[shares.length];
        Arrays.setAll(shares, rule::share);
        Arrays.setAll(then, lane -> new ScalarSnapshot());
    }

    /** Hears that the copy is whole, and whether all its weights are finite. */
    abstract void done(boolean sound);

    /** Allocates only for a new number of features. */
    final void start(Layout layout, double[] weights) {
        int words = (weights.length + Long.SIZE - 1) / Long.SIZE;
        early = early.length == words ? early : new long[words];
        for (int lane = 0; lane < then.length; lane++) {
            layout.now(lane, then[lane]);
        }
        laneStates = layout.laneStates;
        out = weights;
        next = 0;
        finite = true;
    }

    /** Makes way for a step on a row, which need not be sound. Returns whether the copy is done. */
    final boolean advance(int @Nullable [] indices, int from, int to) {
        if (indices == null) {
            finish();
            return true;
        }
        if (copyStretch()) {
            return true;
        }
        for (int i = RowCheck.hasShape(indices, from, to, 0) ? from : to; i < to; i++) {
            if (indices[i] >= next * Long.SIZE && indices[i] < out.length) {
                copyEarly(indices[i]);
            }
        }
        return false;
    }

    private void copyEarly(int j) {
        copy(j / Long.SIZE, 1L << j);
        early[j / Long.SIZE] |= 1L << j;
    }

    final void finish() {
        boolean whole;
        do {
            whole = copyStretch();
        } while (!whole);
    }

    private boolean copyStretch() {
        int end = Math.min(early.length, next + STRETCH);
        for (; next < end; next++) {
            copy(next, -1L >>> Math.max(0, (next + 1) * Long.SIZE - out.length));
            early[next] = 0;
        }
        if (end == early.length) {
            done(finite);
        }
        return end == early.length;
    }

    /** Copies some of a word's features, unless that was done out of turn. */
    private void copy(int word, long features) {
        int first = word * Long.SIZE;
        for (long due = features & ~early[word]; due != 0; ) {
            // Adding its lowest bit carries through a run of ones.
            long carried = due + Long.lowestOneBit(due);
            int from = first + Long.numberOfTrailingZeros(due), to = first + Long.numberOfTrailingZeros(carried);
            Arrays.fill(out, from, to, 0);
            for (int lane = 0; lane < then.length; lane++) {
                finite &= laneStates[lane].addEstimates(from, to, then[lane], shares[lane], out, 0);
            }
            due &= carried;
        }
    }
}
