package dev.lockstep.internal.train;

/** The share of the rows that a run leaves out: one of so many. Where there is only one, the rows judge themselves. */
public record Split(int index, int count) {
    public static final Split NONE = new Split(0, 1);
}
