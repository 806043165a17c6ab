package dev.lockstep.internal.rows;

import dev.lockstep.internal.base.Require;
import java.util.Arrays;

/** Sparse rows that share their first entries, the context, which is held once. It is refilled in place, and its arrays only grow. */
public final class CandidateRows {
    private static final int FIRST_ROOM = 256, MOST_ENTRIES = 1 << 28;

    public int[] indices = new int[FIRST_ROOM];
    public double[] values = new double[FIRST_ROOM];

    /**
     * The context ends at {@code bounds[0]}, and candidate i's own entries run from {@code bounds[i]} to
     * {@code bounds[i + 1]}.
     */
    public int[] bounds = new int[FIRST_ROOM];

    public int size;

    /** Drops all candidates, and takes the first entries of these arrays as the context. */
    public void start(int[] fromIndices, double[] fromValues, int count) {
        bounds[0] = put(0, fromIndices, fromValues, 0, count);
        size = 0;
    }

    public void add(int[] fromIndices, double[] fromValues, int from, int to) {
        if (size + 1 == bounds.length) {
            bounds = Arrays.copyOf(
                    bounds, Require.within("the room for candidates", 2 * bounds.length, 0, MOST_ENTRIES));
        }
        bounds[size + 1] = put(bounds[size], fromIndices, fromValues, from, to);
        size++;
    }

    /** Returns where the entries end. They are so few that a loop is faster than {@code arraycopy}. */
    private int put(int at, int[] fromIndices, double[] fromValues, int from, int to) {
        int end = at + to - from;
        if (end > indices.length) {
            int room = Math.min(MOST_ENTRIES, 2 * Require.within("the candidates' entries", end, 0, MOST_ENTRIES));
            indices = Arrays.copyOf(indices, room);
            values = Arrays.copyOf(values, room);
        }
        for (int i = from; i < to; i++, at++) {
            indices[at] = fromIndices[i];
            values[at] = fromValues[i];
        }
        return end;
    }
}
