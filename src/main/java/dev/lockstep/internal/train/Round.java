package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import java.io.Serializable;

/**
 * The work of each shard between two merges: the passes {@code from} up to {@code to}, which may be fractional.
 *
 * @param earlierPasses the number of passes before pass 0, so that each pass gets a new random order
 * @param limit a row whose w‖x‖² is above this is down-weighted, so that its update does not overshoot
 */
public record Round(Order order, long seed, long earlierPasses, double from, double to, Part part, double limit)
        implements Serializable {
    /** Returns the number of steps that this round takes on {@code size} rows. */
    public long steps(long size) {
        return (long) (to * (double) size) - (long) (from * (double) size);
    }

    /** {@code KEPT} means the training rows, and {@code HELD_OUT} the validation rows. */
    public enum Part {
        ALL,
        KEPT,
        HELD_OUT
    }
}
