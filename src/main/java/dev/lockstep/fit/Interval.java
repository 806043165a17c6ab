package dev.lockstep.fit;

import dev.lockstep.internal.base.Require;

/**
 * A weight or an intercept with its confidence interval, in the units of the rows. The estimate is approximately normal
 * around the true value, so another level takes another multiple of the standard error. Immutable.
 */
public final class Interval {
    private static final double NORMAL_QUANTILE = 1.959963984540054;

    private final double estimate, standardError;

    private Interval(double estimate, double standardError) {
        this.estimate = estimate;
        this.standardError = standardError;
    }

    /**
     * Returns the interval around an estimate. Its ends are NaN if the standard error is.
     *
     * @throws IllegalArgumentException if the standard error is negative
     */
    public static Interval around(double estimate, double standardError) {
        Require.that(!(standardError < 0), "standardError", standardError, "0 or more");
        return new Interval(estimate, standardError);
    }

    /** Returns the weight or the intercept itself. */
    public double estimate() {
        return estimate;
    }

    /**
     * Returns the sandwich estimate (HC0), which needs independent rows, but neither constant variance nor a correct
     * model.
     */
    public double standardError() {
        return standardError;
    }

    /** Returns the lower end of the 95% interval. */
    public double lower() {
        return estimate - NORMAL_QUANTILE * standardError;
    }

    /** Returns the upper end of the 95% interval. */
    public double upper() {
        return estimate + NORMAL_QUANTILE * standardError;
    }

    /** Returns whether the other is an interval with the same bits in its estimate and standard error. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Interval that
                && Double.compare(estimate, that.estimate) == 0
                && Double.compare(standardError, that.standardError) == 0;
    }

    @Override
    public int hashCode() {
        return 31 * Double.hashCode(estimate) + Double.hashCode(standardError);
    }

    @Override
    public String toString() {
        return "Interval[" + estimate + ", from " + lower() + " to " + upper() + "]";
    }
}
