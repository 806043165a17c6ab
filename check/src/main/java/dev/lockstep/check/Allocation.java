package dev.lockstep.check;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one benchmark allocates on one side, in bytes an operation.
 *
 * @param bytes the figure for a whole run, and the least of several
 * @param forks each fork's figure; empty without GC data
 * @param harness how much of it JMH's own work in an iteration could explain
 */
record Allocation(double bytes, List<Double> forks, double harness) {
    static final Allocation UNKNOWN = new Allocation(Double.POSITIVE_INFINITY, List.of(), 0);

    boolean isKnown() {
        return !forks.isEmpty();
    }

    Allocation plus(Allocation other) {
        return new Allocation(
                Math.min(bytes, other.bytes),
                Stream.concat(forks.stream(), other.forks.stream()).toList(),
                Math.max(harness, other.harness));
    }

    Allocation times(double factor) {
        return new Allocation(
                factor * bytes, forks.stream().map(fork -> factor * fork).toList(), factor * harness);
    }

    /**
     * Whether it has begun, or has grown by more than {@code limit} times. Escape analysis succeeds in some forks and not in
     * others, so growth is that of the middle fork over the worst earlier one.
     */
    boolean exceeds(Allocation before, double limit) {
        if (!isKnown() || !before.isKnown() || isClean()) {
            return false;
        }
        return before.isClean() || Quantile.median(forks) > limit * Collections.max(before.forks) + floor();
    }

    private boolean isClean() {
        return typical() < floor();
    }

    /** Neither one clean run among several nor one stray fork of a later run decides. */
    private double typical() {
        return Math.max(bytes, Quantile.median(forks));
    }

    /** A slow operation gets a share of the harness's own bytes, which may pass 1 and must not count. */
    private double floor() {
        return Math.max(1, harness);
    }

    @Override
    public String toString() {
        return isClean() ? "0" : Table.number(typical());
    }
}
