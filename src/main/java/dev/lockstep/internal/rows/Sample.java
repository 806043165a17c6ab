package dev.lockstep.internal.rows;

import java.io.Serializable;
import java.util.Arrays;

/** A few rows in random order that stand for all, with those that are held out apart from the rest. */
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

    /** Returns a sample that shares nothing with the rows, and so may travel. */
    public Sample copy() {
        return new Sample(RowStore.copyOf(kept), RowStore.copyOf(heldOut));
    }

    /** Returns the kept rows and then the others. */
    public Block joined() {
        return RowStore.copyOf(kept, heldOut);
    }
}
