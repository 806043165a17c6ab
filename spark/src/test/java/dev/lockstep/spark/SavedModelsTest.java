package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stages that each release saved must open whole, and predict what they did then. Beside each lies a record of that. */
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.1.0/classification",
                "0.1.0/regression",
                "0.2.0/classification",
                "0.2.0/classification-multiclass",
                "0.2.0/classification-l1",
                "0.2.0/regression",
                "0.2.0/regression-l1",
                "0.2.0/classifier",
                "0.2.0/regressor"
            })
    void aStageOpensAndPredictsAsInItsRelease(String name) throws Exception {
        Path saved = resource(name);
        Map<String, Object> recorded =
                new ObjectMapper().readValue(Files.readString(Path.of(saved + ".json")), new TypeReference<>() {});
        Map<String, Object> facts = facts(saved);
        assertThat(recorded).isNotEmpty();
        assertAll(name, recorded.keySet().stream().map(key -> () -> {
            if (recorded.get(key) instanceof List<?> numbers) {
                double[] expected = numbers.stream()
                        .mapToDouble(number -> ((Number) number).doubleValue())
                        .toArray();
                assertThat((double[]) facts.get(key)).as(key).containsExactly(expected, within(1e-12));
            } else {
                assertThat(facts.get(key)).as(key).isEqualTo(recorded.get(key));
            }
        }));
    }

    /** Until 0.3.0, plain {@code huber} had the fixed threshold 1. */
    @Test
    void anEarlierHuberKeepsItsThresholdAndANewOneItsScale(@TempDir Path folder) throws Exception {
        Path metadata = Files.createDirectories(folder.resolve("regressor/metadata"));
        try (Stream<Path> files = Files.list(resource("0.2.0/regressor/metadata"))) {
            String json = Files.readString(files.findFirst().orElseThrow());
            Files.writeString(metadata.resolve("part-00000"), json.replace("huber(0.7)", "huber"));
        }
        assertThat(facts(metadata.getParent())).containsEntry("param loss", "huber(1)");
        Path saved = folder.resolve("regressor-new");
        new LockstepRegressor().setLoss("huber").save(saved.toString());
        assertThat(facts(saved)).containsEntry("param loss", "huber");
    }

    @Test
    void anEarlierEstimatorWarnsThatItsNextFitMayDiffer(@TempDir Path folder) throws Exception {
        Path saved = folder.resolve("classifier");
        StringWriter log = new StringWriter();
        Appender appender =
                WriterAppender.newBuilder().setName("test").setTarget(log).build();
        appender.start();
        // Starting Spark resets the loggers, so it has to come first.
        assertThat(Local.CONTEXT.isLocal()).isTrue();
        Logger logger = (Logger) LogManager.getLogger("dev.lockstep.spark.Persistence");
        logger.addAppender(appender);
        logger.setLevel(Level.WARN);
        try {
            new LockstepClassifier().setRegParam(0.05).save(saved.toString());
            open(saved);
            open(resource("0.2.0/classification"));
            assertThat(log.toString()).isEmpty();
            open(resource("0.2.0/classifier"));
            assertThat(log.toString()).contains("0.2.0/classifier", "regParam");
        } finally {
            logger.removeAppender(appender);
        }
    }

    private static Path resource(String name) throws URISyntaxException {
        return Path.of(SavedModelsTest.class.getResource("/" + name).toURI());
    }

    /** The folder's name starts with the kind of stage. */
    private static Params open(Path saved) {
        return switch (saved.getFileName().toString().replaceAll("-.*", "")) {
            case "classification" ->
                LockstepClassificationModel.read().session(Local.SPARK).load(saved.toString());
            case "regression" ->
                LockstepRegressionModel.read().session(Local.SPARK).load(saved.toString());
            case "classifier" -> LockstepClassifier.read().session(Local.SPARK).load(saved.toString());
            default -> LockstepRegressor.read().session(Local.SPARK).load(saved.toString());
        };
    }

    /** A fact is a string, which must stay the same, or numbers, which may differ by rounding. */
    private static Map<String, Object> facts(Path saved) {
        Params stage = open(saved);
        Map<String, Object> facts = new LinkedHashMap<>(Map.of("uid", stage.uid()));
        for (Param<?> param : stage.params()) {
            if (stage.isDefined(param)) {
                Object value = stage.getOrDefault(param);
                facts.put("param " + param.name(), value instanceof double[] ? value : value.toString());
            }
        }
        if (stage instanceof LockstepClassificationModel model) {
            facts.put("backend", model.backend());
            facts.put("features, classes", model.numFeatures() + ", " + model.numClasses());
            facts.put("coefficientMatrix", model.coefficientMatrix().toArray());
            facts.put("interceptVector", model.interceptVector().toArray());
            if (model.numClasses() == 2) {
                noteWeights(facts, model.coefficients(), model.intercept());
            }
            noteOutputs(facts, model, model.numFeatures(), "rawPrediction", "probability", "guess");
        } else if (stage instanceof LockstepRegressionModel model) {
            facts.put("backend", model.backend());
            facts.put("features", String.valueOf(model.numFeatures()));
            noteWeights(facts, model.coefficients(), model.intercept());
            noteOutputs(facts, model, model.numFeatures(), "guess");
        }
        return facts;
    }

    private static void noteWeights(Map<String, Object> facts, Vector coefficients, double intercept) {
        facts.put("coefficients' type", coefficients.getClass().getSimpleName());
        facts.put("coefficients", coefficients.toArray());
        facts.put("intercept", new double[] {intercept});
    }

    /** Columns of the first four rows; of a vector, the entries after the first, which the others imply for two classes. */
    private static void noteOutputs(Map<String, Object> facts, Model<?> model, int features, String... columns) {
        List<Row> rows = model.transform(rows(4, features)).collectAsList();
        for (String column : columns) {
            facts.put(
                    column,
                    rows.stream()
                            .map(row -> row.get(row.fieldIndex(column)))
                            .flatMapToDouble(value -> value instanceof Vector vector
                                    ? DoubleStream.of(vector.toArray()).skip(1)
                                    : DoubleStream.of((Double) value))
                            .toArray());
        }
    }

    /** By a formula, so that no generator's algorithm matters. Features past the third are zero, and make the vectors sparse. */
    private static Dataset<Row> rows(int size, int features) {
        List<Row> rows = IntStream.range(0, size)
                .mapToObj(i -> {
                    double[] x = {StrictMath.sin(2.1 * i), 1 + StrictMath.cos(0.7 * i), StrictMath.sin(i + 0.3)};
                    double value = 2 * x[0] - x[1] + 0.8 + StrictMath.sin((double) i * i) / 2;
                    Vector vector = Vectors.dense(Arrays.copyOf(x, features)).compressed();
                    return RowFactory.create(
                            vector,
                            value,
                            value > 0 ? 1.0 : 0.0,
                            value > 1 ? 1.0 : value > -1 ? 2.0 : 0.0,
                            1.0 + i % 3);
                })
                .toList();
        return Local.SPARK.createDataFrame(
                rows,
                new StructType()
                        .add("x", SQLDataTypes.VectorType())
                        .add("value", "double")
                        .add("class", "double")
                        .add("band", "double")
                        .add("w", "double"));
    }

    /**
     * Saves the stages and their records in a new folder. Run it with the pom's {@code spark.jvm} flags, the vector module, and a
     * release's {@code lockstep-spark.jar} ahead of the test classes and their dependencies.
     */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        LockstepClassifier classifier = new LockstepClassifier("classifier");
        LockstepRegressor regressor = new LockstepRegressor("regressor");
        PARAMS.forEach(classifier::set);
        PARAMS.forEach(regressor::set);
        save(folder, "classification-multiclass", classifier.setLabelCol("band").fit(rows(300, 3)));
        classifier.setLabelCol("class").setThresholds(new double[] {0.4, 0.6});
        save(folder, "classification", classifier.fit(rows(300, 3)));
        save(
                folder,
                "regression",
                regressor.setLabelCol("value").setLoss("huber(0.7)").fit(rows(300, 3)));
        classifier.setRichardson(1).setElasticNetParam(0.8).setRegParam(0.05).setFitIntercept(false);
        regressor.setRichardson(1).setElasticNetParam(1).setRegParam(0.05);
        save(folder, "classification-l1", classifier.fit(rows(300, 12)));
        save(folder, "regression-l1", regressor.fit(rows(300, 12)));
        save(folder, "classifier", classifier);
        save(folder, "regressor", regressor);
        Local.SPARK.stop();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().matches(".*(\\.crc|_SUCCESS)"))
                    .toList()) {
                Files.delete(file);
            }
        }
    }

    private static void save(Path folder, String name, MLWritable stage) throws IOException {
        stage.save(folder.resolve(name).toString());
        String json =
                new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(facts(folder.resolve(name)));
        Files.writeString(folder.resolve(name + ".json"), json + "\n");
    }
}
