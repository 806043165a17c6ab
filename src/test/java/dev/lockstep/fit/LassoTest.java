package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import de.bwaldvogel.liblinear.Feature;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Linear;
import de.bwaldvogel.liblinear.Parameter;
import de.bwaldvogel.liblinear.Problem;
import de.bwaldvogel.liblinear.SolverType;
import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The trainer under dual averaging. */
@Tag("once")
class LassoTest {
    private static final double L1 = 3e-3;
    private static final Rows ROWS = planted(20_000, 60, 1);
    private static final Map<List<Object>, LinearModel> OPTIMA = new HashMap<>();

    /** Every tenth of the first 60 features counts, and a row has 12. */
    private static Rows planted(int size, int features, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int[] indices = new int[12 * size];
        double[] values = random.doubles(12L * size, -1, 1).toArray(), labels = new double[size];
        for (int i = 0; i < size; i++) {
            int[] columns = random.doubles()
                    .mapToInt(u -> (int) (u * u * features))
                    .distinct()
                    .limit(12)
                    .sorted()
                    .toArray();
            double score = -0.5;
            for (int k = 0; k < 12; k++) {
                indices[12 * i + k] = columns[k];
                score += columns[k] % 10 == 0 && columns[k] < 60 ? 3 * values[12 * i + k] : 0;
            }
            labels[i] = random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1;
        }
        return Rows.sparse(
                IntStream.rangeClosed(0, size).map(i -> 12 * i).toArray(), indices, values, features, labels);
    }

    /** LIBLINEAR's optimum for labels of ±1, with the intercept unpenalised. */
    private static LinearModel exact(Rows rows, double l1) {
        Problem problem = new Problem();
        problem.l = rows.size();
        problem.n = rows.features() + 1;
        problem.bias = 1;
        problem.y = IntStream.range(0, problem.l).mapToDouble(rows::label).toArray();
        problem.x = IntStream.range(0, problem.l)
                .mapToObj(i -> IntStream.rangeClosed(rows.offset(i), rows.offset(i + 1))
                        .mapToObj(at -> at == rows.offset(i + 1)
                                ? new FeatureNode(problem.n, 1)
                                : new FeatureNode(rows.indices()[at] + 1, Table.value(rows, at)))
                        .toArray(Feature[]::new))
                .toArray(Feature[][]::new);
        Parameter parameter = new Parameter(SolverType.L1R_LR, 1 / (l1 * problem.l), 1e-4);
        parameter.setRegularizeBias(false);
        Linear.disableDebugOutput();
        var model = Linear.train(problem, parameter);
        double[] weights = Arrays.stream(model.getFeatureWeights())
                .map(w -> w * model.getLabels()[0])
                .toArray();
        return LinearModel.of(Arrays.copyOf(weights, rows.features()), weights[rows.features()]);
    }

    private static double objective(LinearModel model, Rows rows, double l1) {
        return Metrics.of(model, Loss.logistic(), rows).loss()
                + l1 * Arrays.stream(model.weights()).map(Math::abs).sum();
    }

    private static void assertNearOptimum(Fit fit, Rows rows, double l1, double share) {
        LinearModel exact = OPTIMA.computeIfAbsent(List.of(rows, l1), key -> exact(rows, l1));
        double optimum = objective(exact, rows, l1), reached = objective(fit.model(), rows, l1);
        assertThat(reached).isBetween((1 - 1e-4) * optimum, (1 + share) * optimum);
        assertThat(fit.evaluate(rows).loss() + fit.penalty()).isCloseTo(reached, within(1e-12));
        assertThat((double) fit.model().nonZeros()).isLessThanOrEqualTo(1.3 * exact.nonZeros());
    }

    private static Trainer lasso() {
        return Trainer.logistic().l1(L1).scale(false);
    }

    @ParameterizedTest
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
    @CsvSource({"a9a.gz, 1e-3", "a9a.gz, 1e-4", "reuters_moneyfx.train.gz, 1e-4"})
    @Tag("slow")
    void publicDataComesWithinAThousandthOfLiblinear(String name, double l1) throws IOException {
        Path file = Path.of(System.getenv("LOCKSTEP_DATA"), name);
        try (LibSvm reader = LibSvm.open(new GZIPInputStream(Files.newInputStream(file)), name, 1 << 20)) {
            Rows rows = reader.readAll();
            Fit fit = Trainer.logistic().l1(l1).scale(false).train(rows);
            assertNearOptimum(fit, rows, l1, 1e-3);
            assertThat(fit.converged()).isTrue();
        }
    }

    @Test
    @Tag("slow")
    void theChosenStepReachesTheOptimumAloneInShardsAndUnadapted() {
        for (Trainer trainer : List.of(
                lasso(),
                lasso().threads(3, ForkJoinPool.commonPool()),
                lasso().adaptive(false),
                lasso().precision(Precision.FLOAT))) {
            Fit fit = trainer.train(ROWS);
            assertNearOptimum(fit, ROWS, L1, 1e-3);
            assertThat(fit.warnings()).isEmpty();
            assertThat(fit.trials()).anyMatch(trial -> trial.step() == fit.step());
        }
        assertThat(lasso().passes(1).train(ROWS).adaptive()).isTrue();
        assertThat(lasso().passes(1).adaptive(false).train(ROWS).adaptive()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 9, 21})
    void itMakesThePassesThatAreAskedFor(int passes) {
        Rows rows = planted(500, 60, 2), wide = planted(500, 5000, 3);
        assertThat(lasso().passes(passes).trace(true).train(rows).steps()).isEqualTo(500L * passes);
        assertThat(Trainer.logistic()
                        .adaptive(true)
                        .passes(passes)
                        .trace(true)
                        .train(wide)
                        .steps())
                .isEqualTo(500L * passes);
    }

