package dev.lockstep.theory;

/** A prediction of the theory: a measured figure, and the range in which it must lie. */
public record Claim(String name, double measured, double least, double most) {
    static Claim atLeast(String name, double measured, double least) {
        return new Claim(name, measured, least, Double.POSITIVE_INFINITY);
    }

    static Claim atMost(String name, double measured, double most) {
        return new Claim(name, measured, Double.NEGATIVE_INFINITY, most);
    }

    public boolean holds() {
        return least <= measured && measured <= most;
    }

    public String expected() {
        if (Double.isInfinite(least)) {
            return "at most " + most;
        }
        return Double.isInfinite(most) ? "at least " + least : least + " to " + most;
    }

    /** The slope on log-log axes over so many of the last points. */
    static double slope(double[] x, double[] y, int points) {
        int last = x.length - 1;
        int first = Math.max(0, x.length - points);
        return Math.log(y[last] / y[first]) / Math.log(x[last] / x[first]);
    }
}
