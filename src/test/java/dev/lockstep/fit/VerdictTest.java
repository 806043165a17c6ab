package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Path;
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
    void theColumnsAtFaultAreNamed() {
        Rows twins = Awkward.TWIN_COLUMNS.draw(Loss.squared(), 2000, 1, false).rows();
        assertThat(Trainer.of(Loss.squared()).step(0.01).train(twins).warnings())
                .singleElement()
                .asString()
                .containsPattern("above all in columns (0, 1|1, 0);");
    }

    /** Dispatch among many rare columns, where they are checked; and among too many filled ones to check. */
    @Test
    void aTableTooWideToWhitenIsNotSilentlyWrong() {
        Fit rare = Trainer.of(Loss.squared()).train(twinsAfter(3000, 5));
        assertThat(rare.warnings()).singleElement().asString().contains("has not converged", "3000", "3001");
        Fit filled = Trainer.of(Loss.squared()).train(twinsAfter(1100, 1100));
        assertThat(filled.warnings()).singleElement().asString().contains("converged");
        assertThat(rare.converged() || filled.converged()).isFalse();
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
