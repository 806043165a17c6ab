package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins a stream's small blocks, so that each block has enough rows for reliable column statistics. */
final class BlockJoiner {
    /** A first block with more entries than this is passed on at once, as buffering would copy it. */
    private static final int MOST_WAITING = 1 << 24;

    private final Consumer<Block> sink;
    private final RowStore gathered = new RowStore();
    private int features;
    private boolean waits;

    /** @param waits whether to buffer the first block until more rows arrive */
    BlockJoiner(Consumer<Block> sink, boolean waits) {
        this.sink = sink;
        this.waits = waits;
    }

    void accept(Block block) {
        long entries = IntStream.range(0, waits ? block.size() : 0)
                .mapToLong(i -> block.to(i) - block.from(i))
                .sum();
        if (block.size() > 0
                && (gathered.rows >= Constants.BLOCK_ROWS
                        || gathered.entries >= Constants.BLOCK_VALUES
                        || entries > MOST_WAITING)) {
            flush();
        }
        if (gathered.rows == 0 && block.size() >= Constants.BLOCK_ROWS && !waits) {
            sink.accept(block);
        } else {
            block.forEach(gathered::addRow);
            features = Math.max(features, block.features);
        }
    }

    private void flush() {
        waits = false;
        if (gathered.rows > 0) {
            sink.accept(gathered.toBlock(features));
        }
    }

    /** Passes on the buffered rows at the end of the stream. If they are the first block, returns them instead. */
    @Nullable
    Block finish() {
        if (waits) {
            return gathered.toBlock(features);
        }
        flush();
        return null;
    }
}
