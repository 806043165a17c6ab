package dev.lockstep.internal;

/**
 * Where the per-chain scalars lie in their one array: chain k's σ is at {@code SIGMA + k}. Each quantity has its chains
 * side by side, so that a vector loads them at once.
 */
public final class Scalars {
    /** The most chains. */
    public static final int CHAINS = 16;

    /** The room for one quantity: its chains, and the overhang of the widest vector. */
    public static final int ROOM = CHAINS + 32;

    /** γ, before any decay. */
    public static final int STEP = 0;
    /** λ. */
    public static final int L2 = ROOM;
    /** σ, with θ = σv. */
    public static final int SIGMA = 2 * ROOM;
    /** P, with Σpθ = total + Pv − u. */
    public static final int MASS = 3 * ROOM;
    /** The intercept b. */
    public static final int BIAS = 4 * ROOM;
    /** Σpb. */
    public static final int BIAS_SUM = 5 * ROOM;

    /** The length of a lone chain's array. What follows lives only for a block of rows, in a bank. */
    public static final int STATE = 6 * ROOM;

    /** z. */
    public static final int SCORE = STATE;
    /** ℓ′, for any loss but the logistic. */
    public static final int SLOPE = SCORE + ROOM;
    /** ⟨x, v⟩ of the next row to step, and a room apart of each of the three after it. */
    public static final int DOTS = SLOPE + ROOM;
    /** The coefficient for v, a room apart for each of four rows. */
    public static final int C = DOTS + 4 * ROOM;
    /** The coefficient for u, likewise. */
    public static final int E = C + 4 * ROOM;

    /** The length of a bank's array. */
    public static final int LENGTH = E + 4 * ROOM;

    private Scalars() {}
}
