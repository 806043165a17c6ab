package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Needs a JVM of its own. Kryo refuses each class that is not listed here, which shows that nothing of ours travels unwrapped. */
class KryoTest {
    @BeforeAll
    static void useKryo() {
        System.setProperty("spark.serializer", KryoSerializer.class.getName());
        System.setProperty("spark.kryo.registrationRequired", "true");
        System.setProperty("spark.kryo.classesToRegister", Parcel.class.getName() + ",[Ljava.lang.Object;");
        // Leaves no room for a cache, which then goes through the serializer to disk.
        System.setProperty("spark.storage.unrollMemoryThreshold", String.valueOf(1L << 40));
    }

    @Test
    void everyKindOfFitRunsUnderKryo() {
        List<Row> rows = IntStream.range(0, 3000)
                .mapToObj(i -> RowFactory.create(i % 3 * 1.0, 1.0 + i % 2, Vectors.dense(i % 3, i % 7)))
                .toList();
        Dataset<Row> data =
                Local.frame(Local.CONTEXT.parallelize(List.of(0, 1, 2, 3), 4).flatMap(part -> rows.iterator()));
        assertThat(SparkEnv.get().serializer()).isInstanceOf(KryoSerializer.class);
        assertThat(new LockstepRegressor().setWeightCol("w").fit(data).predict(Vectors.dense(2, 3)))
                .isCloseTo(2, within(0.01));
        assertThat(new LockstepClassifier().setMaxIter(2).fit(data).predict(Vectors.dense(2, 3)))
                .isEqualTo(2);
        LockstepClassifier sparse =
                new LockstepClassifier().setRegParam(0.01).setElasticNetParam(1).setMaxIter(2);
        assertThat(sparse.setNumShards(Tree.FAN_IN + 1)
                        .fit(data.filter("label < 2"))
                        .predict(Vectors.dense(1, 3)))
                .isEqualTo(1);
    }
}
