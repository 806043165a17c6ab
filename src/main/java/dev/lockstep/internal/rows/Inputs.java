package dev.lockstep.internal.rows;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The columns that a feature map reads, each as (value − centre) / spread. Immutable. */
public final class Inputs {
    /** The length of a dense row. */
    public final int columns;

    public final int[] columnOf;
    public final double[] centre, spread;

    /** Whether it is a model's. That counts the columns past its own as zero, where a bare map refuses them. */
    final boolean ofModel;

    /** Whether a dense row may leave out column 0, as the sparse ones of training did. */
    public final boolean countsFromOne;

    /** Each column's input, or −1. */
    final int[] inputOf;

    /** The inputs with a centre, which are not zero where their columns are. */
    final int[] centred;

    /** Takes the arrays over. */
    public Inputs(int columns, int[] columnOf, double[] centre, double[] spread, boolean countsFromOne) {
        this(columns, columnOf, centre, spread, countsFromOne, true);
    }

    private Inputs(
            int columns, int[] columnOf, double[] centre, double[] spread, boolean countsFromOne, boolean ofModel) {
        this.columns = columns;
        this.columnOf = columnOf;
        this.centre = centre;
        this.spread = spread;
        this.countsFromOne = countsFromOne;
        this.ofModel = ofModel;
        inputOf = new int[columns];
        Arrays.fill(inputOf, -1);
        IntStream.range(0, count()).forEach(input -> inputOf[columnOf[input]] = input);
        centred =
                IntStream.range(0, count()).filter(input -> centre[input] != 0).toArray();
    }

    /** So many columns as they are. */
    public static Inputs plain(int columns) {
        double[] ones = new double[columns];
        Arrays.fill(ones, 1);
        return new Inputs(columns, IntStream.range(0, columns).toArray(), new double[columns], ones, false, false);
    }

    public int count() {
        return columnOf.length;
    }
}
