package dev.lockstep.internal.simd;

/**
 * Where the sweeps of dual averaging find a tile of a row's entries, in one array. The state of scattered features is copied
 * side by side here, so that one instruction takes a vector of square roots or quotients.
 */
public final class DualCells {
    /** The most entries in a tile. */
    public static final int TILE = 256;

    /** Each run has a spare vector, into which a sweep may run on. */
    private static final int RUN = TILE + Lanes.WIDTH;

    /** For each entry: its value, its feature's γs and √n, the weight θ that those give, and the step's new √n and change in γs. */
    public static final int X = 0, SUM = RUN, ROOT = 2 * RUN, THETA = 3 * RUN, NEW_ROOT = 4 * RUN, CHANGE = 5 * RUN;

    public static final int LENGTH = 6 * RUN;

    private DualCells() {}
}
