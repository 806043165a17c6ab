package dev.lockstep.internal.train;

/**
 * Notices that a series is not in random order, by analysis of variance: in random order, the means of stretches vary no
 * more than the variation within them explains, and the ratio F of the two is near 1.
 */
final class Drift {
    private static final int STRETCH = 64;

    /** On a long stream any trace of order is significant. This F needs the stretch to explain 3% of the variance. */
    private static final double LEAST_RATIO = 3;

    /** On a short stream F is noisy, so it must also lie this many standard deviations above 1. */
    private static final double LEAST_DEVIATIONS = 8;

    private final Spread means = new Spread();
    private Spread stretch = new Spread();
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
        stretch.add(value);
        if (stretch.count == STRETCH) {
            means.add(stretch.mean);
            within += stretch.squares / (STRETCH - 1);
            stretch = new Spread();
        }
    }

    boolean isFound() {
        double freedom = (double) means.count - 1;
        double ratio = STRETCH * means.squares / freedom / (within / (double) means.count);
        return freedom > 0 && ratio > Math.max(LEAST_RATIO, 1 + LEAST_DEVIATIONS * Math.sqrt(2 / freedom));
    }
}
