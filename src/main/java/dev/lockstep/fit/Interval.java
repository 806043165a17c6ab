package dev.lockstep.fit;

/**
 * A weight or an intercept with its confidence interval, in the units of the rows. The estimate is about normal around the truth, so
 * another level takes another multiple of the standard error.
 *
 * @param standardError the sandwich estimate (HC0), which needs independent rows, but no even noise and no correct model
 */
public record Interval(double estimate, double standardError) {
    private static final double NORMAL_QUANTILE = 1.959963984540054;

    /** Returns the lower end of the 95% interval. */
    public double lower() {
        return estimate - NORMAL_QUANTILE * standardError;
    }

    /** Returns the upper end of the 95% interval. */
    public double upper() {
        return estimate + NORMAL_QUANTILE * standardError;
    }
}
