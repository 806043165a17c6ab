package dev.lockstep.sgd;

import dev.lockstep.internal.rows.CandidateRows;

/**
 * The candidates of one request: sparse rows that share a context, which is held and scored once. A {@link Hasher} has
 * one such block, and refills it for each request. A {@link LinearModel} or a {@link Publisher} scores it.
 */
public final class Candidates {
    final CandidateRows rows = new CandidateRows();

    Candidates() {}

    /** Returns the number of candidates. */
    public int size() {
        return rows.size;
    }
}
