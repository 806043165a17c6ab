package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class CheckpointTest {
    @Property(tries = 300, seed = "1")
    void savingAndLoadingChangesNoBit(
            @ForAll long seed, @ForAll Precision precision, @ForAll @IntRange(min = 1, max = 4) int chains)
            throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        Recipe recipe = Recipe.random(random, 11);
        Table table = Table.random(random, 120, 11);
        Supplier<Optimizer> build = () -> chains == 4
                ? recipe.bank(11, precision, 6)
                : recipe.builder(11, precision).richardson(chains).build();
        Optimizer straight = build.get();
        Optimizer saved = build.get();
        for (int from = 0; from < 120; from += 30) {
            Loss loss = recipe.libraryLoss();
            saved = chains == 4 ? Bank.fromBytes(saved.toBytes(), loss) : Sgd.fromBytes(saved.toBytes(), loss);
            Rows rows = table.rows(random.nextBoolean(), precision);
            straight.train(rows, from, from + 30);
            saved.train(rows, from, from + 30);
        }
        assertThat(saved.stepsUntilFold()).isEqualTo(straight.stepsUntilFold());
        assertThat(models(saved)).isEqualTo(models(straight));
        straight.reset();
        saved.reset();
        assertThat(models(saved)).isEqualTo(models(straight));
    }

    private static List<LinearModel> models(Optimizer optimizer) {
        return optimizer instanceof Bank bank
                ? IntStream.range(0, 6).mapToObj(bank::model).toList()
                : List.of(((Sgd) optimizer).model());
    }

    @Example
    void aLossOfYourOwnIsHandedInAgain() throws IOException {
        Loss quartic = new Loss() {
            @Override
            public double value(double label, double score) {
                return Math.pow(score - label, 4) / 4;
            }

            @Override
            public double derivative(double label, double score) {
                return Math.pow(score - label, 3);
            }
        };
        Sgd sgd = Sgd.builder(1).loss(quartic).stepSize(StepSize.constant(0.1)).build();
        sgd.step(new double[] {1}, 1);
        Path file = Files.createTempFile("lockstep", ".model");
        try {
            sgd.save(file);
            assertThatExceptionOfType(ModelFormatException.class)
                    .isThrownBy(() -> Sgd.load(file))
                    .withMessageContaining("hand that in again");
            assertThat(Sgd.load(file, quartic).step(new double[] {1}, 1)).isEqualTo(sgd.step(new double[] {1}, 1));
        } finally {
            Files.delete(file);
        }
    }
}
