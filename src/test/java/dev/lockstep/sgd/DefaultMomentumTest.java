package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Metrics;
import dev.lockstep.fit.Trainer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With no momentum step given, acceleration is stable on uneven rows, and keeps its gain on even ones. */
class DefaultMomentumTest {
    private static double stepFor(Table table) {
        double squares = Arrays.stream(table.x)
                .flatMapToDouble(Arrays::stream)
                .map(x -> x * x)
                .sum();
        return 1 / (3 * (1 + squares / table.x.length));
    }

    private static Sgd.Builder builder(Table table) {
        return Sgd.builder(table.features)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(stepFor(table)))
                .accelerated(true);
    }

    /** One cell stands 25 deviations out, and one column is rare. The noise is 1. */
    private static Table uneven(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[4000][8];
        double[] labels = new double[x.length];
        for (int i = 0; i < x.length; i++) {
            Arrays.setAll(x[i], j -> j > 0 ? random.nextGaussian() : random.nextInt(1000) == 0 ? 1 : 0);
            labels[i] = Arrays.stream(x[i]).sum() + random.nextGaussian();
        }
        x[random.nextInt(x.length)][1] = 25;
        return new Table(x, labels, labels).unweighted();
    }

    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "3, true"})
    void itIsStableOnUnevenRows(long seed, boolean sparse) {
        Table table = uneven(seed);
        Rows rows = table.rows(sparse, Precision.DOUBLE);
        Sgd sgd = builder(table).build();
        for (int pass = 0; pass < 25; pass++) {
            sgd.train(rows);
            assertThat(Metrics.of(sgd.model(), Loss.squared(), rows).rmse()).isLessThan(1.5);
        }
    }

    @Test
    @Tag("once")
    void soIsAStreamWithAGivenStep() throws IOException {
        Table table = uneven(4);
        Rows rows = table.rows(false, Precision.DOUBLE);
        Trainer trainer = Trainer.of(Loss.squared())
                .accelerated(true)
                .step(stepFor(table))
                .passes(20);
        assertThat(trainer.stream(sink -> sink.accept(rows)).evaluate(rows).rmse())
                .isLessThan(1.3);
    }

    /** The recursion with its restarts, as the manual gives it. Returns the linear average, with the intercept last. */
    private static double[] literal(Table table, int passes) {
        int d = table.features + 1, restarts = 0, windows = 0;
        double gamma = stepFor(table), alpha = gamma / d, weights = 1;
        double errors = 0, level = 0, lowest = 0, large = Double.POSITIVE_INFINITY;
        double[] theta = new double[d], q = new double[d], sum = new double[d];
        for (int k = 1; k <= passes * table.x.length; k++) {
            int row = (k - 1) % table.x.length;
            double[] x = Table.flat(table.x[row], 1);
            double r = Literal.score(theta, table.x[row]) - table.labels[row];
            double w = r * r > large
                    ? Math.min(1, 1 / (gamma * Arrays.stream(x).map(v -> v * v).sum()))
                    : 1;
            for (int j = 0; j < d; j++) {
                q[j] -= alpha * k * w * r * x[j];
                theta[j] = (k * (theta[j] - gamma * w * r * x[j]) + q[j]) / (k + 1);
                sum[j] += (k + 1) * theta[j];
            }
            weights += k + 1;
            errors += w * r * r;
            if (k % 256 == 0) {
                if (windows > 0 && errors > 3 * lowest && restarts++ < 6) {
                    alpha /= 8;
                    q = theta.clone();
                    windows = 0;
                }
                level += (errors - level) * 4 / (++windows + 3);
                lowest = windows == 1 ? level : Math.min(lowest, level);
                large = 16 * Math.min(errors, level) / 256;
                errors = 0;
            }
        }
        assertThat(restarts).isPositive();
        double total = weights;
        return Arrays.stream(sum).map(s -> s / total).toArray();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void blocksAndSingleStepsFollowTheRecursionAcrossACheckpoint(boolean sparse) throws IOException {
        Table table = uneven(5);
        Rows rows = sparse ? table.ascending(Precision.DOUBLE) : table.rows(false, Precision.DOUBLE);
        Sgd sgd = builder(table).build();
        for (int pass = 0; pass < 10; pass++) {
            sgd.train(rows);
        }
        Sgd loaded = Sgd.fromBytes(sgd.toBytes(), Loss.squared());
        Row row = new Row();
        for (int i = 0; i < rows.size(); i++) {
            sgd.step(Table.view(rows, i, row));
            loaded.step(row);
        }
        assertThat(loaded.toBytes()).isEqualTo(sgd.toBytes());
        assertThat(Table.flat(sgd.model())).containsExactly(literal(table, 11), within(1e-7));
    }

    @ParameterizedTest
    @Tag("once")
    @ValueSource(longs = {0, 255})
    void itKeepsItsGainOnIllConditionedRows(long startStep) {
        SplittableRandom random = new SplittableRandom(6);
        double[][] x = new double[100_000][50];
        Arrays.stream(x).forEach(row -> Arrays.setAll(row, j -> random.nextGaussian() / ((j + 1) * (j + 1))));
        double[] labels =
                Arrays.stream(x).mapToDouble(row -> Arrays.stream(row).sum()).toArray();
        Table table = new Table(x, labels, labels).unweighted();
        Rows rows = Rows.dense(x, labels);
        Sgd accelerated = builder(table).startStep(startStep).build(),
                plain =
                        builder(table)
                                .accelerated(false)
                                .average(Average.linear())
                                .build();
        accelerated.train(rows);
        plain.train(rows);
        assertThat(Metrics.of(accelerated.model(), Loss.squared(), rows).loss())
                .isLessThan(Metrics.of(plain.model(), Loss.squared(), rows).loss() / 200);
    }

    /** The least squares fits have errors of 0.6696 and 2.1975. */
    @ParameterizedTest
    @Tag("once")
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
    @CsvSource({"a9a.gz, false, 0.68", "a9a.gz, true, 0.70", "abalone, true, 2.4"})
    @Tag("slow")
    void itIsStableOnRealRows(String name, boolean standardised, double bound, @TempDir Path folder)
            throws IOException {
        try (InputStream in = Files.newInputStream(Path.of(System.getenv("LOCKSTEP_DATA"), name))) {
            Files.copy(name.endsWith(".gz") ? new GZIPInputStream(in) : in, folder.resolve("rows"));
        }
        Rows read = LibSvm.read(folder.resolve("rows"));
        double[][] x = new double[read.size()][read.features() - 1];
        double[] labels = new double[x.length];
        for (int i = 0; i < x.length; i++) {
            labels[i] = read.label(i);
            for (int at = read.offset(i); at < read.offset(i + 1); at++) {
                x[i][read.indices()[at] - 1] = Table.value(read, at);
            }
        }
        for (int column = 0; standardised && column < x[0].length; column++) {
            int j = column;
            double mean = Arrays.stream(x).mapToDouble(row -> row[j]).sum() / x.length;
            double variance = Arrays.stream(x)
                            .mapToDouble(row -> (row[j] - mean) * (row[j] - mean))
                            .sum()
                    / x.length;
            Arrays.stream(x).forEach(row -> row[j] = (row[j] - mean) / Math.sqrt(variance));
        }
        Rows rows = Rows.dense(x, labels);
        Sgd sgd = builder(new Table(x, labels, labels)).build();
        while (sgd.steps() < 1_000_000) {
            sgd.train(rows);
        }
        assertThat(Metrics.of(sgd.model(), Loss.squared(), rows).rmse()).isLessThan(bound);
    }
}
