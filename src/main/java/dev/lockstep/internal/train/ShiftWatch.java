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
    private record Probed(Block rows, ColumnStatistics probe) {}

    private final Consumer<Block> setScale, learn;
    private @Nullable ColumnStatistics reference;

    /** The latest blocks, if they are unlike the reference. */
    private final Deque<Probed> waiting = new ArrayDeque<>();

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
            pass(new Probed(block, probe), false);
        } else if (reference == null || (!waiting.isEmpty() && !Shift.between(waiting.getLast().probe, probe))) {
            release(0, true);
            pass(new Probed(block, probe), reference == null);
        } else {
            release(1, false);
            waiting.add(new Probed(RowStore.copyOf(block), probe));
        }
    }

    /** At the stream's end, odd blocks set the scale if they are a fair part of all. */
    void flush() {
        double odd = waiting.stream()
                .mapToDouble(block -> block.rows.to(block.rows.size() - 1))
                .sum();
        release(0, 4 * odd > values);
    }

    /** The block in which a change falls is like neither side, so each gets a scale of its own. */
    private void release(int kept, boolean rescaled) {
        while (waiting.size() > kept) {
            pass(waiting.remove(), rescaled);
        }
    }

    private void pass(Probed block, boolean setsScale) {
        if (setsScale) {
            setScale.accept(block.rows);
            reference = block.probe;
            values = 0;
        }
        values += block.probe.rowLength() * block.rows.size();
        learn.accept(block.rows);
    }
}
