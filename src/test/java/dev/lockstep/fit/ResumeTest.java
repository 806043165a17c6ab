package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** What a fit has learnt counts by its rows in a run that resumes it. */
@Tag("once")
class ResumeTest {
    private static Fit reloaded(Fit fit) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        fit.save(out);
        return Fit.load(new ByteArrayInputStream(out.toByteArray()));
    }

    @Test
    void leastSquaresInPartsIsLeastSquaresOnAll() throws IOException {
        Seeded tables = new Seeded(1, 6, 1, 2);
        List<Rows> parts = List.of(tables.rows(9), tables.rows(300), tables.rows(1), tables.rows(40));
        Fit fit = Trainer.of(Loss.squared()).train(parts.get(0));
        for (Rows part : parts.subList(1, 4)) {
            fit = Trainer.resuming(reloaded(fit)).train(part);
        }
        assertThat(Table.flat(fit.model()))
                .containsExactly(
                        Table.flat(Trainer.of(Loss.squared())
                                .train(Rows.concat(parts))
                                .model()),
                        within(1e-7));
        assertThat(fit.converged()).isTrue();
    }

    /** Each first run leaves another kind of state: a Hessian, an engine, or only a model. */
    @Test
    void aFewRowsOfOneClassMoveAFitLittle() throws IOException {
        Seeded tables = new Seeded(2, 4, 2, 2);
        Rows first = tables.rows(6000),
                test = tables.rows(3000),
                few = Seeded.where(tables.draw(500), label -> label == 1, 50);
        for (Fit fit : List.of(
                Trainer.logistic().train(first),
                Trainer.logistic().l1(1e-3).train(first),
                Trainer.logistic().step(0.01).passes(2).train(first),
                Trainer.of(Loss.hinge()).train(first),
                Trainer.logistic()
                        .rbfKernel(true)
                        .kernelFeatures(32)
                        .bandwidth(3)
                        .train(first),
                Trainer.logistic().stream(Planted.inBlocks(first, 1000)))) {
            for (Trainer trainer : List.of(
                    Trainer.resuming(reloaded(fit)), Trainer.resuming(fit).step(0.3))) {
                assertThat(trainer.train(few).evaluate(test).loss())
                        .as("%s, step %s", fit.loss(), fit.step())
                        .isCloseTo(fit.evaluate(test).loss(), withinPercentage(1));
            }
        }
    }

    @Test
    void aWideFitKeepsItsWeightsAndLearnsFromMoreRows() {
        Rows test = OptimumTest.words(4000, 3000, 3), more = OptimumTest.words(4000, 3000, 2);
        for (Trainer trainer : List.of(Trainer.logistic(), Trainer.logistic().l2(1e-4))) {
            Fit fit = trainer.train(OptimumTest.words(4000, 3000, 1));
            double before = fit.evaluate(test).loss();
            assertThat(Trainer.resuming(fit)
                            .train(OptimumTest.words(50, 3000, 4)
                                    .withLabels(DoubleStream.generate(() -> 1)
                                            .limit(50)
                                            .toArray()))
                            .evaluate(test)
                            .loss())
                    .isLessThan(1.02 * before);
            assertThat(Trainer.resuming(fit).train(more).evaluate(test).loss()).isLessThan(0.97 * before);
        }
    }

    @Test
    void aStreamOfOneClassMovesAFitByItsShare() throws IOException {
        Seeded tables = new Seeded(3, 4, 2, 2);
        Fit fit = Trainer.logistic().train(tables.rows(100_000));
        Rows test = tables.rows(3000), few = Seeded.where(tables.draw(5000), label -> label == 1, 2000);
        assertThat(Trainer.resuming(fit).stream(Planted.inBlocks(few, 1000))
                        .evaluate(test)
                        .loss())
                .isCloseTo(fit.evaluate(test).loss(), withinPercentage(2));
    }

    @Test
    void twoClassesTakeMore() throws IOException {
        Fit stored = Trainer.resuming(Trainer.classifier().train(Seeded.stored("new-class.first")))
                .train(Seeded.stored("new-class.second"));
        assertThat(stored.evaluate(Seeded.stored("new-class.t")).accuracy()).isGreaterThan(0.87);
        for (int seed = 0; seed < 4; seed++) {
            Seeded tables = new Seeded(seed, 4, 4, 2);
            Table first = tables.draw(2000);
            Fit two = reloaded(Trainer.logistic().train(Seeded.where(first, label -> label < 2, 2000)));
            Rows second = tables.rows(1000), test = tables.rows(2000);
            assertThat(Trainer.resuming(two).train(second).evaluate(test).loss())
                    .isLessThan(1.01
                            * Trainer.softmax().train(second).evaluate(test).loss());
            // Rows of the new class alone cannot show where it ends, so it must not swallow the others.
            Rows old = Seeded.where(first, label -> label < 2, 2000);
            assertThat(Trainer.resuming(two)
                            .train(Seeded.where(first, label -> label == 2, 30))
                            .evaluate(old)
                            .accuracy())
                    .isGreaterThan(two.evaluate(old).accuracy() - 0.03);
        }
    }

    @Test
    void classWeightsAreKept() throws IOException {
        Seeded tables = new Seeded(4, 3, 2, 1).rare(2);
        Rows first = tables.rows(1000), second = tables.rows(4000);
        Map<Double, Double> weights = Map.of(0.0, 8.0);
        Fit resumed = Trainer.resuming(
                        reloaded(Trainer.logistic().classWeights(weights).train(first)))
                .train(second);
        Rows all = Rows.concat(List.of(first, second));
        Fit atOnce = Trainer.logistic()
                .train(all.withWeights(IntStream.range(0, 5000)
                        .mapToDouble(i -> all.label(i) == 0 ? 8 : 1)
                        .toArray()));
        assertThat(resumed.classWeights()).isEqualTo(weights);
        assertThat(Table.flat(resumed.model())).containsExactly(Table.flat(atOnce.model()), within(0.01));
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
    void aHundredMoreRowsOfCpusmallKeepItsFit() throws IOException {
        List<String> lines;
        try (InputStream in =
                new GZIPInputStream(Files.newInputStream(Path.of(System.getenv("LOCKSTEP_DATA"), "cpusmall.gz")))) {
            lines = new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
        Fit resumed = Trainer.resuming(Trainer.of(Loss.squared()).train(parsed(lines.subList(0, 6000))))
                .train(parsed(lines.subList(6000, 6100)));
        assertThat(resumed.evaluate(parsed(lines.subList(lines.size() - 1500, lines.size())))
                        .r2())
                .isCloseTo(0.715, within(0.002));
    }

    private static Rows parsed(List<String> lines) throws IOException {
        return LibSvm.open(
                        new ByteArrayInputStream(String.join("\n", lines).getBytes(StandardCharsets.UTF_8)),
                        "rows",
                        100)
                .readAll();
    }

    @Test
    void manyRowsOfOneClassDoNotRuinAWideFit() {
        Rows test = OptimumTest.words(4000, 3000, 3),
                more =
                        OptimumTest.words(1500, 3000, 4)
                                .withLabels(DoubleStream.generate(() -> 1)
                                        .limit(1500)
                                        .toArray());
        for (Trainer trainer : List.of(Trainer.logistic(), Trainer.logistic().l2(1e-3))) {
            Fit fit = trainer.train(OptimumTest.words(4000, 3000, 1)),
                    resumed = Trainer.resuming(fit).train(more);
            assertThat(resumed.evaluate(test).loss())
                    .isLessThan(1.1 * fit.evaluate(test).loss());
            assertThat(resumed.converged()).isFalse();
            assertThat(resumed.warnings()).singleElement().asString().contains("earlier rows");
        }
    }

    @Test
    void aMoveTooFarForTheEarlierHessianIsNotCalledConverged() {
        Seeded tables = new Seeded(5, 2, 2, 3);
        Fit fit = Trainer.logistic().train(tables.rows(1000));
        Rows more = tables.rows(1000);
        assertThat(Trainer.resuming(fit).train(more).converged()).isTrue();
        Fit reversed = Trainer.resuming(fit)
                .train(more.withLabels(IntStream.range(0, 1000)
                        .mapToDouble(i -> 1 - more.label(i))
                        .toArray()));
        assertThat(reversed.converged()).isFalse();
        assertThat(reversed.warnings()).singleElement().asString().contains("earlier rows");
    }

    @Test
    void oneOrdinaryRowKeepsAGivenStep() {
        Seeded tables = new Seeded(6, 8, 2, 1);
        Fit fit = Trainer.logistic().step(0.05).train(tables.rows(2000));
        for (int i = 0; i < 10; i++) {
            Fit resumed = Trainer.resuming(fit).train(tables.rows(1));
            assertThat(resumed.step()).isEqualTo(0.05);
            assertThat(resumed.warnings()).isEmpty();
        }
    }

    @Test
    void intervalsOnFewerRowsSayThatTheEarlierOnesAreLeftOut() {
        Seeded tables = new Seeded(7, 3, 1, 1);
        Rows rows = tables.rows(500);
        Fit fit = Trainer.of(Loss.squared()).train(rows);
        assertThat(Trainer.resuming(fit).intervals(true).train(rows).warnings()).isEmpty();
        assertThat(Trainer.resuming(fit).intervals(true).train(tables.rows(50)).warnings())
                .singleElement()
                .asString()
                .contains("50 rows alone");
    }
}
