package dev.lockstep.internal.train;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import java.util.function.Consumer;

/** Joins a stream's first blocks while they are small, because the scaling and the ladder rest on the first that comes through. */
final class FirstBlockJoiner {
    private static final int ENOUGH_ROWS = 1000, ENOUGH_ENTRIES = 1_000_000;

    private final Consumer<Block> sink;
    private final RowStore gathered = new RowStore();
    private int features;
    private boolean over;

    FirstBlockJoiner(Consumer<Block> sink) {
        this.sink = sink;
    }

    void accept(Block block) {
        over |= gathered.rows == 0 && block.size() >= ENOUGH_ROWS;
        if (!over) {
            block.forEach(gathered::addRow);
            features = Math.max(features, block.features);
        } else if (block.size() > 0) {
            sink.accept(block);
        }
        if (gathered.rows >= ENOUGH_ROWS || gathered.entries >= ENOUGH_ENTRIES) {
            flush();
        }
    }

    /** Hands on what has been gathered. Call it at the end of the stream too. */
    void flush() {
        over = true;
        if (gathered.rows > 0) {
            sink.accept(gathered.toBlock(features));
        }
    }
}
