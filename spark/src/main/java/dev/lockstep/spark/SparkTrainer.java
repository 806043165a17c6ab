package dev.lockstep.spark;

import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.train.Preparation;
import dev.lockstep.internal.train.Training;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.PredictorParams;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** An estimator's fit: the library's training loop on a {@link ClusterSource}. */
final class SparkTrainer {
    private SparkTrainer() {}

    static <E extends PredictorParams & LockstepParams<?>> ModelData fit(E estimator, String loss, Dataset<?> data) {
        FitParams plan = FitParams.of(estimator, loss);
        Preparation preparation = new Preparation(plan.options(), null);
        preparation.options.l2Given = estimator.isSet(estimator.regParam());
        JavaRDD<Block> shards = Sharding.of(
                data,
                estimator.getLabelCol(),
                estimator.getOrDefault(estimator.weightCol()),
                estimator.getFeaturesCol(),
                plan);
        try (ClusterSource source = new ClusterSource(shards, plan, preparation)) {
            if (preparation.options.isSoftmax() && !estimator.isSet(estimator.richardson())) {
                // Two classes have lanes to spare for more chains. Many do not, and ship all their weights at each
                // merge.
                preparation.options.richardson = OptionalInt.of(1);
            }
            List<Predictor> models = Training.run(preparation, source).models();
            preparation.findings.warnings.forEach(LoggerFactory.getLogger(SparkTrainer.class)::warn);
            return modelData(models, plan, source.backends());
        }
    }

    /** Spark checks that a weight column is numeric, where we take any that casts to double, such as a boolean one. */
    static StructType transformSchema(HasWeightCol estimator, StructType schema, UnaryOperator<StructType> sparks) {
        StructField[] given = schema.fields();
        StructField[] fields = sparks.apply(new StructType(Arrays.stream(given)
                        .map(field -> field.name().equalsIgnoreCase(estimator.getWeightCol())
                                        && !(field.dataType() instanceof NumericType)
                                ? DataTypes.createStructField(field.name(), DataTypes.DoubleType, true)
                                : field)
                        .toArray(StructField[]::new)))
                .fields();
        System.arraycopy(given, 0, fields, 0, given.length);
        return new StructType(fields);
    }

    private static ModelData modelData(List<Predictor> models, FitParams plan, String backend) {
        if (backend.contains("scalar")) {
            LoggerFactory.getLogger(SparkTrainer.class)
                    .warn(
                            "Lockstep's executors ran: {}. Add --add-modules=jdk.incubator.vector to spark.executor.extraJavaOptions.",
                            backend);
        }
        List<ModelData.Output> outputs = new ArrayList<>();
        for (Predictor model : models) {
            Vector all = Vectors.dense(model.toArray());
            outputs.add(new ModelData.Output(plan.l1() > 0 || models.size() > 1 ? all.compressed() : all, model.intercept));
        }
        return new ModelData(outputs, backend);
    }
}
