package dev.lockstep.internal;

/**
 * Where the per-chain scalars lie in their one array: chain k's σ is at {@code SIGMA + k}. Each quantity has its chains
 * side by side, so that a vector loads them at once.
 */
public final class Scalars {
    /** The most chains. */
    public static final int CHAINS = 16;

    /** γ, before any decay. */
    public static final int STEP = 0;
    /** λ. */
    public static final int L2 = CHAINS;
    /** σ, with θ = σv. */
    public static final int SIGMA = 2 * CHAINS;
    /** P, with Σpθ = total + Pv − u. */
    public static final int MASS = 3 * CHAINS;
    /** The intercept b. */
    public static final int BIAS = 4 * CHAINS;
    /** Σpb. */
    public static final int BIAS_SUM = 5 * CHAINS;

    /** The length of the array. */
    public static final int LENGTH = 6 * CHAINS;

    private Scalars() {}
}
