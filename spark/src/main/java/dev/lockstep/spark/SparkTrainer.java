package dev.lockstep.spark;

import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.internal.train.Preparation;
import dev.lockstep.internal.train.Training;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the library's training loop on a cluster, with the columns scaled as Spark's penalty requires. */
final class SparkTrainer {
    private static final Logger LOG = LoggerFactory.getLogger(SparkTrainer.class);

    private SparkTrainer() {}

    /** Returns the model of one run. The options' penalties apply to columns that are divided by their deviations, if the params ask for that. */
    static Outcome train(ClusterSource source, Options options, int classes, boolean sampleDeviations) {
        Preparation preparation = new Preparation(options, null);
        if (classes > 2) {
            preparation.takeClasses(classes);
        }
        preparation.scaleFor(source.statistics());
        // Without a penalty no scaling changes the optimum, and SGD is faster under the library's own.
        if (source.params.penalisesStandardised()) {
            preparation.standardiseBy(
                    source.statistics(), column -> source.summary.moments.deviation(column, sampleDeviations));
        }
        source.setLoss(classes > 2 ? Loss.softmax() : options.loss);
        return Training.run(preparation, source);
    }

    /** Logs the warnings of a fit's last run, and returns its coefficients. */
    static ModelData finish(ClusterSource source, Outcome outcome) {
        outcome.findings().warnings.forEach(LOG::warn);
        String backend = source.backends();
        if (backend.contains("scalar")) {
            LOG.warn(
                    "Lockstep's executors ran: {}. Add --add-modules=jdk.incubator.vector to spark.executor.extraJavaOptions.",
                    backend);
        }
        List<Predictor> models = outcome.models();
        boolean maybeSparse = source.params.l1() > 0 || models.size() > 1;
        return new ModelData(
                models.stream()
                        .map(model -> {
                            Vector all = Vectors.dense(model.toArray());
                            return new ModelData.Output(maybeSparse ? all.compressed() : all, model.intercept);
                        })
                        .toList(),
                backend);
    }

    /** Returns a model that has only intercepts, for labels that are all the same. */
    static ModelData constant(ClusterSource source, double... intercepts) {
        LOG.warn("Every label is the same, so the model has no coefficients other than 0.");
        Vector zeros = Vectors.sparse(source.summary.features, new int[0], new double[0]);
        return new ModelData(
                Arrays.stream(intercepts)
                        .mapToObj(intercept -> new ModelData.Output(zeros, intercept))
                        .toList(),
                "none");
    }
}
