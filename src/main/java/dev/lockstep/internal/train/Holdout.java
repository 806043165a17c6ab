package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import dev.lockstep.internal.rows.RowView;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * A reservoir sample of a stream, bounded in rows and in entries. Each row draws a uniform random key, and the rows
 * with the lowest keys are held out. An evicted row returns to training, so a long stream loses only the sample.
 */
final class Holdout {
    private record Held(double key, Block row) {}

    private final PriorityQueue<Held> held =
            new PriorityQueue<>(Comparator.comparingDouble(Held::key).reversed());
    private final RowStore store = new RowStore();
    private double threshold = Constants.HELD_SHARE;
    private long entries;

    /** Once the stream has ended, this is true for exactly the keys of the rows in the sample. */
    boolean wants(double key) {
        return key < threshold;
    }

    /** Copies a row in, and moves any evicted rows to {@code released}. */
    void add(double key, RowView row, RowStore released) {
        store.addRow(row);
        entries += store.entries;
        Block copy = store.toBlock(0);
        held.add(new Held(key, copy));
        while (held.size() > Constants.MOST_HELD_ROWS || (entries > Constants.MOST_HELD_VALUES && held.size() > 1)) {
            Held highest = held.remove();
            threshold = highest.key;
            entries -= highest.row.to(0);
            highest.row.forEach(released::addRow);
        }
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    Block rows(int features) {
        held.forEach(one -> one.row.forEach(store::addRow));
        return store.toBlock(features);
    }
}
