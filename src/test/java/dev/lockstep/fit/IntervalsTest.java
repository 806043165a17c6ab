package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Literal;
import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.QRDecomposition;
import org.hipparchus.linear.RealMatrix;
import org.hipparchus.linear.RealVector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against Newton's method and the sandwich, both in plain dense algebra. */
@Tag("once")
class IntervalsTest {
    private static final Loss HUBER = Loss.huber(0.5);
    private static final double[] TRUTH = {1, -0.05, 0.7, 500, 14.5};

    /** With a last column of ones. */
    private static double[][] extended(double[][] x) {
        return Arrays.stream(x).map(row -> Table.flat(row, 1)).toArray(double[][]::new);
    }

    private static double[] exactErrors(double[][] x, Table table, Loss loss, RealVector at) {
        RealMatrix rows = MatrixUtils.createRealMatrix(x), bent = rows.copy(), pulled = rows.copy();
        for (int i = 0; i < x.length; i++) {
            double slope = loss.derivative(table.labels[i], at.dotProduct(rows.getRowVector(i))),
                    size = Math.abs(slope);
            double bend = loss.isClassification() ? size * (1 - size) : loss.equals(HUBER) && size >= 0.5 ? 0 : 1;
            bent.setRowVector(i, rows.getRowVector(i).mapMultiply(table.weights[i] * bend));
            pulled.setRowVector(i, rows.getRowVector(i).mapMultiply(table.weights[i] * slope));
        }
        RealMatrix moves =
                new QRDecomposition(rows.transposeMultiply(bent)).getSolver().solve(pulled.transpose());
        return IntStream.range(0, x[0].length)
                .mapToDouble(j -> moves.getRowVector(j).getNorm())
                .toArray();
    }

    /** The fit's features from the first on, and then its intercept, must match the exact solver's. */
    private static void assertExact(Fit fit, Table table, int first, double share) {
        double[][] x = extended(table.x);
        RealVector weights = Newton.solve(x, table.labels, fit.loss());
        double[] errors = exactErrors(x, table, fit.loss(), weights);
        for (int j = 0; j <= table.features; j++) {
            Interval found = (j < table.features ? fit.interval(first + j) : fit.interceptInterval()).orElseThrow();
            assertThat(found.estimate()).isCloseTo(weights.getEntry(j), within(share * errors[j]));
            assertThat(found.standardError()).isCloseTo(errors[j], within(share * errors[j]));
        }
        assertThat(fit.converged()).isTrue();
        assertThat(fit.warnings()).isEmpty();
    }

    /** Columns of several sizes, one far from 0 and one of rare ones, with a noise that depends on the first. */
    private static Table drawn(Loss loss, int size, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[size][];
        double[] labels = new double[size];
        for (int i = 0; i < size; i++) {
            x[i] = new double[] {
                random.nextGaussian(),
                300 + 10 * random.nextGaussian(),
                random.nextInt(5) == 4 ? 1 : 0,
                1e-3 * random.nextDouble()
            };
            double score = Literal.score(TRUTH, x[i]);
            labels[i] = loss.isClassification()
                    ? random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1
                    : score + (0.2 + Math.abs(x[i][0])) * random.nextGaussian();
        }
        return new Table(x, labels, labels).unweighted();
    }

    private static Trainer trainer(Loss loss) {
        return Trainer.of(loss).intervals(true);
    }

