package dev.lockstep.internal.rows;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.Task;
import dev.lockstep.sgd.RefusedRowException;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The checks that make a row valid, wherever it enters: an optimizer, a model, the trainer or Spark. */
public final class RowCheck {
    private RowCheck() {}

    public static void labelAndWeight(RowView row, Labels labels) {
        if (!labels.include(row.label)) {
            throw refuse(row, "the label is " + row.label + "; it must be " + labels);
        }
        if (!(row.weight >= 0 && row.weight <= Double.MAX_VALUE)) {
            throw refuse(row, "the weight is " + row.weight + "; it must be finite and not negative");
        }
    }

    public static void sameLength(int[] indices, double[] values) {
        if (Require.given("indices", indices).length != Require.given("values", values).length) {
            throw new RefusedRowException(
                    RowView.ALONE, "there are " + indices.length + " indices and " + values.length + " values");
        }
    }

    /**
     * Whether a dense row has the right length, or a sparse one is within its arrays, whose owner may rewrite offsets.
     */
    public static boolean hasShape(int @Nullable [] indices, int from, int to, int features) {
        return indices == null ? to - from == features : 0 <= from && from <= to && to <= indices.length;
    }

    public static void shape(RowView row, int features) {
        if (hasShape(row.indices, row.from, row.to, features)) {
            return;
        }
        if (row.indices == null) {
            throw wrongLength(row.number, row.to - row.from, features);
        }
        throw refuse(row, "its offsets are " + row.from + " and " + row.to + "; they must rise within its arrays");
    }

    /** Refuses a row of a dense block of another width. */
    public static void width(Block rows, int row, int features) {
        if (!rows.isSparse() && rows.features != features) {
            throw wrongLength(row, rows.features, features);
        }
    }

    private static RefusedRowException wrongLength(int number, int length, int features) {
        return new RefusedRowException(
                number,
                features == DenseRange.UNKNOWN.length()
                        ? "the sparse rows of training leave open whether a dense row starts at feature 0 or 1;"
                                + " call withDenseRows(1, " + length
                                + ") if its first value is the file's feature 1, or withDenseRows(0, " + length
                                + ") if it has a column 0 before that"
                        : "the row has " + length + " values; it must have " + features);
    }

    /**
     * Checks every entry, and returns whether the columns ascend. An invalid entry makes the score NaN or infinite, so
     * a step calls this only on its slow path.
     */
    public static boolean entries(RowView row, int features, Precision range) {
        return entries(row, features, range, false);
    }

    /** The same, where NaN in a dense row may stand for a missing value. */
    public static boolean entries(RowView row, int features, Precision range, boolean takesMissing) {
        boolean ascending = true;
        for (int at = row.from, previous = -1; at < row.to; at++) {
            int column = row.column(at);
            double value = row.value(at);
            if (column < 0 || column >= features) {
                throw refuse(row, "an index is " + column + "; it must be from 0 to " + (features - 1));
            }
            boolean missing = takesMissing && Double.isNaN(value) && !row.isSparse();
            if (!missing && !Double.isFinite(range == Precision.FLOAT ? (float) value : value)) {
                String rule = Double.isFinite(value) ? "fit a float" : "be finite";
                throw refuse(row, "feature " + column + " is " + value + "; it must " + rule);
            }
            ascending &= column > previous;
            previous = column;
        }
        return ascending;
    }

    /** Checks a block before training. Returns its rows of positive weight, each with ascending columns. */
    public static Block admit(Block block, int threads, Executor executor) {
        long size = block.size();
        boolean ascending = !Task.map(
                        executor,
                        threads,
                        part -> check(block, (int) (size * part / threads), (int) (size * (part + 1) / threads)))
                .contains(false);
        IntStream weighty = IntStream.range(0, block.size()).filter(i -> block.weight(i) > 0);
        Block counted = block.weights == null ? block : block.pick(weighty.toArray());
        return ascending ? counted : RowStore.copyOf(counted);
    }

    private static boolean check(Block block, int from, int to) {
        RowView row = new RowView();
        boolean ascending = true;
        for (int i = from; i < to; i++) {
            labelAndWeight(block.load(i, row), Labels.NUMBERS);
            shape(row, block.features);
            ascending &= entries(row, block.features, Precision.DOUBLE);
        }
        return ascending;
    }

    public static RefusedRowException refuse(RowView row, String cause) {
        return new RefusedRowException(row.number, cause);
    }
}
