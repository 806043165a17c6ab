package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Params;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Models that 0.1.0 saved must open whole, and predict what they did then. */
class SavedModelsTest {
    /** None is a default, so one that is not read shows. */
    private static final Map<String, Object> PARAMS = Map.ofEntries(
            Map.entry("featuresCol", "x"),
            Map.entry("predictionCol", "guess"),
            Map.entry("weightCol", "w"),
            Map.entry("regParam", 0.01),
            Map.entry("stepSize", 0.03),
            Map.entry("richardson", 2),
            Map.entry("maxIter", 4),
            Map.entry("standardization", false),
            Map.entry("repartition", false),
            Map.entry("numShards", 3),
            Map.entry("seed", 41L));

    @Test
    void aClassificationModelOpensAndPredicts() throws URISyntaxException {
        LockstepClassificationModel model =
                LockstepClassificationModel.read().session(Local.SPARK).load(saved("classification"));
        assertParams(model, "classifier", "class");
        assertThat(model.getThresholds()).containsExactly(0.4, 0.6);
        assertThat(List.of(model.numFeatures(), model.numClasses())).containsExactly(3, 2);
        assertThat(model.backend()).isEqualTo("vector, 256 bits, FMA");
        assertClose(model.coefficients().toArray(), 2.007554020766399, -0.4039944589139757, -0.08507004188426442);
        assertClose(new double[] {model.intercept()}, -0.12581819654250714);
        assertClose(
                outputs(model, "rawPrediction"),
                -0.9589470307287852,
                0.8121648385247354,
                -2.4116510593302865,
                -0.2786833802638825);
        assertClose(
                outputs(model, "probability"),
                0.2770890663890127,
                0.6925706263146272,
                0.08228854882259645,
                0.4307765924424064);
        assertClose(outputs(model, "guess"), 0.0, 1.0, 0.0, 0.0);
    }

    @Test
    void aRegressionModelOpensAndPredicts() throws URISyntaxException {
        LockstepRegressionModel model =
                LockstepRegressionModel.read().session(Local.SPARK).load(saved("regression"));
        assertParams(model, "regressor", "value");
        assertThat(model.numFeatures()).isEqualTo(3);
        assertThat(model.backend()).isEqualTo("vector, 256 bits, FMA");
        assertClose(model.coefficients().toArray(), 1.9521030191182152, -1.04231738900038, -0.026218957578473805);
        assertClose(new double[] {model.intercept()}, 0.8379687045898515);
        assertClose(
                outputs(model, "guess"),
                -1.2544143051729444,
                0.6582531235203077,
                -2.1024657030571263,
                0.3588195827445901);
    }

    private static String saved(String name) throws URISyntaxException {
        return Path.of(SavedModelsTest.class.getResource("/0.1.0/" + name).toURI())
                .toString();
    }

    private static void assertParams(Params model, String uid, String labelCol) {
        assertThat(model.uid()).isEqualTo(uid);
        assertThat(param(model, "labelCol")).isEqualTo(labelCol);
        assertThat(param(model, "fitIntercept")).isEqualTo(true);
        PARAMS.forEach((name, value) -> assertThat(param(model, name)).as(name).isEqualTo(value));
    }

    private static Object param(Params model, String name) {
        return model.getOrDefault(model.getParam(name));
    }

    private static void assertClose(double[] actual, double... recorded) {
        assertThat(actual).containsExactly(recorded, within(1e-12));
    }

    /** A column of the first four rows; of a vector, the positive class's entry. */
    private static double[] outputs(Model<?> model, String column) {
        return model.transform(rows(4)).select(column).collectAsList().stream()
                .mapToDouble(row -> row.get(0) instanceof Vector vector ? vector.apply(1) : row.getDouble(0))
                .toArray();
    }

    /** By a formula, so that no generator's algorithm matters. */
    private static Dataset<Row> rows(int size) {
        List<Row> rows = IntStream.range(0, size)
                .mapToObj(i -> {
                    double[] x = {StrictMath.sin(2.1 * i), 1 + StrictMath.cos(0.7 * i), StrictMath.sin(i + 0.3)};
                    double value = 2 * x[0] - x[1] + 0.8 + StrictMath.sin((double) i * i) / 2;
                    return RowFactory.create(Vectors.dense(x), value, value > 0 ? 1.0 : 0.0, 1.0 + i % 3);
                })
                .toList();
        return Local.SPARK.createDataFrame(
                rows,
                new StructType()
                        .add("x", SQLDataTypes.VectorType())
                        .add("value", "double")
                        .add("class", "double")
                        .add("w", "double"));
    }

    /**
     * Saves the models in a folder, and prints the numbers above. Run it with the pom's {@code spark.jvm} flags, the vector
     * module, and a release's {@code lockstep-spark.jar} ahead of the test classes and their dependencies.
     */
    public static void main(String[] arguments) throws IOException {
        LockstepClassifier classifier = new LockstepClassifier("classifier");
        LockstepRegressor regressor = new LockstepRegressor("regressor");
        PARAMS.forEach(classifier::set);
        PARAMS.forEach(regressor::set);
        LockstepClassificationModel classes = classifier
                .setLabelCol("class")
                .setThresholds(new double[] {0.4, 0.6})
                .fit(rows(300));
        LockstepRegressionModel values =
                regressor.setLabelCol("value").setLoss("huber").fit(rows(300));
        classes.save(arguments[0] + "/classification");
        values.save(arguments[0] + "/regression");
        Stream.of(
                        classes.coefficients().toArray(),
                        new double[] {classes.intercept()},
                        outputs(classes, "rawPrediction"),
                        outputs(classes, "probability"),
                        outputs(classes, "guess"),
                        values.coefficients().toArray(),
                        new double[] {values.intercept()},
                        outputs(values, "guess"))
                .forEach(numbers -> System.out.println(Arrays.toString(numbers)));
        Local.SPARK.stop();
        try (Stream<Path> files = Files.walk(Path.of(arguments[0]))) {
            for (Path file : files.filter(path -> path.toString().matches(".*(\\.crc|_SUCCESS)"))
                    .toList()) {
                Files.delete(file);
            }
        }
    }
}
