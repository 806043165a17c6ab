package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Shift;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.RowStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a stream's blocks set the scale: the first, and any that is unlike the last to set it. One odd block must not
 * do so, so it waits to see whether the next is like it.
 */
final class ShiftWatch {
    private final Consumer<Block> setScale, learn;
    private @Nullable ColumnStatistics reference;

    /** The latest blocks, if they are unlike the reference. */
    private final Deque<Block> waiting = new ArrayDeque<>();

    /** The values that have been learnt since the scale was set. */
    private double values;

    ShiftWatch(Consumer<Block> setScale, Consumer<Block> learn) {
        this.setScale = setScale;
        this.learn = learn;
    }

    void accept(Block block) {
        ColumnStatistics probe = Shift.probe(block);
        if (reference != null && !Shift.between(reference, probe)) {
            release(0, false);
            pass(block, false);
        } else if (reference == null || (!waiting.isEmpty() && !Shift.between(Shift.probe(waiting.getLast()), probe))) {
            release(0, true);
            pass(block, reference == null);
        } else {
            release(1, false);
            waiting.add(RowStore.copyOf(block));
        }
    }

    /** At the stream's end, odd blocks set the scale if they are a fair part of all. */
    void flush() {
        release(
                0,
                4
                                * waiting.stream()
                                        .mapToDouble(block -> block.to(block.size() - 1))
                                        .sum()
                        > values);
    }

    /** The block in which a change falls is like neither side, so each gets a scale of its own. */
    private void release(int kept, boolean rescaled) {
        while (waiting.size() > kept) {
            pass(waiting.remove(), rescaled);
        }
    }

    private void pass(Block block, boolean setsScale) {
        if (setsScale) {
            setScale.accept(block);
            reference = Shift.probe(block);
            values = 0;
        }
        values += Shift.probe(block).rowLength() * block.size();
        learn.accept(block);
    }
}
