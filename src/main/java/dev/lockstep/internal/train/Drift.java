package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;

/**
 * Detects that a series is not in random order, by analysis of variance: in random order, the means of batches vary no
 * more than the variation within them explains, and the ratio F of the two is near 1.
 */
final class Drift {
    private final Spread means = new Spread();
    private Spread batch = new Spread();
    private double within;

    /** Welford's running mean and sum of squared deviations. */
    private static final class Spread {
        long count;
        double mean, squares;

        void add(double value) {
            double deviation = value - mean;
            mean += deviation / (double) ++count;
            squares += deviation * (value - mean);
        }
    }

    void add(double value) {
        batch.add(value);
        if (batch.count == Constants.DRIFT_ROWS) {
            means.add(batch.mean);
            within += batch.squares / (Constants.DRIFT_ROWS - 1);
            batch = new Spread();
        }
    }

    boolean isFound() {
        double freedom = (double) means.count - 1;
        double ratio = Constants.DRIFT_ROWS * means.squares / freedom / (within / (double) means.count);
        return freedom > 0
                && ratio > Math.max(Constants.DRIFT_RATIO, 1 + Constants.DRIFT_DEVIATIONS * Math.sqrt(2 / freedom));
    }
}
