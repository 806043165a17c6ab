package dev.lockstep.spark;

import dev.lockstep.data.Rows;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The rows that one task has dealt to one shard, as they grow. */
final class Hand {
    private int[] offsets = new int[2];
    private double[] labels = new double[1];
    private double[] weights = new double[1];
    private int[] indices = {};
    private double[] values = {};
    private int rows;

    /** Null columns mean a dense row. Returns the number of entries, not counting zeros. */
    int add(int @Nullable [] columns, double[] row, double label, double weight) {
        int at = offsets[rows];
        if (at + row.length > values.length) {
            values = Arrays.copyOf(values, 2 * (at + row.length));
            indices = Arrays.copyOf(indices, values.length);
        }
        if (rows == labels.length) {
            labels = Arrays.copyOf(labels, 2 * rows);
            weights = Arrays.copyOf(weights, 2 * rows);
            offsets = Arrays.copyOf(offsets, 2 * rows + 1);
        }
        for (int i = 0; i < row.length; i++) {
            indices[at] = columns == null ? i : columns[i];
            values[at] = row[i];
            at += row[i] == 0 ? 0 : 1;
        }
        labels[rows] = label;
        weights[rows++] = weight;
        offsets[rows] = at;
        return at - offsets[rows - 1];
    }

    Block pack(long origin, int features) {
        return new Block(
                origin,
                Rows.sparse(
                                Arrays.copyOf(offsets, rows + 1),
                                Arrays.copyOf(indices, offsets[rows]),
                                Arrays.copyOf(values, offsets[rows]),
                                features,
                                Arrays.copyOf(labels, rows))
                        .withWeights(Arrays.copyOf(weights, rows)));
    }
}
