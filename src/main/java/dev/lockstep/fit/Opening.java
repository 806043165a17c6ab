package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.prepare.Entries;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Joins a stream's first blocks while they are small, because the scaling and the ladder rest on the first that comes through. */
final class Opening implements Consumer<Rows> {
    private static final int ENOUGH_ROWS = 1000;
    private static final int ENOUGH_ENTRIES = 1_000_000;

    private final Consumer<Rows> sink;
    private final List<Rows> gathered = new ArrayList<>();
    private long entries;
    private boolean over;

    Opening(Consumer<Rows> sink) {
        this.sink = sink;
    }

    @Override
    public void accept(Rows block) {
        over |= gathered.isEmpty() && block.size() >= ENOUGH_ROWS;
        if (over) {
            sink.accept(block);
            return;
        }
        Entries loaded = new Entries(block);
        for (int row = 0; row < block.size(); row++) {
            Entries.checkLabelAndWeight(block, row);
            gathered.add(loaded.copyOf(row));
            entries += loaded.count;
        }
        if (gathered.size() >= ENOUGH_ROWS || entries >= ENOUGH_ENTRIES) {
            flush();
        }
    }

    /** Hands on what has been gathered. Call it at the end of the stream too. */
    void flush() {
        over = true;
        if (!gathered.isEmpty()) {
            Rows joined = Rows.concat(gathered);
            gathered.clear();
            sink.accept(joined);
        }
    }
}
