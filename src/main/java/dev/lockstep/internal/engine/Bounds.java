package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.ColumnIndex;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The range that the self-tuning learner clamps each feature to, as a centre and a radius. It never changes, except in
 * a snapshot under that snapshot's lock.
 */
public final class Bounds implements Serializable {
    private static final long serialVersionUID = 1;

    /** The features that have a range, ascending; null for all. Any other has no weight. */
    public final int @Nullable [] columns;

    /** Each one's centre and radius, side by side, so that an entry of a sparse row misses the cache only once. */
    public final double[] ranges;

    /** Whether NaN in a dense row counts as the centre. */
    public final boolean takesMissing;

    private final @Nullable ColumnIndex index;

    public Bounds(int @Nullable [] columns, double[] ranges, boolean takesMissing) {
        this.columns = columns;
        this.ranges = ranges;
        this.takesMissing = takesMissing;
        index = columns == null ? null : new ColumnIndex(columns);
    }

    /** Returns the bounds of only these features. */
    Bounds of(int[] used) {
        double[] kept = new double[2 * used.length];
        Arrays.setAll(kept, i -> i % 2 == 0 ? centre(used[i / 2]) : radius(used[i / 2]));
        return new Bounds(used, kept, takesMissing);
    }

    Bounds copy() {
        return new Bounds(columns, ranges.clone(), takesMissing);
    }

    public double centre(int j) {
        return get(j, 0);
    }

    public double radius(int j) {
        return get(j, 1);
    }

    private double get(int j, int number) {
        int place = index == null ? j : index.placeOf(j);
        return place >= 0 && place < ranges.length / 2 ? ranges[2 * place + number] : 0;
    }

    /** Returns the value clamped to feature j's range, or NaN if it is invalid. */
    double clamp(int j, double value, boolean dense) {
        double centre = centre(j), radius = radius(j), offset = value - centre;
        if (Math.abs(offset) <= radius) {
            return value;
        }
        return Double.isFinite(value)
                ? centre + Math.copySign(radius, offset)
                : Double.isNaN(value) && dense && takesMissing ? centre : Double.NaN;
    }

    /** Whether the two treat every row alike, for a model that has weights on these features. */
    static boolean agree(@Nullable Bounds one, @Nullable Bounds other, IntStream used) {
        if (one == null || other == null) {
            return one == null && other == null;
        }
        return one.takesMissing == other.takesMissing
                && used.allMatch(j -> one.centre(j) == other.centre(j) && one.radius(j) == other.radius(j));
    }
}