    @ParameterizedTest
    @CsvSource({"abalone, squared", "heart_scale, logistic"})
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
    void realDataGetsNewtonsWeightsAndTheExactSandwich(String name, String loss) throws IOException {
        Rows rows;
        try (LibSvm reader =
                LibSvm.open(Files.newInputStream(Path.of(System.getenv("LOCKSTEP_DATA"), name)), name, 100)) {
            rows = reader.readAll();
        }
        double[][] x = new double[rows.size()][rows.features() - 1];
        for (int i = 0; i < x.length; i++) {
            for (int at = rows.offset(i); at < rows.offset(i + 1); at++) {
                x[i][rows.indices()[at] - 1] = rows.doubleValues()[at];
            }
        }
        double[] labels = IntStream.range(0, x.length).mapToDouble(rows::label).toArray();
        Table table = new Table(x, labels, labels).unweighted();
        Fit fit = trainer(Loss.named(loss)).train(rows);
        assertExact(fit, table, 1, 1e-3);
        assertThat(fit.interval(0)).isEmpty();
        assertExact(trainer(Loss.named(loss)).stream(sink -> sink.accept(rows)), table, 1, 1e-3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"squared", "logistic"})
    @Tag("slow")
    void intervalsCoverTheTruthNineteenTimesInTwenty(String name) {
        Loss loss = Loss.named(name);
        int covered = 0;
        for (int set = 0; set < 400; set++) {
            Fit fit = trainer(loss).train(drawn(loss, 600, set).rows(false, Precision.DOUBLE));
            for (int j = 0; j < TRUTH.length; j++) {
                Interval found = (j < 4 ? fit.interval(j) : fit.interceptInterval()).orElseThrow();
                covered += found.lower() <= TRUTH[j] && TRUTH[j] <= found.upper() ? 1 : 0;
            }
        }
        assertThat(covered / 400.0 / TRUTH.length).isBetween(0.93, 0.97);
    }

    @ParameterizedTest
    @ValueSource(strings = {"squared", "logistic"})
    void theyDoNotDependOnHowTrainingWent(String name) {
        Loss loss = Loss.named(name);
        Table table = drawn(loss, 500, 1);
        Rows rows = table.rows(true, Precision.DOUBLE);
        for (Trainer trainer : List.of(
                trainer(loss).step(1e-9).passes(1),
                trainer(loss)
                        .scale(false)
                        .step(loss.isClassification() ? 1 : 1e-6)
                        .passes(2),
                trainer(loss).precision(Precision.FLOAT).threads(3, Runnable::run),
                trainer(loss).adaptive(true).passes(2),
                Trainer.resuming(Trainer.of(loss).train(rows)).intervals(true))) {
            assertExact(trainer.train(rows), table, 0, 1e-3);
        }
    }

    /** The sandwich of all classes' weights has a null space, and its pseudo-inverse is that of weights which add up to 0. */
    @Test
    void softmaxGetsTheSandwichOfCentredWeights(@TempDir Path folder) throws IOException {
        Table table = new Seeded(1, 2, 3, 1).draw(400);
        Arrays.stream(table.x).forEach(x -> x[0] = 50 + 10 * x[0]);
        Trainer.classifier()
                .intervals(true)
                .train(table.rows(false, Precision.DOUBLE))
                .save(folder.resolve("model"));
        Fit fit = Fit.load(folder.resolve("model"));
        RealMatrix hessian = MatrixUtils.createRealMatrix(9, 9), scatter = hessian.copy();
        double[] gradient = new double[9];
        for (int i = 0; i < 400; i++) {
            double[] x = Table.flat(table.x[i], 1), p = fit.probabilities(table.x[i]), slopes = p.clone();
            slopes[(int) table.labels[i]]--;
            for (int a = 0; a < 9; a++) {
                gradient[a] += slopes[a / 3] * x[a % 3];
                for (int b = 0; b < 9; b++) {
                    hessian.addToEntry(a, b, p[a / 3] * ((a / 3 == b / 3 ? 1 : 0) - p[b / 3]) * x[a % 3] * x[b % 3]);
                    scatter.addToEntry(a, b, slopes[a / 3] * slopes[b / 3] * x[a % 3] * x[b % 3]);
                }
            }
        }
        // A penalty on the sum over the classes changes the inverse only where the scatter is 0.
        IntStream.range(0, 81).filter(k -> k / 9 % 3 == k % 3).forEach(k -> hessian.addToEntry(k / 9, k % 9, 1));
        RealMatrix inverse = MatrixUtils.inverse(hessian),
                covariance = inverse.multiply(scatter).multiply(inverse);
        assertThat(gradient).containsOnly(new double[1], within(1e-5));
        for (int a = 0; a < 9; a++) {
            Interval found = (a % 3 < 2 ? fit.interval(a / 3, a % 3) : fit.interceptInterval(a / 3)).orElseThrow();
            assertThat(found.standardError()).isCloseTo(Math.sqrt(covariance.getEntry(a, a)), withinPercentage(0.01));
        }
    }

