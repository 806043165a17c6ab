package dev.lockstep.internal.rows;

/** The user's columns that are in use, each read as (value − centre) / spread. The arrays must not be changed. */
public final class ScaledColumns {
    public static final ScaledColumns NONE = new ScaledColumns(0, new int[0], new double[0], new double[0]);

    /** The number of the user's columns, in use or not. */
    public final int columns;

    public final int[] columnOf;
    public final double[] centre, spread;

    public ScaledColumns(int columns, int[] columnOf, double[] centre, double[] spread) {
        this.columns = columns;
        this.columnOf = columnOf;
        this.centre = centre;
        this.spread = spread;
    }

    public int count() {
        return columnOf.length;
    }
}
