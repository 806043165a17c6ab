package dev.lockstep.internal.rows;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The columns that a feature map reads. Immutable. */
public final class Inputs {
    public final ScaledColumns scale;
    public final DenseRange dense;

    /** Whether these belong to a trained model, which treats unknown columns as zero. A map on its own refuses them. */
    final boolean ofModel;

    /** The inputs with a non-zero centre, which contribute even where their columns are zero. */
    final int[] centred;

    private final ColumnIndex index;

    public Inputs(ScaledColumns scale, DenseRange dense) {
        this(scale, dense, true);
    }

    private Inputs(ScaledColumns scale, DenseRange dense, boolean ofModel) {
        this.scale = scale;
        this.dense = dense;
        this.ofModel = ofModel;
        index = new ColumnIndex(scale.columnOf);
        centred = IntStream.range(0, scale.count())
                .filter(input -> scale.centre[input] != 0)
                .toArray();
    }

    /** Returns the first {@code columns} columns, unscaled. */
    public static Inputs plain(int columns) {
        double[] ones = new double[columns];
        Arrays.fill(ones, 1);
        return new Inputs(
                new ScaledColumns(columns, IntStream.range(0, columns).toArray(), new double[columns], ones),
                new DenseRange(0, columns),
                false);
    }

    public Inputs withDenseRows(int first, int length) {
        return new Inputs(scale, DenseRange.stated(first, length).covering(scale.columnOf));
    }

    /** Returns −1 for a column that is not read. */
    int inputOf(int column) {
        return ofModel ? index.placeOf(column) : column >= 0 && column < scale.columns ? column : -1;
    }

    public int count() {
        return scale.count();
    }
}
