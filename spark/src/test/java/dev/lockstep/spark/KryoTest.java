package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import scala.reflect.ClassTag;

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

    private static Dataset<Row> data() {
        List<Row> rows = IntStream.range(0, 3000)
                .mapToObj(i -> RowFactory.create(i % 3 * 1.0, 1.0 + i % 2, Vectors.dense(i % 3, i % 7)))
                .toList();
        return Local.frame(Local.CONTEXT.parallelize(List.of(0, 1, 2, 3), 4).flatMap(part -> rows.iterator()));
    }

    @Test
    void everyKindOfFitRunsUnderKryo() {
        Dataset<Row> data = data();
        assertThat(SparkEnv.get().serializer()).isInstanceOf(KryoSerializer.class);
        assertThat(new LockstepRegressor().setWeightCol("w").fit(data).predict(Vectors.dense(2, 3)))
                .isCloseTo(2, within(0.01));
        assertThat(new LockstepClassifier().setMaxIter(2).fit(data).predict(Vectors.dense(2, 3)))
                .isEqualTo(2);
        LockstepClassifier sparse =
                new LockstepClassifier().setRegParam(0.01).setElasticNetParam(1).setMaxIter(2);
        assertThat(sparse.setNumShards(TreeReduce.FAN_IN + 1)
                        .fit(data.filter("label < 2"))
                        .predict(Vectors.dense(1, 3)))
                .isEqualTo(1);
    }

    /** Makes the trip that a broadcast takes to another executor. */
    @SuppressWarnings("unchecked") // The copy has the stage's class.
    private static <T extends PipelineStage> T shipped(T stage) {
        SerializerInstance kryo = new KryoSerializer(new SparkConf(false)).newInstance();
        ClassTag<Object> any = ClassTag.Any();
        T copy = (T) kryo.deserialize(kryo.serialize(stage, any), any);
        assertThat(copy.uid()).isEqualTo(stage.uid());
        assertThat(copy.explainParams()).isEqualTo(stage.explainParams());
        return copy;
    }

    @Test
    void estimatorsAndModelsCanBeBroadcast() {
        Dataset<Row> data = data().filter("label < 2");
        Vector x = Vectors.dense(1, 3);
        LockstepRegressionModel line =
                shipped(new LockstepRegressor().setMaxIter(1)).fit(data);
        assertThat(shipped(line).predict(x)).isEqualTo(line.predict(x)).isCloseTo(1, within(0.1));
        LockstepClassificationModel classes =
                shipped(new LockstepClassifier().setMaxIter(1)).fit(data);
        assertThat(shipped(classes).predictProbability(x)).isEqualTo(classes.predictProbability(x));
    }
}
