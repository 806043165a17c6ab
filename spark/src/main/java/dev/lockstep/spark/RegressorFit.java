package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Loss;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.sql.Dataset;

/** Fits the objectives of Spark's {@code LinearRegression}, or the Huber loss with a fixed threshold. */
final class RegressorFit {
    static final String LOSSES = "squaredError, huber or huber(DELTA)";

    private static final int MOST_FITS = 30, MOST_SCALE_STEPS = 50;

    /** Huber's scale has converged once it changes by the first share. Under the second share of the labels' size it is only rounding. */
    private static final double TOLERANCE = 1e-4, ROUNDING = 1e-10;

    private RegressorFit() {}

    static ModelData of(LockstepRegressor estimator, Dataset<?> data) {
        String name = estimator.getOrDefault(estimator.loss());
        Require.that(name.matches("squared(Error)?|huber(\\(.*\\))?"), "the loss", name, LOSSES);
        Loss loss = name.startsWith("squared") ? Loss.squared() : Loss.named(name);
        try (ClusterSource source = ClusterSource.of(estimator, data)) {
            DataSummary summary = source.summary;
            if (summary.hasOneLabel() && (source.params.intercept() || summary.mostLabel == 0)) {
                return SparkTrainer.constant(source, summary.mostLabel);
            }
            Outcome outcome = name.equals("huber")
                    ? huber(source, (double) estimator.getOrDefault(estimator.epsilon()))
                    : loss.equals(Loss.squared())
                            ? leastSquares(source)
                            : SparkTrainer.train(source, source.params.options(loss), 0, true);
            return SparkTrainer.finish(source, outcome);
        }
    }

    /** Spark divides the labels and regParam by the labels' deviation. In the labels' own units, that divides only the L2 penalty. */
    private static Outcome leastSquares(ClusterSource source) {
        DataSummary summary = source.summary;
        // Spark solves the normal equations with population deviations, but uses sample deviations with L-BFGS.
        boolean sample = summary.features > LinearRegression.MAX_FEATURES_FOR_NORMAL_SOLVER();
        Options options = source.params.options(Loss.squared());
        if (options.l2 > 0) {
            double deviation = summary.moments.deviation(summary.moments.label, sample);
            Require.that(
                    deviation > 0,
                    "the L2 part of regParam",
                    options.l2,
                    "0 without an intercept, as every label is " + summary.mostLabel);
            options.l2 /= deviation;
        }
        return SparkTrainer.train(source, options, 0, sample);
    }

    /**
     * Spark minimises σ/2 + mean(huber(εσ))/σ + penalty, which is jointly convex in the model and the scale σ. So it is enough to
     * minimise over each in turn.
     */
    private static Outcome huber(ClusterSource source, double epsilon) {
        source.keepUnscaledRows();
        WeightedMoments moments = source.summary.moments;
        double scale = Math.hypot(
                moments.deviation(moments.label, false), source.params.intercept() ? 0 : moments.labelMean());
        double least = ROUNDING * scale;
        for (int fits = 1; ; fits++) {
            Options options = source.params.options(Loss.huber(epsilon * scale));
            options.l1 *= scale;
            options.l2 *= scale;
            Outcome outcome = SparkTrainer.train(source, options, 0, true);
            double next = bestScale(source, outcome.models().get(0), epsilon);
            if (next < least || Math.abs(next - scale) <= TOLERANCE * scale) {
                return outcome;
            }
            if (fits == MOST_FITS) {
                outcome.findings()
                        .warnings
                        .add("training has not converged: the Huber loss's scale was still changing");
                return outcome;
            }
            scale = next;
        }
    }

    /** Solves σ² = mean(min(r², ε²σ²)) for the residuals r. The right side is concave in σ², so Newton's method converges from above. */
    private static double bestScale(ClusterSource source, Predictor model, double epsilon) {
        double scale = Double.POSITIVE_INFINITY;
        for (int step = 0; step < MOST_SCALE_STEPS; step++) {
            double threshold = epsilon * scale;
            double[] sums = source.sumOverResiduals(model, 2, (residual, weight, into) -> {
                boolean inlier = Math.abs(residual) <= threshold;
                into[0] += inlier ? weight * residual * residual : 0;
                into[1] += weight * (inlier ? 1 : 1 - epsilon * epsilon);
            });
            double next = Math.sqrt(sums[0] / sums[1]);
            if (!(next < (1 - TOLERANCE) * scale)) {
                return next < scale ? next : scale;
            }
            scale = next;
        }
        return scale;
    }
}
