package dev.lockstep.check;

import java.util.Locale;

/** What became of a benchmark. */
enum Verdict {
    SLOWER,
    ALLOCATES,
    SCALAR,
    VANISHED,
    INCONCLUSIVE,
    FASTER,
    SAME,
    NEW;

    /**
     * A change needs both to be beyond doubt, with an interval that leaves out 1, and to matter, with an estimate beyond the
     * threshold. No change needs the whole interval inside the threshold.
     *
     * @param limit the ratio at the threshold, such as 1.1
     */
    static Verdict of(Ratio ratio, double limit, double risk) {
        if (ratio.low(risk) > 1 && ratio.value() > limit) {
            return SLOWER;
        }
        if (ratio.high(risk) < 1 && ratio.value() < 1 / limit) {
            return FASTER;
        }
        return ratio.low(risk) >= 1 / limit && ratio.high(risk) <= limit ? SAME : INCONCLUSIVE;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
