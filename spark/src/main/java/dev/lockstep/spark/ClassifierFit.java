package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.train.Options;
import dev.lockstep.sgd.Loss;
import java.util.OptionalInt;
import org.apache.spark.ml.util.MetadataUtils;
import org.apache.spark.sql.Dataset;
import scala.Option;

/** Fits the objective of Spark's {@code LogisticRegression}. */
final class ClassifierFit {
    private ClassifierFit() {}

    static ModelData of(LockstepClassifier estimator, Dataset<?> data) {
        try (ClusterSource source = ClusterSource.of(estimator, data)) {
            FitParams params = source.params;
            int largest = (int) Math.max(0, source.summary.mostLabel);
            int classes = classes(MetadataUtils.getNumClasses(data.schema().apply(estimator.getLabelCol())), largest);
            if (estimator.isDefined(estimator.thresholds())) {
                int length = estimator.getThresholds().length;
                Require.that(length == classes, "the length of thresholds", length, classes + ", one for each class");
            }
            if (source.summary.hasOneLabel() && params.intercept()) {
                double[] intercepts = new double[classes > 2 ? classes : 1];
                intercepts[classes > 2 ? largest : 0] =
                        classes > 2 || largest == 1 ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
                return SparkTrainer.constant(source, intercepts);
            }
            Require.that(
                    classes == 2 || params.l1() == 0,
                    "elasticNetParam",
                    estimator.getOrDefault(estimator.elasticNetParam()),
                    "0 for " + classes + " classes");
            Options options = params.options(Loss.logistic());
            if (classes > 2 && !estimator.isSet(estimator.richardson())) {
                // More chains are nearly free for two classes, but for many they multiply the work and the traffic.
                options.richardson = OptionalInt.of(1);
            }
            return SparkTrainer.finish(source, SparkTrainer.train(source, options, classes, true));
        }
    }

    /** The metadata comes first, because a split of the data may lack the last class. */
    private static int classes(Option<Object> declared, int largest) {
        int count = declared.isDefined() ? (int) declared.get() : largest + 1, most = SoftmaxRule.MOST_CLASSES;
        Require.that(count <= most, "the number of classes in the label's metadata", count, "at most " + most);
        Require.that(
                largest < count,
                "the largest label",
                largest,
                "one of the " + count + " classes in the label's metadata, which count from 0");
        return Math.max(2, count);
    }
}
