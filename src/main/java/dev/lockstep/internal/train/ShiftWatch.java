package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.RowStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Detects distribution shift in a stream, to decide which blocks set the scaling: the first, and any that differs from
 * the last one that did. A single anomalous block must not, so it is buffered until the next confirms it.
 */
final class ShiftWatch {
    private record Probed(Block rows, ColumnStatistics probe) {}

    private final Consumer<Block> setScale, learn;
    private @Nullable ColumnStatistics reference;

    /** The latest blocks, if they are unlike the reference. */
    private final Deque<Probed> waiting = new ArrayDeque<>();

    /** The number of non-zeros that have been trained on since the scaling was set. */
    private double values;

    ShiftWatch(Consumer<Block> setScale, Consumer<Block> learn) {
        this.setScale = setScale;
        this.learn = learn;
    }

    void accept(Block block) {
        Block few = block.spaced(Constants.PROBED_ROWS);
        ColumnStatistics probe = new ColumnStatistics(few, Columns.of(few));
        if (reference != null && !shifted(reference, probe)) {
            release(0, false);
            pass(new Probed(block, probe), false);
        } else if (reference == null || (!waiting.isEmpty() && !shifted(waiting.getLast().probe, probe))) {
            release(0, true);
            pass(new Probed(block, probe), reference == null);
        } else {
            release(1, false);
            waiting.add(new Probed(RowStore.copyOf(block), probe));
        }
    }

    /**
     * At the stream's end, buffered blocks set the scaling if they have over a quarter as many values as were trained
     * on under the current one.
     */
    void flush() {
        double buffered = waiting.stream()
                .mapToDouble(block -> block.rows.to(block.rows.size() - 1))
                .sum();
        release(0, 4 * buffered > values);
    }

    /** A block that straddles a shift resembles neither side, so each released block gets its own scaling. */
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

    private static boolean shifted(ColumnStatistics before, ColumnStatistics now) {
        boolean shifted = 1 + now.rowLength() > Constants.SIZE_SHIFT * (1 + before.rowLength());
        int[] columns = now.columns.toArray();
        for (int slot = 0; slot < columns.length && !shifted; slot++) {
            shifted = now.nonZeros[slot] >= Constants.PROBED_VALUES
                    && inColumn(before, before.columns.slot(columns[slot]), now, slot);
        }
        return shifted;
    }

    private static boolean inColumn(ColumnStatistics before, int old, ColumnStatistics now, int slot) {
        boolean mostlyNonZero = Scaling.isMostlyNonZero(now, slot);
        if (old < 0 || before.nonZeros[old] < Constants.PROBED_VALUES) {
            return mostlyNonZero && (old < 0 || Constants.SPREAD_SHIFT * before.share(old) < now.share(slot));
        }
        double noise = 1e-9 * before.size(old), deviation = noise + before.deviation(old);
        return differ(before.typicalSize(old), now.typicalSize(slot), Constants.SIZE_SHIFT)
                || (mostlyNonZero && differ(deviation, noise + now.deviation(slot), Constants.SPREAD_SHIFT))
                || (mostlyNonZero && Math.abs(now.mean(slot) - before.mean(old)) > Constants.MEAN_SHIFT * deviation);
    }

    private static boolean differ(double one, double other, double factor) {
        return one > factor * other || other > factor * one;
    }
}
