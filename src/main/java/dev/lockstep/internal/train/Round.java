package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import java.io.Serializable;

/**
 * What each shard does between two merges: the passes from one to another, which may end in the middle of one.
 *
 * @param earlierPasses those before pass 0, which had other orders
 * @param limit a row whose w‖x‖² is above this is weighed down, lest it overshoot
 */
public record Round(Order order, long seed, long earlierPasses, double from, double to, Part part, double limit)
        implements Serializable {
    /** The steps that it takes on so many rows. */
    public long steps(long size) {
        return (long) (to * (double) size) - (long) (from * (double) size);
    }

    /** The validation rows are held out, and the others are kept. */
    public enum Part {
        ALL,
        KEPT,
        HELD_OUT
    }
}
