package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Loss;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.sql.Dataset;

/** Fits the objectives of Spark's {@code LinearRegression}, or the Huber loss with a fixed threshold. */
final class RegressorFit {
    static final String LOSSES = "squaredError, huber or huber(DELTA)";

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
                    ? HuberScale.fit(source, (double) estimator.getOrDefault(estimator.epsilon()))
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
}
