package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Shift;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.RowStore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a stream's blocks set the scale: the first, and any that is unlike the last to set it. One odd block must not
 * do so, so it waits to see whether the next is like it.
 */
final class ShiftWatch {
    private final Consumer<Block> setScale, learn;
    private @Nullable ColumnStatistics reference;
    private @Nullable Block waiting;

    /** The values that have come since the scale was set. */
    private double values;

    ShiftWatch(Consumer<Block> setScale, Consumer<Block> learn) {
        this.setScale = setScale;
        this.learn = learn;
    }

    void accept(Block block) {
        ColumnStatistics probe = Shift.probe(block);
        boolean shifted = reference != null && Shift.between(reference, probe);
        if (reference == null || (shifted && waiting != null && !Shift.between(Shift.probe(waiting), probe))) {
            setScale.accept(block);
            reference = probe;
            shifted = false;
            values = 0;
        }
        if (waiting != null) {
            learn.accept(waiting);
        }
        waiting = shifted ? RowStore.copyOf(block) : null;
        if (!shifted) {
            values += probe.rowLength() * block.size();
            learn.accept(block);
        }
    }

    /** At the stream's end, an odd block sets the scale if it is a fair part of all. */
    void flush() {
        if (waiting != null) {
            if (4.0 * waiting.to(waiting.size() - 1) > values) {
                setScale.accept(waiting);
            }
            learn.accept(waiting);
        }
    }
}
