package dev.lockstep.check;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One benchmark, before and after. A side that lacks it is null.
 *
 * @param limit the ratio at the threshold
 * @param risk the chance that this one's interval misses the truth
 */
record Change(
        Key key, @Nullable Measurement before, @Nullable Measurement after, double limit, double risk) {
    /** The new time over the old, in every mode. */
    Optional<Ratio> ratio() {
        return before == null || after == null
                ? Optional.empty()
                : Optional.of(Ratio.of(after.scores(), before.scores()));
    }

    Verdict verdict() {
        if (before == null || after == null) {
            return before == null ? Verdict.NEW : Verdict.VANISHED;
        }
        if (before.backend().equals("vector") && after.backend().equals("scalar")) {
            return Verdict.SCALAR;
        }
        return startsToAllocate(before, after) ? Verdict.ALLOCATES : Verdict.of(ratio().orElseThrow(), limit, risk);
    }

    /** A slow operation gets a share of the harness's own bytes, which may pass 1 and must not count. */
    private static boolean startsToAllocate(Measurement before, Measurement after) {
        boolean wasClean = before.bytes() < Math.max(1, before.harnessBytes());
        return wasClean && after.bytes() >= Math.max(1, after.harnessBytes());
    }

    /** The forks on the side that has fewer. */
    int forks() {
        return before == null || after == null
                ? 0
                : Math.min(before.forks().size(), after.forks().size());
    }

    String allocation() {
        if (before == null || after == null || Double.isNaN(before.bytes() + after.bytes())) {
            return "not checked";
        }
        return bytes(before) + " to " + bytes(after) + " B/op";
    }

    private static String bytes(Measurement side) {
        return side.bytes() < Math.max(1, side.harnessBytes()) ? "0" : Table.number(side.bytes());
    }
}
