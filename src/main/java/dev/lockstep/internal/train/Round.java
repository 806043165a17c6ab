package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.internal.condition.Whitening;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What each shard does between two merges: the passes from one to another, which may end in the middle of one.
 *
 * @param earlierPasses those before pass 0, which had other orders
 */
public record Round(Order order, long seed, long earlierPasses, double from, double to, Feed feed)
        implements Serializable {
    /** The steps that it takes on so many rows. */
    public long steps(long size) {
        return (long) (to * (double) size) - (long) (from * (double) size);
    }

    public enum Part {
        ALL,
        KEPT,
        HELD_OUT
    }

    /** Which rows the engine gets, and how. One whose w‖x‖² is above the limit is weighed down, lest it overshoot. */
    public record Feed(Part part, double limit, @Nullable Whitening whitening) implements Serializable {
        static final Feed PLAIN = new Feed(Part.ALL, Double.POSITIVE_INFINITY, null);
    }
}
