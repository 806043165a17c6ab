package dev.lockstep.internal.rows;

import dev.lockstep.internal.base.Require;
import java.io.Serializable;

/**
 * A hash table from a column to its position in a list. Its size depends on the list's length, and not on the largest
 * column.
 */
public final class ColumnIndex implements Serializable {
    private static final long serialVersionUID = 1;

    private final int[] columns;

    /**
     * Each holds a position in the list plus 1, or 0 if empty. The table is at most a quarter full, as most lookups
     * miss and should end at once.
     */
    private final int[] slots;

    private final int shift;

    /** Takes ownership of the array. */
    public ColumnIndex(int[] columns) {
        this.columns = columns;
        shift = Math.max(2, Integer.numberOfLeadingZeros(columns.length) - 2);
        slots = new int[1 << (Integer.SIZE - shift)];
        for (int at = 0; at < columns.length; at++) {
            int slot = slotOf(columns[at]);
            if (slots[slot] != 0) {
                Require.that(false, "a column", columns[at], "listed only once");
            }
            slots[slot] = at + 1;
        }
    }

    /** Returns −1 for a column that is not in the list. */
    public int placeOf(int column) {
        return slots[slotOf(column)] - 1;
    }

    /** The column's slot, or the empty one where it would be. Fibonacci hashing spreads runs of columns. */
    private int slotOf(int column) {
        int slot = (column * 0x9E3779B9) >>> shift;
        while (slots[slot] != 0 && columns[slots[slot] - 1] != column) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
