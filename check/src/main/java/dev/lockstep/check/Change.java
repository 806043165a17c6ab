package dev.lockstep.check;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One benchmark, before and after. A side that lacks it is null.
 *
 * @param paired whether the forks ran in pairs, old and new
 * @param limit the ratio at the threshold
 * @param risk the chance that this one's interval misses the truth
 */
record Change(
        Key key, @Nullable Measurement before, @Nullable Measurement after, boolean paired, double limit, double risk) {

    /** Forks of the same code are seldom further apart than the first, or single iterations than the second. */
    private static final double BEYOND_FORKS = 1.5, BEYOND_SINGLE_ITERATIONS = 2;

    private static final int LEAST_ITERATIONS = 3;

    /** Any benchmark can raise a false alarm, but only one that has changed can be falsely the same, so this risk is not shared out. */
    private static final double RISK_OF_SAME = 0.05;

    /** The new time over the old, in every mode. */
    Optional<Ratio> ratio() {
        if (before == null || after == null) {
            return Optional.empty();
        }
        double[] was = before.scores(), is = after.scores();
        return Optional.of(
                paired
                        ? Ratio.mean(IntStream.range(0, forks())
                                .mapToDouble(pair -> is[pair] / was[pair])
                                .toArray())
                        : Ratio.of(is, was));
    }

    Verdict verdict() {
        if (before == null || after == null) {
            return before == null ? Verdict.NEW : Verdict.VANISHED;
        }
        if (before.backend().equals("vector") && after.backend().equals("scalar")) {
            return Verdict.SCALAR;
        }
        if (after.allocation().exceeds(before.allocation(), limit)) {
            return Verdict.ALLOCATES;
        }
        Verdict byForks = byForks();
        if (byForks != Verdict.INCONCLUSIVE) {
            return byForks;
        }
        return isFarAbove(after, before) ? Verdict.SLOWER : isFarAbove(before, after) ? Verdict.FASTER : byForks;
    }

    private Verdict byForks() {
        Ratio ratio = ratio().orElseThrow();
        Verdict verdict = Verdict.of(ratio, limit, risk);
        return paired && verdict == Verdict.INCONCLUSIVE && Verdict.of(ratio, limit, RISK_OF_SAME) == Verdict.SAME
                ? Verdict.SAME
                : verdict;
    }

    /** The risk of the interval on which the verdict rests. */
    double shownRisk() {
        return paired && byForks() == Verdict.SAME ? RISK_OF_SAME : risk;
    }

    /** Whether the middle halves of the two sides' iterations have more between them than forks differ by. */
    private boolean isFarAbove(Measurement slow, Measurement fast) {
        List<Double> high = slow.iterations(), low = fast.iterations();
        double gap = Math.min(high.size(), low.size()) < LEAST_ITERATIONS ? BEYOND_SINGLE_ITERATIONS : BEYOND_FORKS;
        return Quantile.of(high, 0.25) > Math.max(limit, gap) * Quantile.of(low, 0.75);
    }

    /** Whether the verdict rests on iterations, as the forks are too few or too far apart to give it. */
    boolean isWeak() {
        Verdict verdict = verdict();
        return (verdict == Verdict.SLOWER || verdict == Verdict.FASTER) && byForks() != verdict;
    }

    /** The forks on the side that has fewer. */
    int forks() {
        return before == null || after == null
                ? 0
                : Math.min(before.forks().size(), after.forks().size());
    }

    String allocation() {
        return before == null
                        || after == null
                        || !before.allocation().isKnown()
                        || !after.allocation().isKnown()
                ? "not checked"
                : before.allocation() + " to " + after.allocation() + " B/op";
    }
}
