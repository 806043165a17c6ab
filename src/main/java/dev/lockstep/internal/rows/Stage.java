package dev.lockstep.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import org.jspecify.annotations.Nullable;

/**
 * Copies rows that are in buffers, or must be computed, into a block that stays in cache, a batch at a time. An
 * instance serves rows of one width.
 */
public final class Stage {
    private static final int MOST_ROWS = 256, COMPUTED_ROWS = 16, VALUES = 4096;

    /**
     * Dense rows are staged only if this many fit a batch. Longer ones gain less from sharing sweeps than their copy
     * costs.
     */
    private static final int LEAST_DENSE_ROWS = 8;

    /** Two blocks for each kind of row, without and with weights, allocated on first use. */
    private final @Nullable Block[] blocks = new Block[12];

    private final int[] starts = new int[COMPUTED_ROWS];

    /** Whether these rows should be staged. Rows with an array each are faster in place. */
    public static boolean suits(Block rows) {
        boolean buffered = rows.external != null && rows.external.isBuffered();
        return rows.isComputed() || (buffered && (rows.isSparse() || rows.features <= VALUES / LEAST_DENSE_ROWS));
    }

    /** Passes a range to the sink as it is, or in batches if its rows must be computed. */
    public static void inBatches(Block rows, int from, int to, Feeder.Sink sink) {
        if (!rows.isComputed()) {
            sink.accept(rows, from, to);
            return;
        }
        Stage stage = new Stage();
        Block batch = stage.blockFor(rows);
        for (int count; from < to; from += count) {
            count = stage.fill(batch, rows, from, to);
            sink.accept(batch, 0, count);
        }
    }

    /** Returns the block that {@link #fill} fills from these rows. */
    public Block blockFor(Block rows) {
        int at = 2
                * (rows.isComputed()
                        ? 5
                        : rows.isOnes() ? 4 : (rows.isSparse() ? 2 : 0) + (rows.floats != null ? 1 : 0));
        if (blocks[at] == null) {
            int size = rows.isComputed()
                    ? COMPUTED_ROWS
                    : rows.isSparse() ? MOST_ROWS : Math.min(MOST_ROWS, VALUES / Math.max(1, rows.features));
            double[] labels = new double[size];
            Precision precision = rows.floats != null ? Precision.FLOAT : Precision.DOUBLE;
            Block block = rows.isOnes()
                    ? Block.allocateOnes(rows.features, labels, VALUES)
                    : Block.allocate(
                            !rows.isSparse(),
                            precision,
                            rows.features,
                            labels,
                            rows.isComputed() ? (long) size * rows.features : VALUES);
            blocks[at] = block;
            blocks[at + 1] = block.with(labels, new double[size]);
        }
        return requireNonNull(blocks[rows.weights == null ? at : at + 1]);
    }

    /**
     * Copies as many rows as fit, and returns their count. That is 0 if the first is too long or has invalid offsets.
     */
    public int fill(Block batch, Block rows, int from, int to) {
        int count = Math.min(to - from, batch.size());
        count = rows.isComputed() ? compute(batch, rows, from, count) : copy(batch, rows, from, count);
        System.arraycopy(rows.labels, from, batch.labels, 0, count);
        if (rows.weights != null) {
            System.arraycopy(rows.weights, from, batch.weights, 0, count);
        }
        batch.firstNumber = from;
        return count;
    }

    private int compute(Block batch, Block rows, int from, int count) {
        for (int i = 0; i < count; i++) {
            starts[i] = rows.from(from + i);
        }
        rows.compute(starts, count, requireNonNull(batch.doubles));
        return count;
    }

    private static int copy(Block batch, Block rows, int from, int count) {
        ExternalRows external = requireNonNull(rows.external);
        int start = rows.from(from);
        for (int i = 0; i < count && rows.isSparse(); i++) {
            int end = rows.to(from + i);
            if (external.has(rows.from(from + i), end) && end - start <= VALUES) {
                batch.endRow(i, end - start);
            } else {
                count = i;
            }
        }
        if (count > 0) {
            external.copy(start, rows.to(from + count - 1), batch.indices, batch.doubles, batch.floats);
        }
        return count;
    }
}
