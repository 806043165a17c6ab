package dev.lockstep.internal.rows;

import static dev.lockstep.internal.rows.RowView.NO_DOUBLES;
import static dev.lockstep.internal.rows.RowView.NO_FLOATS;
import static dev.lockstep.internal.rows.RowView.NO_INDICES;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Entries that are not in a single array: dense rows with an array each, dense rows that are computed when they are
 * read, or buffers. JDK 17 and 25 have no common way to load vectors from a buffer. A range counts entries for buffers,
 * and otherwise rows. Reads are absolute, so threads may share this.
 */
public final class ExternalRows {
    /** Writes the rows with the first {@code count} of these numbers, one after another. */
    interface Producer {
        void compute(int[] numbers, int count, double[] out);
    }

    public final double @Nullable [] @Nullable [] doubleRows;
    public final float @Nullable [] @Nullable [] floatRows;
    final @Nullable Producer producer;
    private final @Nullable IntBuffer indices;
    private final @Nullable DoubleBuffer doubles;
    private final @Nullable FloatBuffer floats;

    public ExternalRows(double @Nullable [] @Nullable [] doubleRows, float @Nullable [] @Nullable [] floatRows) {
        this.doubleRows = doubleRows;
        this.floatRows = floatRows;
        indices = null;
        doubles = null;
        floats = null;
        producer = null;
    }

    ExternalRows(Producer producer) {
        this.producer = producer;
        doubleRows = null;
        floatRows = null;
        indices = null;
        doubles = null;
        floats = null;
    }

    /** Takes what remains of each buffer, whatever its owner later does to its position and limit. */
    public ExternalRows(@Nullable IntBuffer indices, @Nullable DoubleBuffer doubles, @Nullable FloatBuffer floats) {
        this.indices = indices == null ? null : indices.slice();
        this.doubles = doubles == null ? null : doubles.slice();
        this.floats = floats == null ? null : floats.slice();
        producer = null;
        doubleRows = null;
        floatRows = null;
    }

    /** These three return an empty array, or null where a heap block of this kind would have null. */
    int @Nullable [] emptyIndices() {
        return indices == null ? null : NO_INDICES;
    }

    double @Nullable [] emptyDoubles() {
        return doubles == null && doubleRows == null && producer == null ? null : NO_DOUBLES;
    }

    float @Nullable [] emptyFloats() {
        return floats == null && floatRows == null ? null : NO_FLOATS;
    }

    public boolean isBuffered() {
        return doubleRows == null && floatRows == null && producer == null;
    }

    /**
     * Whether the range is within the entries. It can be outside only for sparse rows, whose owner may rewrite the
     * offsets.
     */
    boolean has(int from, int to) {
        return indices == null || (0 <= from && from <= to && to <= indices.capacity());
    }

    /** Points the view at a row's own array, or at a copy of the range. A missing row then fails the shape check. */
    public RowView load(int from, int to, RowView view) {
        if (!isBuffered()) {
            double[] wide = doubleRows == null ? null : doubleRows[from];
            float[] narrow = floatRows == null ? null : floatRows[from];
            return narrow != null
                    ? view.point(null, null, narrow, 0, narrow.length)
                    : view.point(null, wide == null ? NO_DOUBLES : wide, null, 0, wide == null ? 0 : wide.length);
        }
        if (!has(from, to)) {
            return view.point(NO_INDICES, null, null, from, to);
        }
        view.pointAtOwn(indices != null, doubles != null, floats != null, to - from);
        copy(from, to, view.indices, view.doubles, view.floats);
        return view;
    }

    /** Copies a range of the buffers to the start of the arrays. */
    void copy(
            int from, int to, int @Nullable [] toIndices, double @Nullable [] toDoubles, float @Nullable [] toFloats) {
        if (indices != null) {
            indices.get(from, toIndices, 0, to - from);
        }
        if (doubles != null) {
            doubles.get(from, toDoubles, 0, to - from);
        } else if (floats != null) {
            floats.get(from, toFloats, 0, to - from);
        }
    }
}
