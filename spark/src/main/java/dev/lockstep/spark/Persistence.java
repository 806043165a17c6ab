package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.json4s.JObject;
import org.json4s.JString;
import org.json4s.JValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** Saves and loads stages as Spark does its own: the params as metadata, and a row of Parquet for each output of a model. */
final class Persistence {
    /** Releases before 0.3.0 wrote no such key, and gave some params another meaning. */
    private static final String FORMAT = "lockstepFormat";

    private Persistence() {}

    /** An estimator has no data. */
    static MLWriter writer(Params stage, @Nullable ModelData data) {
        return new MLWriter() {
            @Override
            public void saveImpl(String path) {
                List<Tuple2<String, JValue>> format = List.of(new Tuple2<>(FORMAT, new JString("0.3.0")));
                JObject extra = new JObject(CollectionConverters.asScala(format).toList());
                DefaultParamsWriter.saveMetadata(stage, path, sparkSession(), Option.apply(extra));
                if (data != null) {
                    writeData(data, path, sparkSession());
                }
            }
        };
    }

    private static void writeData(ModelData data, String path, SparkSession spark) {
        StructType schema = new StructType()
                .add("coefficients", SQLDataTypes.VectorType())
                .add("intercept", "double")
                .add("backend", "string")
                .add("line", "int");
        List<ModelData.Output> outputs = data.outputs();
        List<Row> rows = IntStream.range(0, outputs.size())
                .mapToObj(c -> RowFactory.create(
                        outputs.get(c).coefficients(), outputs.get(c).intercept(), data.backend(), c))
                .toList();
        spark.createDataFrame(rows, schema).coalesce(1).write().parquet(dataPath(path));
    }

    static <E extends LockstepParams<E>> MLReader<E> estimatorReader(Class<E> type) {
        return new MLReader<>() {
            @Override
            public E load(String path) {
                E estimator = loadParams(type, path, sparkSession());
                JObject metadata = (JObject)
                        DefaultParamsReader.loadMetadata(path, sparkSession()).metadata();
                if (!metadata.values().contains(FORMAT)) {
                    migrate(estimator, path);
                }
                return estimator;
            }
        };
    }

    /** Plain {@code huber} used to have the threshold 1. The earlier penalty depends on the data, so no value can replace it. */
    private static void migrate(LockstepParams<?> estimator, String path) {
        if (estimator instanceof LockstepRegressor regressor
                && regressor.getOrDefault(regressor.loss()).equals("huber")) {
            regressor.setLoss("huber(1)");
        }
        LoggerFactory.getLogger(Persistence.class)
                .warn(
                        "{} was saved before Lockstep 0.3.0. Since then regParam, maxIter, constant columns and the number of classes follow Spark's rules, so a new fit may differ. See CHANGELOG.md.",
                        path);
    }

    static <M> MLReader<M> modelReader(Class<M> type, BiFunction<M, ModelData, M> fill) {
        return new MLReader<>() {
            @Override
            public M load(String path) {
                M empty = loadParams(type, path, sparkSession());
                List<Row> rows = sparkSession().read().parquet(dataPath(path)).collectAsList();
                // A model of release 0.1.0 has no column "line". It has only one row, so the sort never reads that.
                List<ModelData.Output> outputs = rows.stream()
                        .sorted(Comparator.comparingInt(row -> row.<Integer>getAs("line")))
                        .map(row -> new ModelData.Output(row.getAs("coefficients"), row.getAs("intercept")))
                        .toList();
                return fill.apply(empty, new ModelData(outputs, rows.get(0).getAs("backend")));
            }
        };
    }

    private static <T> T loadParams(Class<T> type, String path, SparkSession spark) {
        Object stage = new DefaultParamsReader<>().session(spark).load(path);
        String found = "a " + stage.getClass().getSimpleName();
        Require.that(type.isInstance(stage), "the stage in " + path, found, "a " + type.getSimpleName());
        return type.cast(stage);
    }

    private static String dataPath(String path) {
        return new Path(path, "data").toString();
    }
}
