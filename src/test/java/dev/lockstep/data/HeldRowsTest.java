package dev.lockstep.data;

import static java.nio.file.StandardOpenOption.READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Held;
import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows with an array each, and rows in buffers. */
class HeldRowsTest {
    private static List<Rows> forms(Table table, Precision precision) {
        Rows flat = table.rows(false, precision);
        return List.of(Held.inArrays(flat), Held.inBuffers(flat), Held.inBuffers(table.rows(true, precision)));
    }

    /** The sizes give several batches, rows too long for a batch, and sparse rows longer than a batch's room. */
    @ParameterizedTest
    @EnumSource
    void theyFollowTheRecursionAloneAndInABank(Precision precision) {
        SplittableRandom random = new SplittableRandom(1);
        for (int[] shape : new int[][] {{5, 0}, {600, 1}, {300, 16}, {170, 54}, {20, 512}, {9, 513}, {5, 7000}}) {
            for (Precision weights : Precision.values()) {
                int size = shape[0], features = shape[1];
                Recipe recipe = Recipe.random(random, features);
                Table drawn = Table.random(random, size, features, recipe).in(precision);
                Table table = weights == precision ? drawn : drawn.unweighted();
                Literal literal = new Literal(recipe, features);
                IntStream.range(1, size).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
                double tolerance = weights == Precision.DOUBLE ? 1e-10 : 1e-4;
                for (Rows rows : forms(table, precision)) {
                    Sgd sgd = recipe.builder(features, weights).build();
                    sgd.train(rows, 1, size);
                    assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), within(tolerance));
                    Bank bank = recipe.bank(features, weights, 3);
                    bank.train(rows, 1, size);
                    assertThat(Table.flat(bank.model(0))).containsExactly(literal.estimate(), within(tolerance));
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void arraysBeyondTheCacheFollowTheRecursionUpToAMissingRow(Precision precision) {
        int size = 4000, features = 300, missing = 3900;
        Recipe recipe = Recipe.random(new SplittableRandom(7), features);
        Table table = Table.random(new SplittableRandom(8), size, features, recipe)
                .in(precision)
                .unweighted();
        Literal literal = new Literal(recipe, features);
        IntStream.range(0, missing).forEach(i -> literal.step(table.x[i], table.labels[i], 1));
        float[][] floats = new float[size][features];
        for (int at = 0; at < size * features; at++) {
            floats[at / features][at % features] = (float) table.x[at / features][at % features];
        }
        boolean inDouble = precision == Precision.DOUBLE;
        Rows rows = inDouble ? Rows.dense(table.x, table.labels) : Rows.dense(floats, table.labels);
        table.x[missing] = null;
        floats[missing] = null;
        Sgd sgd = recipe.builder(features, precision).build();
        assertRefuses(missing, "the row has 0 values", () -> sgd.train(rows));
        assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), within(inDouble ? 1e-10 : 1e-3));
    }

    @Test
    void onesInABufferGiveTheBitsOfOnesInAnArray() {
        Rows ones = Table.random(new SplittableRandom(2), 700, 30).ones(), held = Held.inBuffers(ones);
        assertThat(held.isOnes()).isTrue();
        assertThat(trained(held)).isEqualTo(trained(ones));
    }

    private static LinearModel trained(Rows rows) {
        Sgd sgd = new Recipe().builder(rows.features(), Precision.DOUBLE).build();
        sgd.train(rows);
        return sgd.model();
    }

    @Test
    void aRefusedRowHasItsOwnNumberAndLeavesThoseBeforeItApplied() {
        Table table = Table.random(new SplittableRandom(3), 600, 20).unweighted();
        table.x[555][3] = Double.NaN;
        for (Rows rows : forms(table, Precision.DOUBLE)) {
            Sgd sgd = new Recipe().builder(20, Precision.DOUBLE).build();
            assertRefuses(555, "feature 3 is NaN", () -> sgd.train(rows));
            assertThat(sgd.steps()).isEqualTo(555);
            assertRefuses(555, "feature 3 is NaN", () -> sgd.predictInto(rows, new double[600]));
            assertRefuses(555, "feature 3 is NaN", () -> sgd.model().predictInto(rows, new double[600]));
            assertRefuses(555, "feature 3 is NaN", () -> Trainer.logistic().train(rows));
        }
    }

