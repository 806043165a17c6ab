package dev.lockstep.internal.train;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import java.util.function.Consumer;

/** Joins a stream's small blocks, so that each that comes through tells what its rows are like. */
final class BlockJoiner {
    private static final int ENOUGH_ROWS = 1000, ENOUGH_ENTRIES = 1_000_000;

    private final Consumer<Block> sink;
    private final RowStore gathered = new RowStore();
    private int features;

    BlockJoiner(Consumer<Block> sink) {
        this.sink = sink;
    }

    void accept(Block block) {
        if (gathered.rows == 0 && block.size() >= ENOUGH_ROWS) {
            sink.accept(block);
            return;
        }
        block.forEach(gathered::addRow);
        features = Math.max(features, block.features);
        if (gathered.rows >= ENOUGH_ROWS || gathered.entries >= ENOUGH_ENTRIES) {
            flush();
        }
    }

    /** Hands on what has been gathered. Call it at the end of the stream too. */
    void flush() {
        if (gathered.rows > 0) {
            sink.accept(gathered.toBlock(features));
        }
    }
}
