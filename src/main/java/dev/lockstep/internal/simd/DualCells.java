package dev.lockstep.internal.simd;

/**
 * Offsets in the scratch array that holds one tile of a row's entries under dual averaging. The state of scattered
 * features is gathered here, so that one instruction takes a whole vector of square roots or quotients.
 */
public final class DualCells {
    /** The most entries in a tile. */
    public static final int TILE = 256;

    /** Each quantity has a spare vector at its end, so a sweep needs no tail. */
    private static final int RUN = TILE + Lanes.WIDTH;

    /** For each entry: its value, its feature's γs and √n, the weight θ that those give, and the step's new √n and change in γs. */
    public static final int X = 0, SUM = RUN, ROOT = 2 * RUN, THETA = 3 * RUN, NEW_ROOT = 4 * RUN, CHANGE = 5 * RUN;

    public static final int LENGTH = 6 * RUN;

    private DualCells() {}
}
