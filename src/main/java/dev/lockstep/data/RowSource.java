package dev.lockstep.data;

import java.io.IOException;
import java.util.function.Consumer;

/** Rows that arrive block by block, from anywhere, and need never be in memory together. */
@FunctionalInterface
public interface RowSource {
    /**
     * Hands each block to the sink, in order, from one thread. A block's arrays may be refilled once the sink returns, and
     * later blocks may have more features. A trainer calls this once for each pass, and expects the same rows each time.
     */
    void forEachBlock(Consumer<Rows> sink) throws IOException;
}
