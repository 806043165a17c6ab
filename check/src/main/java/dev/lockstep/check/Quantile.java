package dev.lockstep.check;

import java.util.List;

/** Order statistics, which a few disturbed iterations do not move. */
final class Quantile {
    private Quantile() {}

    /** The value with about that share of the others below it. */
    static double of(List<Double> values, double share) {
        return values.stream().sorted().toList().get((int) Math.rint(share * (values.size() - 1)));
    }

    /** Of two middle values, the lower. */
    static double median(List<Double> values) {
        return values.stream().sorted().toList().get((values.size() - 1) / 2);
    }
}
