package dev.lockstep.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.classification.OneVsRest;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The label's metadata gives the number of classes, even where the training rows lack some of them. */
abstract class ClassCountCases {
    private static final Dataset<Row> ALL = indexed(Tables.classes(3));
    private static final Dataset<Row> SPLIT = ALL.filter("label < 2");
    private static final Vector X = ALL.head().getAs("features");

    private static Dataset<Row> indexed(Dataset<Row> table) {
        Dataset<Row> named = table.selectExpr("concat('class ', label) as name", "features");
        return new StringIndexer()
                .setInputCol("name")
                .setOutputCol("label")
                .fit(named)
                .transform(named);
    }

    private static Dataset<Row> declaring(int classes, Dataset<Row> data) {
        return data.select(
                col("features"),
                col("label")
                        .cast("int")
                        .as(
                                "label",
                                NominalAttribute.defaultAttr()
                                        .withNumValues(classes)
                                        .toMetadata()));
    }

    @ParameterizedTest
    @CsvSource({"2, 0", "0, 0.05"})
    void aSplitThatLacksAClassGivesSparksProbabilities(int absent, double penalty) {
        Dataset<Row> data = ALL.filter("label != " + absent);
        LockstepClassificationModel model =
                new LockstepClassifier().setRegParam(penalty).fit(data);
        LogisticRegressionModel sparks =
                new LogisticRegression().setRegParam(penalty).setTol(1e-9).fit(data);
        assertThat(model.numClasses()).isEqualTo(3);
        for (Row row : ALL.takeAsList(20)) {
            Vector x = row.getAs("features");
            assertThat(model.predictProbability(x).toArray())
                    .containsExactly(sparks.predictProbability(x).toArray(), within(1e-4));
        }
    }

    @Test
    void theLogLossCoversTheAbsentClass() {
        MulticlassClassificationEvaluator logLoss = new MulticlassClassificationEvaluator().setMetricName("logLoss");
        LockstepClassificationModel model = new LockstepClassifier().fit(SPLIT);
        assertThat(logLoss.evaluate(model.transform(ALL)))
                .isFinite()
                .isGreaterThan(logLoss.evaluate(model.transform(SPLIT)));
    }

    @Test
    void thresholdsHaveAnEntryForEachDeclaredClass() {
        LockstepClassifier classifier = new LockstepClassifier().setThresholds(new double[] {1, 1e-6, 1});
        assertThat(classifier.fit(SPLIT).transform(ALL).collectAsList())
                .allMatch(row -> row.<Double>getAs("prediction") == 1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> classifier.setThresholds(new double[] {1, 1}).fit(SPLIT))
                .withMessageContainingAll("thresholds is 2", "3");
    }

    @Test
    void oneVsRestNeverPredictsTheAbsentClass() {
        Dataset<Row> predicted = new OneVsRest()
                .setClassifier(new LockstepClassifier())
                .fit(SPLIT)
                .transform(ALL);
        assertThat(predicted.collectAsList())
                .extracting(row -> row.<Double>getAs("prediction"))
                .containsOnly(0.0, 1.0);
    }

    @ParameterizedTest
    @CsvSource({"2, 0", "2, 1", "3, 1"})
    void aSingleLabelIsPredictedWithCertainty(int classes, int label, @TempDir Path folder) throws IOException {
        String path = folder.resolve("model").toString();
        new LockstepClassifier()
                .fit(declaring(classes, ALL.filter("label = " + label)))
                .save(path);
        LockstepClassificationModel model = LockstepClassificationModel.load(path);
        double[] expected = new double[classes];
        expected[label] = 1;
        assertThat(model.predictProbability(X).toArray()).containsExactly(expected);
        assertThat(model.predict(X)).isEqualTo(label);
        assertThat(model.coefficientMatrix().numNonzeros()).isZero();
    }

    @Test
    void aCountThatCannotBeTrainedIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new LockstepClassifier().fit(declaring(2, ALL)))
                .withMessageContainingAll("the largest label is 2", "the 2 classes", "metadata");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new LockstepClassifier().fit(declaring(10_001, ALL)))
                .withMessageContainingAll("10001", "at most 10000");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new LockstepClassifier()
                        .setRegParam(0.1)
                        .setElasticNetParam(1)
                        .fit(SPLIT))
                .withMessageContainingAll("elasticNetParam", "3 classes");
    }
}
