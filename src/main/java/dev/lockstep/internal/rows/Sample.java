package dev.lockstep.internal.rows;

import java.io.Serializable;
import java.util.Arrays;

/** A random sample of the rows, split into training rows and held-out rows. */
public record Sample(Block kept, Block heldOut) implements Serializable {
    /** Draws a share of one shard's rows, which come in a random order. Those from {@code firstHeld} on are held out. */
    public static Sample of(Block rows, int[] order, int firstHeld, double share) {
        int kept = (int) Math.ceil(share * firstHeld), held = (int) Math.ceil(share * (order.length - firstHeld));
        return new Sample(
                rows.pick(Arrays.copyOf(order, kept)),
                rows.pick(Arrays.copyOfRange(order, firstHeld, firstHeld + held)));
    }

    public Sample merge(Sample other) {
        return new Sample(RowStore.copyOf(kept, other.kept), RowStore.copyOf(heldOut, other.heldOut));
    }

    /** Returns a sample that shares no arrays with the rows, so that it can be serialized without them. */
    public Sample copy() {
        return new Sample(RowStore.copyOf(kept), RowStore.copyOf(heldOut));
    }

    /** Returns the kept rows and then the others. */
    public Block joined() {
        return RowStore.copyOf(kept, heldOut);
    }
}