    @Test
    void anArraySwappedLaterIsSeenAndChecked() {
        Table table = Table.random(new SplittableRandom(4), 50, 20).unweighted();
        Rows rows = Rows.dense(table.x, table.labels);
        table.x[7] = table.x[8].clone();
        LinearModel model = trained(rows);
        assertThat(Table.flat(model))
                .containsExactly(Table.flat(trained(table.rows(false, Precision.DOUBLE))), within(1e-12));
        for (double[] wrong : Arrays.asList(new double[19], new double[21], null)) {
            table.x[40] = wrong;
            String cause = "the row has " + (wrong == null ? 0 : wrong.length) + " values";
            Sgd sgd = new Recipe().builder(20, Precision.DOUBLE).build();
            assertRefuses(40, cause, () -> sgd.train(rows));
            Sgd upToIt = new Recipe().builder(20, Precision.DOUBLE).build();
            upToIt.train(rows, 0, 40);
            assertThat(sgd.model()).isEqualTo(upToIt.model());
            assertRefuses(
                    40, cause, () -> new Recipe().bank(20, Precision.DOUBLE, 2).train(rows));
            assertRefuses(40, cause, () -> sgd.predictInto(rows, new double[50]));
            assertRefuses(40, cause, () -> model.predictInto(rows, new double[50]));
            assertRefuses(40, cause, () -> Rows.concat(List.of(rows)));
        }
    }

    @Test
    void offsetsRewrittenLaterAreChecked() {
        int[] offsets = {0, 1, 2, 3};
        Rows rows = Rows.ones(offsets, IntBuffer.wrap(new int[] {0, 1, 0}), 2, new double[] {1, -1, 1});
        for (int wrong : new int[] {-1, 0, 4}) {
            offsets[2] = wrong;
            assertRefuses(1, "its offsets are 1 and " + wrong, () -> trained(rows));
            assertRefuses(
                    1, "its offsets", () -> LinearModel.of(new double[2], 0).predictInto(rows, new double[3]));
        }
    }

    private static void assertRefuses(int row, String cause, ThrowingCallable call) {
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(call)
                .withMessageContaining(cause)
                .extracting(RefusedRowException::row)
                .isEqualTo(row);
    }

    @Test
    void aMappedFileInTheOtherByteOrderTrainsAndItsBufferDoesNotMove(@TempDir Path folder) throws IOException {
        Table table = Table.random(new SplittableRandom(5), 100, 54).unweighted();
        Rows flat = table.rows(false, Precision.DOUBLE);
        ByteBuffer bytes = ByteBuffer.allocate(100 * 54 * Double.BYTES);
        bytes.asDoubleBuffer().put(flat.doubleValues());
        try (FileChannel file = FileChannel.open(Files.write(folder.resolve("rows"), bytes.array()), READ)) {
            DoubleBuffer values =
                    file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()).asDoubleBuffer();
            Rows mapped = Rows.dense(values, 54, table.labels);
            assertThat(Table.flat(trained(mapped))).containsExactly(Table.flat(trained(flat)), within(1e-12));
            assertThat(values.position()).isZero();
            values.limit(0);
            assertThat(trained(flat).predict(mapped, 99))
                    .isEqualTo(trained(flat).predict(flat, 99));
        }
    }

    @ParameterizedTest
    @EnumSource
    void theTrainerAndConcatTakeThem(Precision precision) {
        Table table = Table.random(new SplittableRandom(6), 80, 9).in(precision);
        Rows flat = table.rows(false, precision);
        Trainer trainer = Trainer.logistic().step(0.05).passes(2);
        Fit expected = trainer.train(flat);
        for (Rows rows : forms(table, precision)) {
            Fit fit = trainer.train(rows);
            assertThat(Table.flat(fit.model())).containsExactly(Table.flat(expected.model()), within(1e-10));
            assertThat(fit.evaluate(rows).loss())
                    .isCloseTo(expected.evaluate(flat).loss(), within(1e-10));
            assertThat(Table.flat(trained(Rows.concat(List.of(rows, flat, rows)))))
                    .containsExactly(Table.flat(trained(Rows.concat(List.of(flat, flat, flat)))), within(1e-10));
        }
    }

    @Test
    void wrongShapesAreNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rows.dense(new double[][] {{1, 2}, {3}}, new double[2]))
                .withMessage("rows[1] has length 1; it needs 2, as rows[0] has");
        assertThatNullPointerException()
                .isThrownBy(() -> Rows.dense(new float[][] {{1}, null}, new double[2]))
                .withMessageStartingWith("rows[1] is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rows.dense(new double[3][1], new double[2]))
                .withMessageStartingWith("rows has length 3; it needs 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rows.dense(DoubleBuffer.allocate(4).position(4), 2, new double[2]))
                .withMessageContaining("from its position to its limit, has length 0; it needs 4");
        Rows arrays = Rows.dense(new double[2][3], new double[2]);
        assertThatIllegalStateException().isThrownBy(arrays::doubleValues).withMessageContaining("not in one array");
        assertThatIllegalStateException().isThrownBy(() -> arrays.offset(1));
        assertRefuses(
                0,
                "has 3 values; it must have 4",
                () -> new Recipe().builder(4, Precision.DOUBLE).build().train(arrays));
    }
}
