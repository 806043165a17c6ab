package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.simd.Jit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Saving in little memory, and on another thread. */
class SavingTest {
    private static final int WIDE = 1 << 20;

    @TempDir
    Path folder;

    private static Sgd wide(boolean dual, int entries) {
        Sgd sgd = Sgd.builder(WIDE)
                .stepSize(StepSize.constant(0.1))
                .adaptive(dual)
                .build();
        sgd.step(new Row()
                .ones(IntStream.range(0, entries).toArray(), 0, entries)
                .label(1));
        return sgd;
    }

    @ParameterizedTest
    @Tag("once")
    @ValueSource(ints = {0, 100_000, WIDE})
    void aMillionFeaturesAreSavedInUnderAMegabyteOfHeap(int entries) throws IOException {
        Sgd sgd = wide(entries > 0, entries);
        Path file = folder.resolve("model");
        // The first file that a JVM writes loads the classes for it.
        LinearModel.of(new double[1], 0).save(file);
        long before = Jit.allocatedBytes();
        sgd.save(file);
        assertThat(Jit.allocatedBytes() - before).isBetween(1L, 1_000_000L);
        assertThat(Arrays.equals(Files.readAllBytes(file), sgd.toBytes())).isTrue();
        assertThat(LinearModel.load(file)).isEqualTo(Sgd.load(file).model()).isEqualTo(sgd.model());
    }

    @Test
    void aCheckpointWritesWhatSaveWouldHave() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        Path file = folder.resolve("model");
        for (int trial = 0; trial < 24; trial++) {
            Recipe recipe = trial % 2 == 0 ? Recipe.random(random, 19) : Recipe.randomDual(random, 19);
            Precision precision = random.nextBoolean() ? Precision.DOUBLE : Precision.FLOAT;
            Optimizer optimizer = trial % 3 == 0
                    ? recipe.bank(19, precision, 9)
                    : recipe.builder(19, precision).build();
            Checkpoint checkpoint = optimizer.checkpoint();
            byte[] expected = optimizer.toBytes();
            for (int round = 0; round < 3; round++) {
                optimizer.widen(round == 2 ? 30 : 19);
                Rows rows =
                        Table.random(random, 9, optimizer.features(), recipe).rows(random.nextBoolean(), precision);
                optimizer.train(rows);
                checkpoint.save(file);
                assertThat(file).hasBinaryContent(expected);
                assertThat(checkpoint.retake()).isTrue();
                expected = optimizer.toBytes();
            }
            checkpoint.save(file);
            assertThat(file).hasBinaryContent(expected);
        }
    }

    @Test
    @Tag("once")
    @Timeout(60)
    void trainingGoesOnWhileAnotherThreadWrites() throws Exception {
        Sgd sgd = wide(true, 10);
        Checkpoint checkpoint = sgd.checkpoint();
        Path file = folder.resolve("model");
        FutureTask<Path> writing = new FutureTask<>(() -> {
            for (int i = 0; i < 5; i++) {
                checkpoint.save(file);
            }
            return file;
        });
        new Thread(writing).start();
        Row row = new Row().ones(new int[] {0, WIDE - 1}, 0, 2).label(-1);
        int declined = 0;
        while (!writing.isDone()) {
            sgd.step(row);
            declined += checkpoint.retake() ? 0 : 1;
        }
        Sgd loaded = Sgd.load(writing.get());
        while (loaded.steps() < sgd.steps()) {
            loaded.step(row);
        }
        assertThat(declined).isPositive();
        assertThat(loaded.model()).isEqualTo(sgd.model());
    }

    @Test
    void anOverflowLeavesTheFileAsItWas() throws IOException {
        Sgd sgd = Sgd.builder(2)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(1))
                .build();
        Path file = Files.writeString(folder.resolve("model"), "before");
        sgd.step(new double[] {1e200, 0}, 1e200);
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> sgd.checkpoint().save(file));
        assertThat(folder.toFile().list()).containsExactly("model");
        assertThat(file).hasContent("before");
    }
}
