package dev.lockstep.internal.condition;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;

/** Notices that a stream's rows have outgrown the scale that earlier ones set. */
public final class Shift {
    private static final int PROBED_ROWS = 256, LEAST_VALUES = 32;

    /** Factors by which a size, a deviation and a mean in deviations must change. Chance does not come near them. */
    private static final double SIZE = 8, DEVIATION = 16, MEAN = 64;

    private Shift() {}

    /** The statistics of a few of a block's rows. */
    public static ColumnStatistics probe(Block rows) {
        Block few = rows.spaced(PROBED_ROWS);
        return new ColumnStatistics(few, Columns.of(few));
    }

    public static boolean between(ColumnStatistics before, ColumnStatistics now) {
        boolean shifted = 1 + now.rowLength() > SIZE * (1 + before.rowLength());
        int[] columns = now.columns.toArray();
        for (int slot = 0; slot < columns.length && !shifted; slot++) {
            shifted = now.nonZeros[slot] >= LEAST_VALUES
                    && inColumn(before, before.columns.slot(columns[slot]), now, slot);
        }
        return shifted;
    }

    private static boolean inColumn(ColumnStatistics before, int old, ColumnStatistics now, int slot) {
        boolean filled = Scaling.isFilled(now, slot);
        if (old < 0 || before.nonZeros[old] < LEAST_VALUES) {
            return filled && (old < 0 || DEVIATION * before.share(old) < now.share(slot));
        }
        double noise = 1e-9 * before.size(old), deviation = noise + before.deviation(old);
        return differ(before.typicalSize(old), now.typicalSize(slot), SIZE)
                || (filled && differ(deviation, noise + now.deviation(slot), DEVIATION))
                || (filled && Math.abs(now.mean(slot) - before.mean(old)) > MEAN * deviation);
    }

    private static boolean differ(double one, double other, double factor) {
        return one > factor * other || other > factor * one;
    }
}
