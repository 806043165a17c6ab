package dev.lockstep.internal.rows;

import dev.lockstep.data.Precision;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Small synthetic blocks for a warm-up, which take the branches that real rows will take. */
public final class SyntheticRows {
    /**
     * The count is odd, so that the loops over pairs have a row left over, and large enough for batch scoring to use
     * its sweeps.
     */
    public static final int SIZE = 33;

    private SyntheticRows() {}

    public static Block dense(int features, Precision precision, Labels labels) {
        return fill(Block.allocate(true, precision, features, new double[SIZE], (long) SIZE * features), labels, 0);
    }

    /** Returns blocks of doubles, of floats and of ones. One row of each has {@code extra} more entries. */
    public static List<Block> sparse(int features, Labels labels, int extra) {
        int entries = SIZE * SIZE + extra;
        return List.of(
                fill(Block.allocate(false, Precision.DOUBLE, features, new double[SIZE], entries), labels, extra),
                fill(Block.allocate(false, Precision.FLOAT, features, new double[SIZE], entries), labels, extra),
                fill(Block.allocateOnes(features, new double[SIZE], entries), labels, extra));
    }

    private static Block fill(Block rows, Labels labels, int extra) {
        SplittableRandom random = new SplittableRandom(0);
        for (int i = 0, at = 0; i < SIZE; i++) {
            int length = rows.isSparse() && rows.features > 0 ? 2 * i + 1 + (i == 1 ? extra : 0) : rows.features;
            for (int j = 0; j < length; j++) {
                // A zero, and an index that repeats, have branches of their own too.
                int column = !rows.isSparse() ? j : i == 3 ? 0 : random.nextInt(rows.features);
                rows.put(i, at++, column, i == 2 && j == 1 ? 0 : random.nextDouble(-1, 1));
            }
            rows.endRow(i, at);
            rows.labels[i] = i % 2 == 1 ? 1 : labels.include(-1) ? -1 : 0;
        }
        return rows;
    }

    /** The same rows with weights: two of 0, and one as given. */
    public static Block weighted(Block rows, double heaviest) {
        double[] weights = new double[SIZE];
        Arrays.setAll(weights, i -> i == 4 || i == 8 ? 0 : i == 12 ? heaviest : 1);
        return rows.with(rows.labels, weights);
    }

    /** Returns rows with an array each, which all repeat the first of these dense rows. */
    public static Block inArrays(Block rows) {
        double[][] doubles = new double[SIZE][];
        float[][] floats = new float[SIZE][];
        Arrays.fill(doubles, rows.doubles == null ? null : Arrays.copyOf(rows.doubles, rows.features));
        Arrays.fill(floats, rows.floats == null ? null : Arrays.copyOf(rows.floats, rows.features));
        ExternalRows external = rows.doubles != null ? new ExternalRows(doubles, null) : new ExternalRows(null, floats);
        return new Block(null, external, rows.features, rows.labels);
    }
}
