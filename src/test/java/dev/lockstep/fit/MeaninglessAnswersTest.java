package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.SoftmaxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A model refuses a question that has no answer, wherever it came from. */
@Tag("once")
class MeaninglessAnswersTest {
    private final Table table = Table.random(new SplittableRandom(1), 40, 4);
    private final Rows rows = table.rows(true, Precision.DOUBLE);
    private final Row row = Table.view(rows, 0, new Row());

    @TempDir
    Path folder;

    private List<LinearModel> modelsFromEverySource(String loss) throws IOException {
        Recipe recipe = new Recipe();
        recipe.loss = loss;
        Sgd sgd = recipe.builder(4, Precision.DOUBLE).build();
        Fit fit = Trainer.of(recipe.libraryLoss()).step(0.1).passes(1).train(rows);
        sgd.save(folder.resolve("sgd"));
        fit.save(folder.resolve("fit"));
        fit.model().save(folder.resolve("model"));
        return List.of(
                sgd.model(),
                sgd.publisher().model(),
                recipe.bank(4, Precision.DOUBLE, 2).model(1),
                fit.model(),
                Fit.load(folder.resolve("fit")).model(),
                LinearModel.load(folder.resolve("sgd")),
                LinearModel.load(folder.resolve("fit")),
                LinearModel.load(folder.resolve("model")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hinge", "squared", "huber"})
    void otherLossesGiveNoProbability(String loss) throws IOException {
        for (LinearModel model : modelsFromEverySource(loss)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> model.probability(row))
                    .withMessageContaining(loss);
            assertThatIllegalStateException().isThrownBy(() -> model.probabilitiesInto(rows, new double[40]));
            SoftmaxModel oneAgainstTheRest = SoftmaxModel.of(List.of(model, model));
            assertThat(oneAgainstTheRest.predictClass(row)).isZero();
            assertThatIllegalStateException().isThrownBy(() -> oneAgainstTheRest.probabilitiesInto(row, new double[2]));
            assertThatIllegalStateException()
                    .isThrownBy(() -> oneAgainstTheRest.probabilitiesInto(rows, new double[80]));
        }
    }

    @Test
    void theLogisticLossAndAUsersOwnWeightsDo() throws IOException {
        for (LinearModel model : modelsFromEverySource("logistic")) {
            LinearModel.of(model.weights(), model.intercept()).save(folder.resolve("own"));
            assertThat(model.probability(row))
                    .isStrictlyBetween(0.0, 1.0)
                    .isEqualTo(LinearModel.load(folder.resolve("own")).probability(row));
        }
    }

    private static LinearModel storedByTheRelease(String name) throws Exception {
        return LinearModel.load(Path.of(MeaninglessAnswersTest.class
                .getResource("/stored/0.2.0/" + name + ".model")
                .toURI()));
    }

    @Test
    void anOlderFileRefusesOnlyIfItNamesItsLoss() throws Exception {
        assertThat(storedByTheRelease("linear").probability(row)).isStrictlyBetween(0.0, 1.0);
        LinearModel regression = storedByTheRelease("fit-squared");
        assertThatIllegalStateException()
                .isThrownBy(() -> regression.probability(row))
                .withMessageContaining("squared");
    }

    @Test
    void oneClassOfASoftmaxDoesNot() throws IOException {
        new Recipe().builder(4, Precision.DOUBLE).buildSoftmax(3).model().save(folder.resolve("many"));
        LinearModel one = SoftmaxModel.load(folder.resolve("many")).model(1);
        assertThatIllegalStateException().isThrownBy(() -> one.probability(row)).withMessageContaining("SoftmaxModel");
    }

    @Test
    void aModelOfMappedRowsRefusesRawSparseOnes() throws IOException {
        Fit fit = Trainer.of(Loss.squared())
                .rbfKernel(true)
                .kernelFeatures(16)
                .bandwidth(1)
                .step(0.1)
                .passes(1)
                .train(rows);
        fit.onMappedRows().save(folder.resolve("fit"));
        fit.onMappedRows().model().save(folder.resolve("model"));
        Fit mapped = Fit.load(folder.resolve("fit"));
        LinearModel model = LinearModel.load(folder.resolve("model"));
        List.<Runnable>of(
                        () -> fit.onMappedRows().evaluate(rows),
                        () -> mapped.predictLabels(rows),
                        () -> mapped.predictLabel(row),
                        () -> model.predict(new int[] {1}, new double[] {1}),
                        () -> model.predictInto(rows, new double[40]))
                .forEach(call -> assertThatExceptionOfType(RefusedRowException.class)
                        .isThrownBy(call::run)
                        .withMessageContaining("featureMap"));
        assertThat(model.predict(fit.featureMap().orElseThrow().mapInto(row, new double[16])))
                .isEqualTo(fit.predictLabel(row));
    }
}
