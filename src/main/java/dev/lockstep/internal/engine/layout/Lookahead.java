package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;

/**
 * Stands in for a prefetch, which Java lacks. It loads the weights that the next few sparse rows will meet, in a loop so
 * lean that many more misses overlap than in a step.
 */
final class Lookahead {
    static final int ROWS = 8;

    /** Fewer weights are mostly in cache, and the loads would cost more than they save. */
    private static final int LEAST_WEIGHTS = (8 << 20) / Double.BYTES;

    @SuppressWarnings("UnusedVariable") // Without a use, the JIT would drop the loads.
    private long touched;

    static boolean pays(double[] weights) {
        return weights.length >= LEAST_WEIGHTS;
    }

    /** Feature j's weights start at {@code w[start + j * stride]}. The rows need not be sound. */
    void touch(Block rows, int[] indices, int row, int to, double[] w, int start, int stride) {
        long bits = 0;
        for (int last = row + Math.min(to - row, ROWS); row < last; row++) {
            int from = rows.from(row), end = rows.to(row);
            for (int i = RowCheck.hasShape(indices, from, end, 0) ? from : end; i < end; i++) {
                int at = start + indices[i] * stride;
                bits ^= at >= 0 && at < w.length ? Double.doubleToRawLongBits(w[at]) : 0;
            }
        }
        touched = bits;
    }
}
