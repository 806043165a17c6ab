package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fit says whether it has converged. */
@Tag("once")
class VerdictTest {
    @Test
    void aRunThatEndsFarFromTheOptimumSaysSo() throws IOException {
        Rows rows = Planted.rows(5000, 1);
        Trainer slow = Trainer.logistic().step(1e-5).passes(1);
        for (Fit fit : new Fit[] {slow.train(rows), slow.stream(Planted.inBlocks(rows, 1000))}) {
            assertThat(fit.converged()).isFalse();
            assertThat(fit.warnings()).singleElement().asString().contains("has not converged", "have the step chosen");
        }
    }

    @Test
    void fitsAtTheOptimumGetNoWarning() {
        for (int seed = 0; seed < 30; seed++) {
            Rows rows = Planted.rows(50 + 40 * seed * seed, seed);
            for (Trainer trainer : new Trainer[] {
                Trainer.logistic(), Trainer.logistic().step(0.05).passes(20)
            }) {
                Fit fit = trainer.train(rows);
                assertThat(fit.warnings()).as("seed %d", seed).isEmpty();
                assertThat(fit.converged()).isTrue();
            }
        }
    }

    @Test
    void theShareThatAWarningGivesIsTrue() {
        for (int seed = 0; seed < 6; seed++) {
            Rows rows = new Seeded(seed, 8, 2 + seed % 2, 3).rare(seed).rows(2000);
            double optimum =
                    Trainer.classifier().l2(0).train(rows).evaluate(rows).loss();
            for (double step : new double[] {1e-4, 3e-3, 0.05}) {
                Fit fit = Trainer.classifier().step(step).passes(10).train(rows);
                double left = 100 * (1 - optimum / fit.evaluate(rows).loss());
                double told = fit.converged()
                        ? 0.25
                        : Double.parseDouble(fit.warnings().get(0).replaceAll(".*about ([\\d.]+)%.*", "$1"));
                assertThat(told).as("seed %d, step %g", seed, step).isCloseTo(left, within(0.3));
            }
        }
    }

    @Test
    void whatNoMeasureCanSeeHasNotConverged() {
        for (Fit fit : List.of(
                Trainer.logistic().step(0.1).train(OptimumTest.words(2000, 4000, 1)),
                Trainer.of(Loss.hinge()).step(0.01).train(Planted.rows(500, 1)))) {
            assertThat(fit.converged()).isFalse();
            assertThat(fit.warnings()).singleElement().asString().contains("may not have converged");
        }
    }

    @Test
    void theColumnsAtFaultAreNamed() {
        Rows twins = Awkward.TWIN_COLUMNS.draw(Loss.squared(), 2000, 1, false).rows();
        assertThat(Trainer.of(Loss.squared()).step(0.01).train(twins).warnings())
                .singleElement()
                .asString()
                .containsPattern("above all in columns (0, 1|1, 0);");
    }

    /** Collinear columns among many rare ones are fitted. Among too many frequent ones to check, they are owned up to. */
    @Test
    void aWideTableIsNotSilentlyWrong() {
        Rows rare = twinsAfter(3000, 5);
        assertThat(Trainer.of(Loss.squared()).train(rare).evaluate(rare).r2()).isGreaterThan(0.99);
        Fit frequent = Trainer.of(Loss.squared()).train(twinsAfter(1300, 1300));
        assertThat(frequent.warnings())
                .singleElement()
                .asString()
                .contains("may not have converged", "1302 columns are frequent");
        assertThat(frequent.converged()).isFalse();
    }

    /** The label is the small difference of the last two columns. */
    private static Rows twinsAfter(int others, int inARow) {
        SplittableRandom random = new SplittableRandom(1);
        int size = 3000, length = inARow + 2, gap = others / inARow;
        int[] indices = new int[size * length];
        double[] values = new double[indices.length], labels = new double[size];
        for (int i = 0, at = 0; i < size; i++) {
            for (int k = 0; k < length; k++, at++) {
                indices[at] = k < inARow ? k * gap + random.nextInt(gap) : others + k - inARow;
                values[at] = random.nextGaussian();
            }
            labels[i] = values[at - 1];
            values[at - 1] = values[at - 2] + 1e-3 * labels[i];
        }
        return Rows.sparse(
                IntStream.rangeClosed(0, size).map(i -> i * length).toArray(), indices, values, others + 2, labels);
    }

    @Test
    void aFileKeepsTheVerdict(@TempDir Path folder) throws IOException {
        Rows rows = Planted.rows(1000, 2);
        Trainer.logistic().train(rows).save(folder.resolve("near"));
        Trainer.logistic().step(1e-6).train(rows).save(folder.resolve("far"));
        assertThat(Fit.load(folder.resolve("near")).converged()).isTrue();
        assertThat(Fit.load(folder.resolve("far")).converged()).isFalse();
    }
}
