package dev.lockstep.sgd;

/** A row was invalid, and changed nothing. In a block of rows, those before it stay applied. */
public final class RefusedRowException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** The row's index. */
    private final int row;

    /** Makes one for the row of this index, or for a single row if that is −1. */
    public RefusedRowException(int row, String cause) {
        super(row < 0 ? cause : "row " + row + ": " + cause);
        this.row = row;
    }

    /** Returns the row's index in its block, or −1 for a row that came alone. */
    public int row() {
        return row;
    }
}
