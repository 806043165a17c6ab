package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.DivergenceException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.classification.OneVsRest;
import org.apache.spark.ml.evaluation.RegressionEvaluator;
import org.apache.spark.ml.feature.VectorSlicer;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.CrossValidatorModel;
import org.apache.spark.ml.tuning.ParamGridBuilder;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

class EstimatorsTest {
    private static final double[] PLANTED = {1.5, -0.01, 0, 2};
    private static final List<Row> CLASSES = planted(true);
    private static final List<Row> VALUES = planted(false);
    private static final Set<String> FAILED = ConcurrentHashMap.newKeySet();

    @TempDir
    Path folder;

    // Each test class gets a new JVM, so these are nested to share this one's Spark session.

    @Nested
    class SparkOptimum extends SparkOptimumCases {}

    @Nested
    class ClassCount extends ClassCountCases {}

    /** A normal column, one far from 0, one that is never used and one of 0 and 1. Every other row is sparse. */
    private static List<Row> planted(boolean classes) {
        Random random = new Random(1);
        return IntStream.range(0, 6000)
                .mapToObj(i -> {
                    Vector x = Vectors.dense(
                            random.nextGaussian(), 500 + 100 * random.nextGaussian(), 0, random.nextInt(2));
                    double score = x.dot(Vectors.dense(PLANTED)) + 4;
                    double label = !classes
                            ? score + 0.1 * random.nextGaussian()
                            : random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : 0;
                    return RowFactory.create(label, 1.0, i % 2 == 0 ? x : x.toSparse());
                })
                .toList();
    }

    private static LockstepClassifier classifier() {
        return new LockstepClassifier().setMaxIter(15);
    }

    private static final class Exact {
        static final LogisticRegressionModel MODEL =
                new LogisticRegression().setTol(1e-9).fit(Local.frame(CLASSES, 2));
    }

    private static void assertNearOptimum(LockstepClassificationModel model) {
        for (int j = 0; j < PLANTED.length; j++) {
            assertThat(model.coefficients().apply(j))
                    .isCloseTo(Exact.MODEL.coefficients().apply(j), within(0.03 * Math.abs(PLANTED[j])));
        }
        assertThat(model.intercept()).isCloseTo(Exact.MODEL.intercept(), within(0.15));
    }

    @Test
    void emptyUnevenAndSortedPartitionsReachSparksOptimum() {
        List<Row> sorted = CLASSES.stream()
                .sorted(Comparator.comparingDouble(row -> row.getDouble(0)))
                .toList();
        LockstepClassificationModel model = classifier()
                .fit(Local.partitions(Stream.of(
                                sorted.subList(0, 0),
                                sorted.subList(0, 1),
                                sorted.subList(1, 2500),
                                sorted.subList(2500, 6000))
                        .map(List::copyOf)
                        .toList()));
        assertNearOptimum(model);
        assertThat(model.backend()).startsWith(System.getProperty("test.backend"));
        assertNearOptimum(classifier()
                .setRepartition(false)
                .fit(Local.partitions(Stream.of(CLASSES.subList(0, 0), CLASSES.subList(0, 1), CLASSES.subList(1, 6000))
                        .map(List::copyOf)
                        .toList())));
        assertThat(Local.CONTEXT.getPersistentRDDs().values()).noneMatch(rdd -> rdd.first() instanceof Parcel);
    }

    @Test
    void manyClassesReachSparksMultinomialAndSurviveSaving() throws IOException {
        Random random = new Random(3);
        Dataset<Row> data = Local.frame(
                IntStream.range(0, 6000)
                        .mapToObj(i -> {
                            double[] x = random.doubles(3, -2, 2).toArray();
                            double[] noisy = IntStream.range(0, 3)
                                    .mapToDouble(c -> x[c] - Math.log(-Math.log(random.nextDouble())))
                                    .toArray();
                            return RowFactory.create(
                                    (double) SoftmaxLoss.top(noisy, 0, 3),
                                    1.0,
                                    Vectors.dense(x[0], 50 + 10 * x[1], x[2]));
                        })
                        .toList(),
                3);
        LogisticRegressionModel exact = new LogisticRegression().setTol(1e-9).fit(data);
        String path = folder.resolve("many").toString();
        new LockstepClassifier().fit(data).write().save(path);
        LockstepClassificationModel model = LockstepClassificationModel.load(path);
        assertThat(model.numClasses()).isEqualTo(3);
        for (Row row : model.transform(data).takeAsList(50)) {
            Vector x = row.getAs("features"), p = row.getAs("probability");
            assertThat(p.toArray()).containsExactly(exact.predictProbability(x).toArray(), within(0.02));
            assertThat(row.<Double>getAs("prediction")).isEqualTo(p.argmax());
            assertThat(model.coefficientMatrix().multiply(x).apply(2)
                            + model.interceptVector().apply(2))
                    .isCloseTo(model.predictRaw(x).apply(2), within(1e-12));
        }
        assertThatThrownBy(model::coefficients).hasMessageContaining("coefficientMatrix");
    }

