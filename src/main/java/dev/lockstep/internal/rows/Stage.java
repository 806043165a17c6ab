package dev.lockstep.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import org.jspecify.annotations.Nullable;

/** Brings rows that lie in buffers into a block that stays in cache, a batch at a time. One serves one width. */
public final class Stage {
    private static final int MOST_ROWS = 256, VALUES = 4096;

    /** Longer rows gain less from sharing sweeps than their copy costs. */
    private static final int LEAST_DENSE_ROWS = 8;

    /** One for each kind of row, made when it first comes, and beside it the same with weights. */
    private final @Nullable Block[] blocks = new Block[10];

    /** Rows with an array each are faster where they lie. */
    public static boolean suits(Block rows) {
        return rows.outside != null
                && rows.outside.isBuffered()
                && (rows.isSparse() || rows.features <= VALUES / LEAST_DENSE_ROWS);
    }

    /** Returns the block that {@link #fill} fills from these rows. */
    public Block blockFor(Block rows) {
        int at = 2 * (rows.isOnes() ? 4 : (rows.isSparse() ? 2 : 0) + (rows.floats != null ? 1 : 0));
        if (blocks[at] == null) {
            int size = rows.isSparse() ? MOST_ROWS : Math.min(MOST_ROWS, VALUES / Math.max(1, rows.features));
            double[] labels = new double[size];
            Precision precision = rows.floats != null ? Precision.FLOAT : Precision.DOUBLE;
            Block block = rows.isOnes()
                    ? Block.allocateOnes(rows.features, labels, VALUES)
                    : Block.allocate(!rows.isSparse(), precision, rows.features, labels, VALUES);
            blocks[at] = block;
            blocks[at + 1] = block.with(labels, new double[size]);
        }
        return requireNonNull(blocks[rows.weights == null ? at : at + 1]);
    }

    /** Copies as many rows as fit, and returns their count. That is 0 where the first is long or misshapen. */
    public static int fill(Block batch, Block rows, int from, int to) {
        Outside outside = requireNonNull(rows.outside);
        int count = Math.min(to - from, batch.size()), start = rows.from(from);
        for (int i = 0; i < count && rows.isSparse(); i++) {
            int end = rows.to(from + i);
            if (outside.has(rows.from(from + i), end) && end - start <= VALUES) {
                batch.endRow(i, end - start);
            } else {
                count = i;
            }
        }
        if (count > 0) {
            outside.copy(start, rows.to(from + count - 1), batch.indices, batch.doubles, batch.floats);
        }
        System.arraycopy(rows.labels, from, batch.labels, 0, count);
        if (rows.weights != null) {
            System.arraycopy(rows.weights, from, batch.weights, 0, count);
        }
        batch.firstNumber = from;
        return count;
    }
}
