package dev.lockstep.data;

/** The order in which a pass visits the rows. */
public enum Order {
    /** Each row once, in a new random order each pass. */
    SHUFFLE,
    /** Each row once, as it comes. */
    GIVEN,
    /** Draws with replacement. */
    UNIFORM,
    /**
     * Draws rows of large norm more often and reduces their weights to match, which keeps least squares stable on
     * uneven rows.
     */
    NORM
}
