package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.SoftmaxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Training sees the features 1 to 5 of a table that has six, so a dense row of either form can have the model's six values. */
@Tag("once")
class DenseRowsTest {
    private final Table table =
            Table.random(new SplittableRandom(1), 60, 5).unweighted().withClasses(new SplittableRandom(2), 3);
    private final Rows sparse = padded(1, 0).ascending(Precision.DOUBLE);

    @TempDir
    Path folder;

    /** The rows after so many zeros, and before so many ones. */
    private Table padded(int before, int after) {
        double[][] x = new double[table.x.length][before + table.features + after];
        for (int i = 0; i < x.length; i++) {
            System.arraycopy(table.x[i], 0, x[i], before, table.features);
            Arrays.fill(x[i], before + table.features, x[i].length, 1);
        }
        return new Table(x, table.labels, table.weights);
    }

    private Rows dense(int before, int after) {
        return padded(before, after).rows(false, Precision.DOUBLE);
    }

    private static Trainer trainer(String kind) {
        Trainer trainer = Trainer.of(kind.equals("softmax") ? Loss.softmax() : Loss.squared())
                .step(0.05)
                .passes(2);
        return kind.equals("kernel")
                ? trainer.rbfKernel(true).kernelFeatures(16).bandwidth(2)
                : trainer;
    }

    private Fit saved(Fit fit) throws IOException {
        fit.save(folder.resolve("fit"));
        return Fit.load(folder.resolve("fit"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"linear", "softmax", "kernel"})
    void noLengthIsTakenUntilTheCallerSaysWhereRowsStart(String kind) throws IOException {
        Fit fit = saved(trainer(kind).train(sparse));
        for (int after = 0; after < 3; after++) {
            Table rows = padded(0, after);
            Rows block = dense(0, after);
            assertRefused(() -> fit.predictLabel(rows.x[0]));
            assertRefused(() -> fit.predictLabels(block));
            assertRefused(() -> fit.evaluate(block));
            assertRefused(() -> Trainer.resuming(fit).train(block));
        }
    }

    private static void assertRefused(Runnable call) {
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(call::run)
                .withMessageContaining("withDenseRows(1, ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"linear", "softmax", "kernel"})
    void thenEachFormGivesTheSparseRowsAnswers(String kind) throws IOException {
        Fit trained = trainer(kind).train(sparse);
        double[] expected = trained.predictLabels(sparse);
        for (int first = 0; first < 2; first++) {
            for (int after = 0; after < 3; after++) {
                Table rows = padded(1 - first, after);
                Fit fit = saved(trained.withDenseRows(first, rows.features));
                assertThat(fit.predictLabels(dense(1 - first, after))).containsExactly(expected, within(1e-12));
                assertThat(fit.predictLabel(rows.x[7])).isCloseTo(expected[7], within(1e-12));
                assertThat(fit.predictLabels(sparse)).containsExactly(expected);
                assertThatExceptionOfType(RefusedRowException.class)
                        .isThrownBy(() -> fit.predictLabel(new double[rows.features + 1]))
                        .withMessageContaining("it must have " + rows.features);
            }
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> trained.withDenseRows(0, 5))
                .withMessageContaining("feature 5");
    }

    @Test
    void modelsRememberItInTheirFiles() throws IOException {
        Path file = folder.resolve("model");
        LinearModel model = trainer("linear").train(sparse).model();
        model.save(file);
        LinearModel unsure = LinearModel.load(file);
        assertRefused(() -> unsure.predict(new double[6]));
        unsure.withDenseRows(1, 6).save(file);
        assertThat(LinearModel.load(file).predict(padded(0, 1).x[3]))
                .isCloseTo(model.predict(sparse, 3), within(1e-12));
        assertThat(LinearModel.load(file)).isEqualTo(model.withDenseRows(1, 6));

        SoftmaxModel many = trainer("softmax").train(sparse).softmaxModel();
        many.withDenseRows(1, 6).save(file);
        assertThat(Metrics.of(SoftmaxModel.load(file), dense(0, 1)).loss())
                .isCloseTo(Metrics.of(many, sparse).loss(), within(1e-12));
    }

    @Test
    void aWideSparseModelTakesThemToo() {
        double[] weights = new double[5000], x = new double[5000];
        weights[4999] = x[4998] = 3;
        assertThat(LinearModel.of(weights, 1).withDenseRows(1, 5000).predict(x)).isEqualTo(10);
    }

    @Test
    void anOptimizerRefusesAStartWhoseDenseRowsItWouldShift() {
        LinearModel start = trainer("linear").train(sparse).model().withDenseRows(1, 6);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sgd.builder(6).start(start))
                .withMessageContaining("column 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"linear", "kernel"})
    void aResumedRunReadsThemAsTheModelDoes(String kind) {
        Fit fit = trainer(kind).train(sparse).withDenseRows(1, 5);
        Fit onDense = Trainer.resuming(fit).passes(1).train(dense(0, 0)),
                onSparse = Trainer.resuming(fit).passes(1).train(sparse);
        assertThat(onDense.predictLabels(dense(0, 0))).containsExactly(onSparse.predictLabels(sparse), within(1e-12));

        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> Trainer.resuming(fit.withDenseRows(0, 6)).train(dense(0, 0)))
                .withMessageContaining("it must have 6");

        Fit wider = Trainer.resuming(fit).passes(1).train(padded(1, 1).ascending(Precision.DOUBLE));
        assertRefused(() -> wider.predictLabel(table.x[0]));
    }

    @Test
    void aModelOfDenseRowsOrOfFeatureZeroNeedsNoTelling() {
        for (Rows rows : new Rows[] {dense(1, 0), padded(0, 1).ascending(Precision.DOUBLE)}) {
            Fit fit = trainer("linear").train(rows);
            assertThat(fit.predictLabel(new double[6])).isEqualTo(fit.model().intercept());
        }
    }
}