    @Test
    void huberWithWeightsStopsWhereItsGradientIsZero() {
        Table plain = drawn(HUBER, 400, 2);
        Table table = new Table(
                plain.x,
                plain.labels,
                new SplittableRandom(1).doubles(400, 0.1, 9).toArray());
        double[][] x = extended(table.x);
        for (Trainer trainer : List.of(trainer(HUBER), trainer(HUBER).step(1e-9).passes(1))) {
            Fit fit = trainer.train(table.rows(false, Precision.DOUBLE));
            double[] errors = exactErrors(x, table, HUBER, MatrixUtils.createRealVector(Table.flat(fit.model())));
            for (int j = 0; j < 4; j++) {
                int column = j;
                assertThat(fit.interval(j).orElseThrow().standardError()).isCloseTo(errors[j], withinPercentage(0.1));
                assertThat(IntStream.range(0, 400)
                                .mapToDouble(i -> table.weights[i]
                                        * x[i][column]
                                        * HUBER.derivative(
                                                table.labels[i], fit.model().predict(table.x[i])))
                                .sum())
                        .isCloseTo(0, within(1e-6));
            }
        }
    }

    @Test
    void aLongStreamIsReadJustOnceMore() throws IOException {
        Table table = drawn(Loss.logistic(), 100_000, 3);
        Rows rows = table.rows(false, Precision.DOUBLE);
        int[] passes = {0};
        Fit streamed = trainer(Loss.logistic()).stream(sink -> {
            passes[0]++;
            Planted.inBlocks(rows, 10_000).forEachBlock(sink);
        });
        Fit held = trainer(Loss.logistic()).train(rows);
        assertThat(passes).containsExactly(2);
        for (int j = 0; j < 4; j++) {
            Interval found = streamed.interval(j).orElseThrow(),
                    exact = held.interval(j).orElseThrow();
            assertThat(found.estimate()).isCloseTo(exact.estimate(), within(0.05 * exact.standardError()));
            assertThat(found.standardError()).isCloseTo(exact.standardError(), withinPercentage(1));
        }
    }

    private static Table with(Table table, ToDoubleFunction<Integer> column) {
        double[][] x = IntStream.range(0, table.x.length)
                .mapToObj(i -> Table.flat(table.x[i], column.applyAsDouble(i)))
                .toArray(double[][]::new);
        return new Table(x, table.labels, table.weights);
    }

