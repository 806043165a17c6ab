package dev.lockstep.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.fit.Trainer;
import dev.lockstep.kernel.OnesKernels;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sparse rows that are indices alone. */
class OnesTest {
    @Property(tries = 60, seed = "1")
    void everyCallFollowsTheRecursion(@ForAll long seed, @ForAll Precision precision) {
        SplittableRandom random = new SplittableRandom(seed);
        int features = random.nextInt(1, 30);
        Recipe recipe = Recipe.random(random, features);
        recipe.step /= 4;
        Rows rows = Table.random(random, 60, features, recipe).ones();
        Literal literal = new Literal(recipe, features);
        Sgd sgd = recipe.builder(features, precision).build();
        Bank bank = recipe.bank(features, precision, random.nextInt(1, 12));
        double[] scores = new double[bank.chains().size()];
        for (int i = 0; i < rows.size(); i++) {
            double[] x = new double[features];
            IntStream.range(rows.offset(i), rows.offset(i + 1)).forEach(at -> x[rows.indices()[at]]++);
            Row row = Table.view(rows, i, new Row());
            bank.predictInto(row, scores);
            double served = Literal.score(literal.estimate(), x);
            assertThat(List.of(
                            scores[0],
                            sgd.predict(row),
                            sgd.model().predict(row),
                            sgd.model().predict(rows, i)))
                    .allSatisfy(score -> assertThat(score).isCloseTo(served, within(1e-10)));
            literal.step(x, rows.label(i), rows.weight(i));
            switch (i % 3) {
                case 0 -> sgd.train(rows, i, i + 1);
                case 1 -> sgd.step(row);
                default -> sgd.predictThenStep(row);
            }
            bank.train(rows, i, i + 1);
        }
        assertThat(rows.isOnes()).isTrue();
        assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), within(1e-10));
        assertThat(Table.flat(bank.model(0))).containsExactly(literal.estimate(), within(1e-10));
    }

    @Test
    void aBadIndexIsRefusedAndChangesNothing() {
        Sgd sgd = new Recipe().builder(4, Precision.DOUBLE).build();
        byte[] before = sgd.toBytes();
        for (int index : new int[] {-1, 4, 1 << 30, Integer.MIN_VALUE}) {
            assertThatExceptionOfType(RefusedRowException.class)
                    .isThrownBy(() ->
                            sgd.step(new Row().ones(new int[] {1, index}, 0, 2).label(1)))
                    .withMessageContaining("an index is " + index);
        }
        assertThat(sgd.toBytes()).isEqualTo(before);
    }

    @Test
    void theReaderKeepsOnesUnlessAValueDiffers(@TempDir Path folder) throws IOException {
        String ones = "1 1:1 3:1.0\n-1 2:1\n".repeat(100_000);
        Rows kept = LibSvm.read(Files.writeString(folder.resolve("a"), ones));
        Rows mixed = LibSvm.read(Files.writeString(folder.resolve("b"), ones + "1 1:2\n"));
        assertThat(List.of(kept.isOnes(), mixed.isOnes())).containsExactly(true, false);
        assertThat(kept.indices()).hasSize(300_000);
        assertThat(mixed.doubleValues()).hasSize(300_001).containsOnly(1, 2).endsWith(1, 2);
    }

    @Test
    void askingForTheirValuesIsRefusedAndChangesNothing() {
        Rows rows = Rows.ones(new int[] {0, 2}, new int[] {0, 1}, 2, new double[] {1});
        assertThatIllegalStateException().isThrownBy(rows::doubleValues).withMessageContaining("isOnes");
        assertThatIllegalStateException().isThrownBy(rows::floatValues).withMessageContaining("isOnes");
        assertThat(rows.isOnes()).isTrue();
    }

    @Test
    void theTrainerFitsThemAsItDoesStoredOnes() {
        SplittableRandom random = new SplittableRandom(2);
        int[] offsets = IntStream.rangeClosed(0, 300).map(i -> 3 * i).toArray();
        int[] indices = IntStream.range(0, 900)
                .map(at -> at % 3 * 20 + random.nextInt(20))
                .toArray();
        double[] labels = IntStream.range(0, 300)
                .mapToDouble(i -> indices[3 * i] < 10 ? 1 : -1)
                .toArray();
        Rows stored =
                Rows.sparse(offsets, indices, random.doubles(900).map(x -> 1).toArray(), 60, labels);
        assertThat(Trainer.logistic()
                        .train(Rows.ones(offsets, indices, 60, labels))
                        .model())
                .isEqualTo(Trainer.logistic().train(stored).model());
    }

    @Test
    void theKernelsCountARepeatedIndexTwiceAndCheckFirst() {
        double[] pairs = {1, 10, 2, 20};
        OnesKernels.sparseUpdate(new int[] {9, 1, 0, 1}, 1, 3, 0.5, 3, pairs);
        assertThat(OnesKernels.sparseDot(new int[] {9, 1, 0, 1}, 1, 3, pairs)).isEqualTo(7.5);
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> OnesKernels.sparseUpdate(new int[] {0, 2}, 0, 2, 1, 1, pairs));
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> OnesKernels.sparseDot(new int[] {0, -1}, 0, 2, pairs));
        assertThat(pairs).containsExactly(1.5, 13, 3, 26);
    }
}