    @Test
    void theElasticNetHasSparksWeightsAndZeros() throws IOException {
        Random random = new Random(2);
        Dataset<Row> data = Local.frame(
                IntStream.range(0, 8000)
                        .mapToObj(i -> {
                            double[] x = random.doubles(20, -2, 2).toArray();
                            double label = random.nextDouble() * (1 + Math.exp(x[7] - 2 * x[3] - 1)) < 1 ? 1 : 0;
                            return RowFactory.create(label, 1.0, Vectors.dense(x));
                        })
                        .toList(),
                4);
        LogisticRegressionModel exact = new LogisticRegression()
                .setRegParam(0.03)
                .setElasticNetParam(0.8)
                .setTol(1e-9)
                .fit(data);
        LockstepClassifier ours = new LockstepClassifier().setRegParam(0.03).setElasticNetParam(0.8);
        LockstepClassificationModel model = ours.fit(data);
        assertThat(model.coefficients().toArray())
                .containsExactly(exact.coefficients().toArray(), within(0.01));
        assertThat(model.coefficients().numActives())
                .isEqualTo(exact.coefficients().numNonzeros())
                .isEqualTo(2);
        Vector x = data.head().getAs("features");
        assertThat(model.predictRaw(x).apply(1)).isCloseTo(exact.predictRaw(x).apply(1), within(0.03));
        model.save(folder.resolve("net").toString());
        assertThat(LockstepClassificationModel.load(folder.resolve("net").toString())
                        .coefficients())
                .isEqualTo(model.coefficients());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ours.setRichardson(3).fit(data))
                .withMessageContainingAll("richardson", "l1");
    }

    @Test
    void moreShardsThanTheTreesFanInMergeInOneOrder() throws Exception {
        List<String> names = IntStream.range(0, 2 * TreeReduce.FAN_IN + 3)
                .mapToObj(i -> i + " ")
                .toList();
        assertThat(TreeReduce.reduce(Local.CONTEXT.parallelize(names, names.size() + 2), String::concat))
                .contains(String.join("", names));
        assertNearOptimum(
                new LockstepClassifier().setNumShards(TreeReduce.FAN_IN + 4).fit(Local.frame(CLASSES, 2)));
    }

    @Test
    void aTaskThatFailsOnceChangesNothing() {
        JavaRDD<Row> flaky = Local.CONTEXT.parallelize(CLASSES, 4).map(row -> {
            TaskContext task = TaskContext.get();
            if (task.attemptNumber() == 0 && row.<Vector>getAs(2).apply(0) > 2.5) {
                FAILED.add("partition " + task.partitionId());
                throw new IOException("a planted failure");
            }
            return row;
        });
        LockstepClassificationModel clean = classifier().fit(Local.frame(CLASSES, 4));
        assertThat(classifier().fit(Local.frame(flaky)).coefficients()).isEqualTo(clean.coefficients());
        assertThat(FAILED).hasSize(4);
        assertThat(classifier().setSeed(1).fit(Local.frame(CLASSES, 4)).coefficients())
                .isNotEqualTo(clean.coefficients());
    }

    /** Each shard takes one step of ¼ from 0, and the start is left out of the average. */
    @Test
    void evenAShardOfOneRowAveragesOnlyItsSecondHalf() {
        Dataset<Row> data = Local.frame(
                List.of(RowFactory.create(6.0, 1.0, Vectors.zeros(1)), RowFactory.create(10.0, 1.0, Vectors.zeros(1))),
                2);
        assertThat(new LockstepRegressor()
                        .setRepartition(false)
                        .setStepSize(0.25)
                        .setMaxIter(1)
                        .fit(data)
                        .intercept())
                .isEqualTo(2);
    }

    @Test
    void weightsCount() {
        List<Row> rows = IntStream.range(0, 900)
                .mapToObj(i -> RowFactory.create(i % 3 * 10.0, i % 3 == 2 ? 0.0 : 1 + 3.0 * (i % 3), Vectors.zeros(1)))
                .toList();
        assertThat(new LockstepRegressor()
                        .setWeightCol("w")
                        .fit(Local.frame(rows, 2))
                        .intercept())
                .isCloseTo(8, within(0.1));
    }

    @Test
    void weightsAreNormalisedAsSparksAre() {
        List<Row> normalColumn = CLASSES.stream()
                .map(row -> RowFactory.create(
                        row.get(0), 1.0, Vectors.dense(row.<Vector>getAs(2).apply(0))))
                .toList();
        Dataset<Row> data = Local.frame(normalColumn, 2)
                .selectExpr("label", "features", "1 + 2 * label as w", "10 + 20 * label as tenfold");
        LogisticRegressionModel exact = new LogisticRegression()
                .setStandardization(false)
                .setWeightCol("tenfold")
                .setRegParam(0.1)
                .setTol(1e-9)
                .fit(data);
        LockstepClassifier ours = classifier().setStandardization(false).setRegParam(0.1);
        double[] once = ours.setWeightCol("w").fit(data).coefficients().toArray();
        assertThat(once).containsExactly(exact.coefficients().toArray(), within(0.01));
        assertThat(ours.setWeightCol("tenfold").fit(data).coefficients().toArray())
                .containsExactly(once, within(1e-9));
    }

    @Test
    void oneVsRestPassesTheWeightsOn() {
        // With no features, a class wins by weight alone, and the heaviest has the fewest rows.
        Dataset<Row> data = Local.frame(
                IntStream.range(0, 900)
                        .mapToObj(i ->
                                RowFactory.create(i % 9 == 0 ? 2.0 : i % 2, i % 9 == 0 ? 50.0 : 1.0, Vectors.zeros(1)))
                        .toList(),
                2);
        OneVsRest each = new OneVsRest().setClassifier(classifier()).setWeightCol("w");
        assertThat(each.fit(data).transform(data).head().<Double>getAs("prediction"))
                .isEqualTo(2);
    }

    @Test
    void aWeightColumnMayBeOfAnyTypeThatCasts() {
        Dataset<Row> data = Local.frame(VALUES, 2).selectExpr("label", "features", "label > 0 as w");
        assertThat(new LockstepRegressor().setWeightCol("w").fit(data).coefficients())
                .isEqualTo(new LockstepRegressor().fit(data.filter("w")).coefficients());
    }

    @Test
    void theDefaultShardsFollowTheCoresUntilTheRowsNeedMore() {
        FitParams params = FitParams.of(classifier());
        JavaRDD<Block> shards = Sharding.of(Local.frame(CLASSES, 7), "label", "", "features", params);
        assertThat(shards.map(Block::size).collect()).hasSize(2).allMatch(rows -> rows > CLASSES.size() / 3);
        assertThat(Sharding.shards(1 << 30, 100, 4)).isEqualTo(12);
        assertThat(Sharding.shards(1L << 40, 100, 4)).isEqualTo(100);
    }

    @Test
    void aCrossValidatorTunesAPipelineThatSavesAndLoads() throws IOException {
        LockstepRegressor regressor =
                new LockstepRegressor().setFeaturesCol("used").setMaxIter(5).setLoss("huber(2)");
        Pipeline pipeline = new Pipeline().setStages(new PipelineStage[] {
            new VectorSlicer().setInputCol("features").setOutputCol("used").setIndices(new int[] {0, 1, 3}), regressor
        });
        Dataset<Row> data = Local.frame(VALUES, 2);
        CrossValidatorModel tuned = new CrossValidator()
                .setEstimator(pipeline)
                .setEvaluator(new RegressionEvaluator())
                .setNumFolds(2)
                .setEstimatorParamMaps(new ParamGridBuilder()
                        .addGrid(regressor.regParam(), new double[] {1, 0})
                        .build())
                .fit(data);
        assertThat(tuned.avgMetrics()[0]).isGreaterThan(0.5);
        assertThat(tuned.avgMetrics()[1]).isCloseTo(0.1, within(0.005));

        String path = folder.resolve("tuned").toString();
        tuned.save(path);
        CrossValidatorModel loaded = CrossValidatorModel.load(path);
        assertThat(loaded.transform(data).select("prediction").collectAsList())
                .isEqualTo(tuned.transform(data).select("prediction").collectAsList());
        LockstepRegressor again = (LockstepRegressor) ((Pipeline) loaded.getEstimator()).getStages()[1];
        assertThat(again.getOrDefault(again.loss())).isEqualTo("huber(2)");
    }

    @Test
    void aClassifierSavesAndGivesProbabilities() throws IOException {
        Dataset<Row> data = Local.frame(CLASSES, 2);
        String path = folder.resolve("model").toString();
        classifier().setSeed(1L << 40).save(path);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LockstepClassificationModel.load(path))
                .withMessageContaining("a LockstepClassifier");
        LockstepClassificationModel model =
                LockstepClassifier.load(path).setProbabilityCol("p").fit(data);
        model.write().overwrite().save(path);
        LockstepClassificationModel loaded = LockstepClassificationModel.load(path);
        assertThat(List.of(
                        loaded.coefficients(),
                        loaded.intercept(),
                        loaded.backend(),
                        loaded.getOrDefault(loaded.seed())))
                .containsExactly(model.coefficients(), model.intercept(), model.backend(), 1L << 40);
        for (Row row : loaded.transform(data).takeAsList(50)) {
            double probability = row.<Vector>getAs("p").apply(1);
            assertThat(probability)
                    .isCloseTo(
                            Exact.MODEL
                                    .predictProbability(row.getAs("features"))
                                    .apply(1),
                            within(0.02));
            assertThat(row.<Double>getAs("prediction")).isEqualTo(probability > 0.5 ? 1 : 0);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> loaded.predict(Vectors.zeros(3)))
                .withMessageContaining("size 3; the model's is 4");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> loaded.predict(Vectors.dense(0, 0, Double.NaN, 0)))
                .withMessageContaining("NaN");
    }

    @Test
    void badRowsGetAClearError() {
        Vector sound = Vectors.zeros(4);
        Map.of(
                        RowFactory.create(null, 1.0, sound), "partition 1, row 5: the label is null",
                        RowFactory.create(1.0, null, sound), "the weight is null",
                        RowFactory.create(1.0, 1.0, null), "the feature vector is null",
                        RowFactory.create(2.5, 1.0, sound),
                                "the label is 2.5; it must be a whole number from 0 to 9999",
                        RowFactory.create(1.0, -1.0, sound), "the weight is -1.0",
                        RowFactory.create(1.0, 1.0, Vectors.sparse(4, new int[] {2}, new double[] {Double.NaN})),
                                "feature 2 is NaN",
                        RowFactory.create(1.0, 1.0, Vectors.zeros(5)), "differ in size: 4 and 5")
                .forEach((bad, message) -> assertRefused(
                        classifier(),
                        Local.frame(
                                Stream.concat(CLASSES.stream().limit(11), Stream.of(bad))
                                        .toList(),
                                2),
                        message));
        Dataset<Row> widths = Local.frame(List.of(CLASSES.get(0), RowFactory.create(1.0, 1.0, Vectors.zeros(5))), 2);
        assertRefused(classifier().setNumShards(1), widths, "differ in size");
        assertRefused(classifier().setRepartition(false), widths, "differ in size");
        assertRefused(classifier(), Local.frame(List.of(), 2), "no rows");
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> new LockstepRegressor().setStepSize(100).fit(Local.frame(VALUES, 2)));
    }

    @Test
    void aStoredVectorThatLacksAnIndexIsRefused() {
        String file = folder.resolve("rows").toString();
        Local.SPARK
                .sql(
                        "select 1d label, 1d w, named_struct('type', 0Y, 'size', 4, 'indices', array(1), 'values', array(1d, 2d)) features")
                .write()
                .parquet(file);
        Dataset<Row> data =
                Local.SPARK.read().schema(Local.frame(CLASSES, 1).schema()).parquet(file);
        assertRefused(classifier(), data, "has 2 values for 1 indices");
    }

    private static void assertRefused(LockstepClassifier classifier, Dataset<Row> data, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> classifier.setWeightCol("w").fit(data))
                .withMessageContaining(message);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
    void covertypeInItsOwnOrderComesCloseToItsOptimum() throws IOException {
        Rows rows = Local.covertype();
        Dataset<Row> data = Local.cached(rows, 8);
        LockstepClassificationModel model = new LockstepClassifier().fit(data);
        data.unpersist(true);
        assertThat(Local.loss(rows, model.coefficients(), model.intercept())).isBetween(0.5134857, 0.5140);
    }
}