    @Test
    void aGivenStepIsTheOnlineOptimizers() {
        for (boolean adaptive : new boolean[] {false, true}) {
            Trainer trainer =
                    lasso().l2(0.01).step(0.1).passes(1).order(Order.GIVEN).average(Average.linear());
            Sgd sgd = Sgd.builder(60)
                    .stepSize(StepSize.constant(0.1))
                    .l1(L1)
                    .l2(0.01)
                    .adaptive(adaptive)
                    .average(Average.linear())
                    .build();
            sgd.train(ROWS);
            Fit fit = (adaptive ? trainer.adaptive(true) : trainer).train(ROWS);
            assertThat(Table.flat(fit.model())).containsExactly(Table.flat(sgd.model()), within(1e-10));
        }
    }

    @Test
    void aStreamComesNearTheOptimumToo() throws IOException {
        for (int threads = 1; threads <= 2; threads++) {
            Fit fit = lasso().threads(threads, Runnable::run).passes(2).stream(
                    sink -> List.of(ROWS, ROWS).forEach(sink));
            assertNearOptimum(fit, ROWS, L1, 5e-3);
            assertThat(fit.converged()).isTrue();
        }
    }

    /** Orthogonal columns of ±1 have the optimum soft(the true weight, λ₁) / (1 + λ₂), whatever the labels' size. */
    @ParameterizedTest
    @ValueSource(doubles = {1e-4, 1, 1e6})
    void theElasticNetMatchesItsClosedForm(double size) {
        double[] truth = {3, -1, 0.3, 0, -0.1, 2}, values = new double[6 * 4096], labels = new double[4096];
        for (int at = 0; at < values.length; at++) {
            values[at] = (((at / 6) >> (at % 6)) & 1) * 2 - 1;
            labels[at / 6] += size * (truth[at % 6] * values[at] + 1);
        }
        Fit fit = Trainer.of(Loss.squared()).l1(0.5 * size).l2(1).train(Rows.dense(values, 6, labels));
        assertThat(Arrays.stream(Table.flat(fit.model())).map(w -> w / size).toArray())
                .containsExactly(new double[] {1.25, -0.25, 0, 0, 0, 0.75, 6}, within(0.02));
        assertThat(fit.model().nonZeroFeatures()).containsExactly(0, 1, 5);
        assertThat(fit.converged()).isTrue();
    }

    @Test
    void aFitIsSavedSmallAndResumes(@TempDir Path folder) throws IOException {
        Rows rows = planted(5000, 50_000, 4);
        Fit fit = Trainer.logistic().l1(1e-3).scale(false).train(rows);
        Path file = folder.resolve("model");
        fit.withoutState().save(file);
        assertThat(Files.size(file)).isLessThan(400 + 12L * fit.model().nonZeros());
        assertThat(LinearModel.load(file)).isEqualTo(fit.model());
        fit.save(file);
        Fit resumed = Trainer.resuming(Fit.load(file)).train(rows);
        assertThat(resumed.model()).isEqualTo(Trainer.resuming(fit).train(rows).model());
        assertNearOptimum(resumed, rows, 1e-3, 1e-3);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(fit).l1(1))
                .withMessageContaining("l1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(fit).adaptive(false))
                .withMessageContaining("adaptive");
    }

    @Test
    void theVerdictWeighsThePenaltyToo() {
        Fit far = lasso().step(1e-4).passes(1).train(ROWS);
        double optimum = objective(exact(ROWS, L1), ROWS, L1), reached = objective(far.model(), ROWS, L1);
        assertThat(far.converged()).isFalse();
        double told = Double.parseDouble(far.warnings().get(0).replaceAll(".*about ([\\d.]+)%.*", "$1"));
        assertThat(told).isCloseTo(100 * (1 - optimum / reached), withinPercentage(50));
        assertThat(Trainer.logistic().l1(100).train(ROWS))
                .matches(fit -> fit.converged() && fit.model().nonZeros() == 0);
        Rows wide = planted(2000, 20_000, 5);
        Fit finished = Trainer.logistic().l1(1e-4).scale(false).train(wide);
        assertNearOptimum(finished, wide, 1e-4, 2.5e-3);
        assertThat(finished.converged()).isTrue();
        assertThat(Trainer.logistic()
                        .l1(1e-4)
                        .scale(false)
                        .step(0.1)
                        .passes(2)
                        .train(wide)
                        .converged())
                .isFalse();
    }

    @Test
    void adaptiveStepsWithNoPenaltyStopBeforeTheyOverfit() {
        Rows train = planted(4000, 3000, 6), test = planted(20_000, 3000, 7);
        assertThat(Trainer.logistic().adaptive(true).train(train).evaluate(test).loss())
                .isLessThan(
                        1.03 * Trainer.logistic().train(train).evaluate(test).loss());
    }

    @Test
    void whatDoesNotGoWithItIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> lasso().decay(0.5).train(ROWS))
                .withMessageContainingAll("decay", "l1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.logistic().adaptive(true).richardson(2).stream(sink -> sink.accept(ROWS)))
                .withMessageContainingAll("richardson", "adaptive");
    }
}
