package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** An embedded Spark of two cores, which tries each task twice, and data for it. */
final class Local {
    static final SparkSession SPARK = SparkSession.builder()
            .master("local[2,2]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.log.level", "OFF")
            .config("spark.sql.shuffle.partitions", 4)
            .config("spark.sql.warehouse.dir", "target/warehouse")
            .getOrCreate();
    static final JavaSparkContext CONTEXT = JavaSparkContext.fromSparkContext(SPARK.sparkContext());

    private Local() {}

    static Dataset<Row> frame(JavaRDD<Row> rows) {
        return SPARK.createDataFrame(
                rows,
                new StructType().add("label", "double").add("w", "double").add("features", SQLDataTypes.VectorType()));
    }

    static Dataset<Row> frame(List<Row> rows, int partitions) {
        return frame(CONTEXT.parallelize(rows, partitions));
    }

    static Dataset<Row> partitions(List<List<Row>> partitions) {
        return frame(CONTEXT.parallelize(partitions, partitions.size()).flatMap(List::iterator));
    }

    /** Covertype in its file's order, with labels 0 and 1. */
    static Rows covertype() throws IOException {
        Path file = Path.of(System.getenv("LOCKSTEP_DATA"), "covtype.libsvm.binary.xz");
        try (LibSvm reader = LibSvm.open(
                new org.tukaani.xz.XZInputStream(new BufferedInputStream(Files.newInputStream(file))),
                file.toString(),
                54)) {
            Rows rows = reader.readAll();
            return rows.withLabels(Arrays.stream(Internals.of(rows).labels)
                    .map(label -> label - 1)
                    .toArray());
        }
    }

    /** Sparse rows in their order, cached. */
    static Dataset<Row> cached(Rows rows, int partitions) {
        var shared = CONTEXT.broadcast(Internals.of(rows));
        Dataset<Row> data = frame(CONTEXT.parallelize(
                                IntStream.range(0, partitions).boxed().toList(), partitions)
                        .flatMap(partition -> {
                            Block all = shared.value();
                            return IntStream.range(
                                            all.size() * partition / partitions,
                                            all.size() * (partition + 1) / partitions)
                                    .mapToObj(i -> RowFactory.create(
                                            all.labels[i],
                                            1.0,
                                            Vectors.sparse(
                                                    all.features,
                                                    Arrays.copyOfRange(all.indices, all.from(i), all.to(i)),
                                                    Arrays.copyOfRange(all.doubles, all.from(i), all.to(i)))))
                                    .iterator();
                        }))
                .cache();
        assertThat(data.count()).isEqualTo(rows.size());
        return data;
    }

    /** The mean logistic loss on rows with labels 0 and 1. */
    static double loss(Rows rows, Vector coefficients, double intercept) {
        Rows signed = rows.withLabels(Arrays.stream(Internals.of(rows).labels)
                .map(label -> 2 * label - 1)
                .toArray());
        return Metrics.of(LinearModel.of(coefficients.toArray(), intercept), Loss.logistic(), signed)
                .loss();
    }
}
