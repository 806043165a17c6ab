package dev.lockstep.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.lockstep.internal.base.Require;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.util.DefaultParamsReadable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What both models hold. It is saved as Spark's own are: the params as metadata, and beside them a row of Parquet for each output. */
@DefaultSerializer(JavaSerializer.class) // Kryo cannot write a record, and users broadcast stages.
record ModelData(List<Output> outputs, String backend) implements Serializable {
    /** What a model holds between the loading of its params and that of its rows. */
    static final ModelData EMPTY = new ModelData(List.of(new Output(Vectors.zeros(0), 0)), "");

    /** The weights of one score: the only one, or one class's. */
    record Output(Vector coefficients, double intercept) implements Serializable {

        double score(@Nullable Vector features) {
            if (features == null) {
                throw new IllegalArgumentException("the feature vector is null");
            }
            if (features.size() != coefficients.size()) {
                throw new IllegalArgumentException(
                        "the feature vector has size " + features.size() + "; the model's is " + coefficients.size());
            }
            double score =
                    (coefficients instanceof SparseVector ? byLookUp(features.toSparse()) : features.dot(coefficients))
                            + intercept;
            if (!Double.isFinite(score)) {
                throw new IllegalArgumentException(
                        "the feature vector has a NaN, an infinity or a huge value: its score is " + score);
            }
            return score;
        }

        /** Spark's own product walks all of a sparse model for each row, and passes over a NaN that meets no weight. */
        private double byLookUp(SparseVector features) {
            double sum = 0;
            for (int i = 0; i < features.indices().length; i++) {
                sum += features.values()[i] * coefficients.apply(features.indices()[i]);
            }
            return sum;
        }
    }

    Output only() {
        if (outputs.size() > 1) {
            throw new IllegalStateException(
                    "a model of " + outputs.size() + " classes has a coefficientMatrix and an interceptVector");
        }
        return outputs.get(0);
    }

    MLWriter writer(MLWriter params) {
        return new MLWriter() {
            @Override
            public void saveImpl(String path) {
                params.session(sparkSession()).saveImpl(path);
                StructType schema = new StructType()
                        .add("coefficients", SQLDataTypes.VectorType())
                        .add("intercept", "double")
                        .add("backend", "string")
                        .add("line", "int");
                List<Row> rows = IntStream.range(0, outputs.size())
                        .mapToObj(c -> RowFactory.create(outputs.get(c).coefficients, outputs.get(c).intercept, backend, c))
                        .toList();
                sparkSession().createDataFrame(rows, schema).coalesce(1).write().parquet(data(path));
            }
        };
    }

    /** Reads a stage's params alone. */
    static <T> MLReader<T> paramsReader() {
        return new DefaultParamsReadable<T>() {}.read();
    }

    static <M> MLReader<M> reader(Class<M> type, BiFunction<M, ModelData, M> fill) {
        return new MLReader<>() {
            @Override
            public M load(String path) {
                Object stage = paramsReader().session(sparkSession()).load(path);
                Require.that(
                        type.isInstance(stage),
                        "the stage in " + path,
                        "a " + stage.getClass().getSimpleName(),
                        "a " + type.getSimpleName());
                List<Row> rows = sparkSession().read().parquet(data(path)).collectAsList();
                // A model of release 0.1.0 has one row, without a number, which a sort never asks for.
                List<Output> outputs = rows.stream()
                        .sorted(Comparator.comparingInt(row -> row.<Integer>getAs("line")))
                        .map(row -> new Output(row.getAs("coefficients"), row.getAs("intercept")))
                        .toList();
                return fill.apply(
                        type.cast(stage), new ModelData(outputs, rows.get(0).getAs("backend")));
            }
        };
    }

    private static String data(String path) {
        return new Path(path, "data").toString();
    }
}
