package dev.lockstep.internal.rows;

import java.io.Serializable;
import java.util.BitSet;

/**
 * A set of columns, each with a slot, which is its rank in the set. A stray large index then costs only a bit for each
 * column below it, and not a slot.
 */
public final class Columns implements Serializable {
    private static final long serialVersionUID = 1;

    /** Up to this many columns, a slot for each costs less than finding out which are used. */
    private static final int FEW = 4096;

    public final int limit, count;
    private final long[] words;
    private final int[] before;

    private Columns(BitSet members, int limit) {
        this.limit = limit;
        words = members.toLongArray();
        before = new int[words.length];
        for (int i = 1; i < words.length; i++) {
            before[i] = before[i - 1] + Long.bitCount(words[i - 1]);
        }
        count = members.cardinality();
    }

    public static Columns all(int limit) {
        BitSet members = new BitSet();
        members.set(0, limit);
        return new Columns(members, limit);
    }

    /** Returns a set that has at least the columns in which these rows have entries. */
    public static Columns of(Block rows) {
        if (rows.features <= FEW || !rows.isSparse()) {
            return all(rows.features);
        }
        BitSet members = new BitSet(rows.features);
        rows.forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                members.set(row.column(at));
            }
        });
        return new Columns(members, rows.features);
    }

    /** Returns −1 for a column that is not in the set. */
    public int slot(int column) {
        if (count == limit) {
            return column < limit ? column : -1;
        }
        long word = column >> 6 < words.length ? words[column >> 6] : 0, bit = 1L << column;
        return (word & bit) == 0 ? -1 : before[column >> 6] + Long.bitCount(word & (bit - 1));
    }

    /** Each slot's column. */
    public int[] toArray() {
        return BitSet.valueOf(words).stream().toArray();
    }
}