    /** The columns with no interval, and −1 for the intercept. */
    private static List<Integer> without(Fit fit) {
        return IntStream.range(-1, fit.model().features())
                .filter(j -> (j < 0 ? fit.interceptInterval() : fit.interval(j)).isEmpty())
                .boxed()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"squared", "logistic"})
    void weightsThatTheRowsCannotIdentifyAreNamedAndTheOthersKeepTheirs(String name) {
        Loss loss = Loss.named(name);
        Table table = drawn(loss, 500, 4);
        Interval first = trainer(loss)
                .train(table.rows(false, Precision.DOUBLE))
                .interval(0)
                .orElseThrow();
        Map.of(
                        List.of(1, 3, 4), with(table, i -> table.x[i][1] / 7 - 40 * table.x[i][3]),
                        List.of(-1, 2, 4), with(table, i -> 1 - table.x[i][2]),
                        List.of(-1, 4), with(table, i -> 0.3 + Math.ulp(0.3) * (i % 3)))
                .forEach((open, wider) -> {
                    Fit fit = trainer(loss).train(wider.rows(false, Precision.DOUBLE));
                    assertThat(without(fit)).isEqualTo(open);
                    String columns = open.stream()
                            .filter(j -> j >= 0)
                            .map(String::valueOf)
                            .collect(Collectors.joining(", "));
                    assertThat(fit.warnings())
                            .singleElement()
                            .asString()
                            .contains(columns + ": the rows cannot identify");
                    assertThat(fit.interval(0).orElseThrow().estimate()).isCloseTo(first.estimate(), within(1e-6));
                    assertThat(fit.interval(0).orElseThrow().standardError())
                            .isCloseTo(first.standardError(), withinPercentage(0.1));
                });
    }

    @Test
    void nearTwinsAreNotTakenForCopiesNorForSeparators() {
        Table table = drawn(Loss.logistic(), 500, 5);
        Table twins = with(table, i -> table.x[i][0] + 1e-4 * Math.cos(i * i));
        assertExact(trainer(Loss.logistic()).train(twins.rows(false, Precision.DOUBLE)), twins, 0, 1e-2);
    }

    @Test
    void whatCannotShowItsNoiseIsNamed() {
        Table table = drawn(Loss.squared(), 500, 9);
        Fit lone =
                trainer(Loss.squared()).train(with(table, i -> i == 7 ? 3 : 0).rows(false, Precision.DOUBLE));
        assertThat(without(lone)).containsExactly(4);
        assertThat(lone.warnings()).singleElement().asString().contains("column 4", "only one row");
        Fit narrow = trainer(Loss.huber(1e-5)).train(table.rows(false, Precision.DOUBLE));
        assertThat(without(narrow)).hasSize(5);
        assertThat(narrow.warnings().get(0)).contains("delta");
    }

    @Test
    void separableClassesAreNamed() {
        Table table = drawn(Loss.logistic(), 500, 6);
        Fit whole = trainer(Loss.logistic())
                .train(with(table, i -> table.labels[i] * (1 + i % 7)).rows(false, Precision.DOUBLE));
        assertThat(without(whole)).hasSize(6);
        assertThat(whole.warnings().get(0)).contains("no intervals", "separable");
        Fit part = trainer(Loss.logistic())
                .train(with(table, i -> i < 20 && table.labels[i] > 0 ? 1 : 0).rows(false, Precision.DOUBLE));
        assertThat(without(part)).containsExactly(4);
        assertThat(part.warnings()).singleElement().asString().contains("column 4", "separable");
    }

    @Test
    void aPerfectFitHasIntervalsOfNoWidthUnlessItHasNoRowsToSpare() {
        Table table = drawn(Loss.squared(), 50, 7);
        Arrays.setAll(table.labels, i -> Literal.score(TRUTH, table.x[i]));
        assertThat(trainer(Loss.squared())
                        .train(table.rows(false, Precision.DOUBLE))
                        .interval(0)
                        .orElseThrow()
                        .standardError())
                .isLessThan(1e-9);
        Fit few = trainer(Loss.squared()).train(drawn(Loss.squared(), 3, 7).rows(false, Precision.DOUBLE));
        assertThat(without(few)).hasSize(5);
        assertThat(few.warnings().get(0)).contains("no more rows than weights");
    }

    @Test
    void theyAreSavedAndNotResumed(@TempDir Path folder) throws IOException {
        Table table = drawn(Loss.squared(), 200, 8);
        Rows rows = with(table, i -> table.x[i][1]).rows(false, Precision.DOUBLE);
        Fit fit = trainer(Loss.squared()).intercept(false).train(rows);
        fit.save(folder.resolve("model"));
        Fit loaded = Fit.load(folder.resolve("model"));
        assertThat(loaded.interval(0)).isPresent().isEqualTo(fit.interval(0));
        assertThat(without(loaded)).containsExactly(-1, 1, 4);
        assertThat(loaded.hasIntervals()).isTrue();
        assertThat(loaded.warnings()).isEqualTo(fit.warnings());
        assertThatIllegalStateException()
                .isThrownBy(() -> Trainer.resuming(fit).train(rows).interval(0))
                .withMessageContaining("no intervals");
    }

    @Test
    void whatHasNoIntervalsIsRefusedByName() {
        Rows rows = Rows.dense(new double[] {1, 2, 3, 4, 5, 6}, 1, new double[] {1, 2, 3, 1, 2, 3});
        Map.of(
                        "the loss is hinge", trainer(Loss.hinge()),
                        "l2 is 0.1", trainer(Loss.squared()).l2(0.1),
                        "l1 is 0.1", trainer(Loss.squared()).l1(0.1),
                        "the kernel is rbf", trainer(Loss.squared()).rbfKernel(true))
                .forEach((words, trainer) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> trainer.train(rows))
                        .withMessageContaining(words));
        Rows wide = Rows.ones(new int[] {0, 4097}, IntStream.range(0, 4097).toArray(), 4097, new double[1]);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> trainer(Loss.squared()).train(wide))
                .withMessageContaining("at most 4096");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> trainer(Loss.squared()).stream(sink -> sink.accept(wide)))
                .withMessageContaining("at most 4096");
    }
}
