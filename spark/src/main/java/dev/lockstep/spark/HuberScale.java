package dev.lockstep.spark;

import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Loss;

/**
 * Minimises Spark's Huber objective, σ/2 + mean(huber(εσ))/σ + penalty, which is convex in the model and the scale σ together. Each
 * scale takes one fit, and the best one has σ² = mean(min(r², ε²σ²)) for the residuals r. A bracketed secant search on log σ finds it.
 * Alternating between model and scale would crawl where outliers are many.
 */
final class HuberScale {
    private static final int MOST_FITS = 30;

    /** These bound a step of log σ, and its whole fall. A scale of e⁻²³ times the labels' size is only rounding. */
    private static final double SHORTEST_STEP = 1e-4, LONGEST_STEP = 3, LARGEST_FALL = 23;

    private HuberScale() {}

    static Outcome fit(ClusterSource source, double epsilon) {
        source.keepUnscaledRows();
        WeightedMoments moments = source.summary.moments;
        double offset = source.params.intercept() ? 0 : moments.labelMean();
        double first = Math.log(Math.hypot(moments.deviation(moments.label, false), offset)), logScale = first;
        double low = Double.NEGATIVE_INFINITY, high = Double.POSITIVE_INFINITY, step = 0, lastExcess = 0;
        for (int fits = 1; ; fits++) {
            double scale = Math.exp(logScale);
            Options options = source.params.options(Loss.huber(epsilon * scale));
            options.l1 *= scale;
            options.l2 *= scale;
            Outcome outcome = SparkTrainer.train(source, options, 0, true);
            double excess = Math.log(source.clippedMeanSquare(outcome.models().get(0), epsilon * scale)) / 2 - logScale;
            low = excess > 0 ? logScale : low;
            high = excess > 0 ? high : logScale;
            double secant = fits == 1 ? excess : step * excess / (lastExcess - excess);
            step = Math.copySign(
                    secant * excess >= 0 ? Math.min(Math.abs(secant), LONGEST_STEP) : LONGEST_STEP, excess);
            step = logScale + step < low || logScale + step > high ? (low + high) / 2 - logScale : step;
            if (Math.abs(step) <= SHORTEST_STEP || high < first - LARGEST_FALL) {
                return outcome;
            }
            if (fits == MOST_FITS) {
                outcome.findings()
                        .warnings
                        .add("training has not converged: the Huber loss's scale was still changing");
                return outcome;
            }
            logScale += step;
            lastExcess = excess;
        }
    }
}
