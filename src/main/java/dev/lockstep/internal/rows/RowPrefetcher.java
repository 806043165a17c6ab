package dev.lockstep.internal.rows;

/**
 * Prefetches scattered rows by loading from each of their cache lines. These misses overlap, whereas the steps would
 * wait for each in turn.
 */
public final class RowPrefetcher {
    private static final int DOUBLES_PER_LINE = 8;

    private final RowView view = new RowView();

    @SuppressWarnings("UnusedVariable") // Without a use, the JIT would drop the loads.
    private double sink;

    public void prefetch(Block rows, int from, int to) {
        double sum = 0;
        for (int i = from; i < to && rows.external == null; i++) {
            RowView row = rows.load(i, view);
            for (int at = row.from; at < row.to; at += DOUBLES_PER_LINE) {
                sum += row.value(at) + row.column(at);
            }
            sum += row.from < row.to ? row.value(row.to - 1) + row.column(row.to - 1) : 0;
        }
        sink = sum;
    }
}
