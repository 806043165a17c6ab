package dev.lockstep.check;

import java.util.Arrays;
import java.util.List;
import org.hipparchus.distribution.continuous.TDistribution;

/**
 * A ratio of two sets of fork scores. Noise multiplies, so the statistics are Welch's on the logarithms.
 *
 * @param log the logarithm of the ratio of geometric means
 * @param variance the variance of {@code log}; infinite when a side has a single fork
 * @param freedom the degrees of freedom of that variance
 */
public record Ratio(double log, double variance, double freedom) {
    /** Two forks a side can give ends that are dozens of digits apart. */
    private static final double WIDEST_SHOWN = 1000;

    public static Ratio of(double[] numerators, double[] denominators) {
        return sum(List.of(mean(numerators), mean(denominators).inverse()));
    }

    /** The geometric mean of independent ratios. */
    public static Ratio geometricMean(List<Ratio> ratios) {
        Ratio sum = sum(ratios);
        double count = ratios.size();
        return new Ratio(sum.log / count, sum.variance / (count * count), sum.freedom);
    }

    /** The geometric mean of one set of scores, as a ratio to 1. */
    public static Ratio mean(double[] scores) {
        double[] logs = Arrays.stream(scores).map(Math::log).toArray();
        double mean = Arrays.stream(logs).average().orElseThrow();
        double squares =
                Arrays.stream(logs).map(log -> (log - mean) * (log - mean)).sum();
        double freedom = logs.length - 1.0;
        return new Ratio(mean, freedom == 0 ? Double.POSITIVE_INFINITY : squares / freedom / logs.length, freedom);
    }

    /** Satterthwaite's approximation gives the degrees of freedom. */
    private static Ratio sum(List<Ratio> terms) {
        double variance = terms.stream().mapToDouble(Ratio::variance).sum();
        double spread = terms.stream()
                .mapToDouble(term -> term.variance * term.variance / term.freedom)
                .sum();
        return new Ratio(
                terms.stream().mapToDouble(Ratio::log).sum(), variance, spread > 0 ? variance * variance / spread : 1);
    }

    public Ratio inverse() {
        return new Ratio(-log, variance, freedom);
    }

    public double value() {
        return Math.exp(log);
    }

    /** The lower end of the interval that misses the true ratio with probability {@code risk}. */
    public double low(double risk) {
        return Math.exp(log - margin(risk));
    }

    public double high(double risk) {
        return Math.exp(log + margin(risk));
    }

    /** The value, and its interval unless that is too wide to say anything. */
    public String describe(double risk) {
        return Table.number(value())
                + (high(risk) < WIDEST_SHOWN * low(risk)
                        ? " (" + Table.number(low(risk)) + "-" + Table.number(high(risk)) + ")"
                        : "");
    }

    private double margin(double risk) {
        return Double.isInfinite(variance)
                ? variance
                : Math.sqrt(variance) * new TDistribution(freedom).inverseCumulativeProbability(1 - risk / 2);
    }
}
