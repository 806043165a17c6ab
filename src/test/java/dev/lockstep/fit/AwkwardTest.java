package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Ordinary tables that are hard on SGD, with no options, against exact solvers. */
@Tag("once")
class AwkwardTest {
    private static Rows read(String name) throws IOException {
        InputStream in = AwkwardTest.class.getResourceAsStream("/awkward/" + name);
        try (LibSvm reader = LibSvm.open(name.endsWith(".gz") ? new GZIPInputStream(in) : in, name, 1000)) {
            return reader.readAll();
        }
    }

    private static void assertRight(Fit fit, Rows test, double exact) {
        assertThat(fit.evaluate(test).loss()).isBetween(0.9 * exact, 1.03 * exact);
        assertThat(fit.warnings()).isEmpty();
        assertThat(fit.converged()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "small-sparse, 0.43865, 0.00504",
        "one-outlier, 0.45874, 0.00507",
        "heavy-tails, 0.14449, 0.00512",
        "twin-columns, 0.42463, 0.00505",
        "timestamp, 0.58736, 0.00522",
        "nearly-constant, 0.49476, 0.00504",
        "offset, 0.45879, 0.00507"
    })
    void storedTablesReachTheirExactTestLoss(String kind, double logistic, double squared) throws IOException {
        for (Loss loss : List.of(Loss.logistic(), Loss.squared())) {
            String name = kind + "." + loss;
            Fit fit = Trainer.of(loss).intercept(!kind.equals("offset")).train(read(name + ".train.gz"));
            assertRight(fit, read(name + ".test.gz"), loss.isClassification() ? logistic : squared);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void generatedTablesReachNewtonsTestLoss(Awkward kind) {
        for (Loss loss : List.of(Loss.logistic(), Loss.squared())) {
            // Seed 20 gives heavy tails so few rows of one class that rows are held out.
            for (int seed : new int[] {0, 1, 2, 3, 20}) {
                Awkward.Drawn train = kind.draw(loss, 1000 << seed % 4, seed, false);
                Awkward.Drawn test = kind.draw(loss, 3000, seed, true);
                double exact = Newton.meanLoss(
                        test.plain(), test.labels(), loss, Newton.solve(train.plain(), train.labels(), loss));
                Trainer trainer =
                        Trainer.of(loss).intercept(kind.hasIntercept()).seed(seed);
                assertRight(trainer.threads(1 + seed % 2, Runnable::run).train(train.rows()), test.rows(), exact);
            }
        }
    }

    @Test
    void huberFindsLabelsFarFromZero() throws IOException {
        Rows rows = read("huber-label-offset.svm");
        assertThat(Trainer.of(Loss.huber(1)).train(rows).evaluate(rows).rmse()).isCloseTo(0.0975, withinPercentage(1));
    }

    @Test
    void wildLabelsDoNotEndHubersRunEarly() {
        Awkward.Drawn train = Awkward.TWIN_COLUMNS.draw(Loss.squared(), 20_000, 1, false);
        Arrays.fill(train.labels(), 0, 5, 1e7);
        Rows test = Awkward.TWIN_COLUMNS.draw(Loss.squared(), 20_000, 1, true).rows();
        assertRight(Trainer.of(Loss.huber(1)).train(train.rows().withLabels(train.labels())), test, 0.1 * 0.1 / 2);
    }

    /** The optimum would overfit the categories, and stopping early would miss the twins. */
    @Test
    void twinsAreFittedBesideRareCategories() {
        Fit fit = Trainer.logistic().train(twinsAndCategories(2000));
        assertThat(fit.evaluate(twinsAndCategories(10_000)).loss()).isLessThan(0.52);
        assertThat(fit.warnings()).isEmpty();
    }

    /** The true model loses 0.46. */
    private static Rows twinsAndCategories(int size) {
        SplittableRandom random = new SplittableRandom(size);
        double[][] x = new double[size][300];
        double[] labels = new double[size];
        for (int i = 0; i < size; i++) {
            double difference = random.nextGaussian();
            x[i][0] = random.nextGaussian();
            x[i][1] = x[i][0] + 0.01 * difference;
            x[i][random.nextInt(2, 300)] = 1;
            labels[i] = random.nextDouble() * (1 + Math.exp(-2 * difference)) < 1 ? 1 : -1;
        }
        return Rows.dense(x, labels);
    }

    @Test
    void aResumedRunDropsAGivenStepThatRuinsItAndChoosesOneWhenAsked() {
        Fit first = Trainer.of(Loss.huber(1)).step(0.05).train(line(2000, 1));
        Rows grown = line(3000, 1e5)
                .withLabels(IntStream.range(0, 3000)
                        .mapToDouble(line(3000, 1)::label)
                        .toArray());
        assertThat(Trainer.resuming(first).train(grown).warnings())
                .first()
                .asString()
                .contains("another was chosen");
        Fit slow = Trainer.of(Loss.squared()).step(1e-9).train(line(2000, 1));
        assertThat(Trainer.resuming(slow).train(line(2000, 1)).step()).isEqualTo(1e-9);
        assertRight(Trainer.resuming(slow).chooseStep().train(line(2000, 1)), line(20_000, 1), 0.1 * 0.1 / 2);
    }

    @Test
    void oneOutlierDoesNotSetAColumnsScale() throws IOException {
        Rows rows = read("one-outlier-in-a-column.svm");
        assertRight(Trainer.logistic().train(rows), rows, 0.366);
    }

    @Test
    void aResumedRunCopesWithAColumnThatHasGrown(@TempDir Path folder) throws IOException {
        Rows second = read("resume-wider-column.second.svm");
        Trainer.of(Loss.squared()).train(read("resume-wider-column.first.svm")).save(folder.resolve("first"));
        Fit first = Fit.load(folder.resolve("first"));
        Fit resumed = Trainer.resuming(first).train(second);
        assertThat(resumed.evaluate(second).rmse()).isBetween(0.09, 0.12);
        assertThat(resumed.warnings()).isEmpty();
        assertThat(Trainer.resuming(first).step(1e-9).train(second).step()).isEqualTo(1e-9);
    }

    @Test
    void aResumedStreamDoesToo() throws IOException {
        Fit first = Trainer.of(Loss.squared()).stream(sink -> sink.accept(line(5000, 1)));
        Rows grown = line(20_000, 1000);
        assertThat(Trainer.resuming(first).stream(sink -> sink.accept(grown))
                        .evaluate(grown)
                        .rmse())
                .isCloseTo(0.1, withinPercentage(5));
    }

    private static Rows line(int size, double spread) {
        SplittableRandom random = new SplittableRandom(size);
        double[] x = random.doubles(size, -spread, spread).toArray();
        return Rows.dense(
                x,
                1,
                IntStream.range(0, size)
                        .mapToDouble(i -> 2 * x[i] + 1 + 0.1 * random.nextGaussian())
                        .toArray());
    }

    @Test
    void aFewRowsOnALineAreFittedExactly() {
        for (int size = 1; size <= 12; size++) {
            double[] x = IntStream.rangeClosed(1, size).asDoubleStream().toArray();
            Rows rows = Rows.dense(
                    x,
                    1,
                    IntStream.rangeClosed(1, size).mapToDouble(i -> 2 * i + 1).toArray());
            Fit fit = Trainer.of(Loss.squared()).train(rows);
            assertThat(fit.evaluate(rows).rmse()).as("%d rows", size).isCloseTo(0, within(1e-6));
            assertThat(fit.warnings()).isEmpty();
        }
    }
}
