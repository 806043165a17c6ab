package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowStore;
import dev.lockstep.internal.rows.RowView;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * A uniform random sample of a stream, bounded in rows and in entries. Each row draws a ticket, and the lowest tickets are
 * held. A row that is pushed out goes back to training, so a long stream loses no more than the sample.
 */
final class Holdout {
    private record Held(double ticket, Block row) {}

    private final PriorityQueue<Held> held =
            new PriorityQueue<>(Comparator.comparingDouble(Held::ticket).reversed());
    private final RowStore store = new RowStore();
    private double threshold = Constants.HELD_SHARE;
    private long entries;

    /** Once the stream has ended, this holds for exactly the tickets of the rows in the sample. */
    boolean wants(double ticket) {
        return ticket < threshold;
    }

    /** Copies a row in, and moves any that must leave to {@code released}. */
    void add(double ticket, RowView row, RowStore released) {
        store.addRow(row);
        entries += store.entries;
        Block copy = store.toBlock(0);
        held.add(new Held(ticket, copy));
        while (held.size() > Constants.MOST_HELD_ROWS || (entries > Constants.MOST_HELD_VALUES && held.size() > 1)) {
            Held highest = held.remove();
            threshold = highest.ticket;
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
