package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Table;
import dev.lockstep.data.Order;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("once")
class AcceleratedTrainingTest {
    private static Trainer trainer() {
        return Trainer.of(Loss.squared()).accelerated(true);
    }

    /** Noiseless rows whose variances fall as i⁻⁴, turned so that no scale for each column mends that. */
    private static Rows illConditioned(int size, long seed) {
        int d = 30;
        SplittableRandom random = new SplittableRandom(seed);
        double[] values = new double[size * d], labels = new double[size], turn = new double[d * d];
        Arrays.setAll(turn, at -> Math.cos(Math.PI * (Math.floorDiv(at, d) + 0.5) * (at % d + 0.5) / d));
        for (int at = 0; at < values.length; at++) {
            int row = at / d, i = at % d;
            double part = random.nextGaussian() / Math.pow(i + 1, 2);
            labels[row] += part;
            for (int j = 0; j < d; j++) {
                values[row * d + j] += part * turn[i * d + j];
            }
        }
        return Rows.dense(values, d, labels);
    }

    @Test
    void aStreamWithBothStepsChosenBeatsAPlainOne() throws IOException {
        Rows rows = illConditioned(20_000, 1), test = illConditioned(1000, 2);
        RowSource source = sink -> List.of(rows, illConditioned(10_000, 3)).forEach(sink);
        Fit plain = trainer().accelerated(false).stream(source), fast = trainer().stream(source);
        assertThat(fast.evaluate(test).loss()).isLessThan(plain.evaluate(test).loss() / 5);
        assertThat(plain.momentumStep()).isEmpty();
        assertThat(fast.momentumStep().orElseThrow()).isBetween(1e-9, fast.step() / 30);
        assertThat(fast.trials())
                .extracting(Fit.Trial::step)
                .doesNotHaveDuplicates()
                .contains(fast.step());
    }

    @Test
    void aRareColumnLowersTheUsualMomentumButNotAGivenOne() {
        SplittableRandom random = new SplittableRandom(1);
        double[] values = new double[2 * 2000], labels = new double[2000];
        Arrays.setAll(values, at -> at % 2 == 0 ? random.nextGaussian() : at == 1 ? 1 : 0);
        Arrays.setAll(labels, i -> values[2 * i] + 0.1 * random.nextGaussian());
        Rows rows = Rows.dense(values, 2, labels);
        Fit fit = trainer().step(0.15).train(rows);
        assertThat(fit.evaluate(rows).rmse()).isLessThan(0.11);
        assertThat(fit.momentumStep().orElseThrow()).isLessThan(0.15 / 3 / 2);
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> trainer().step(0.15).momentumStep(0.05).train(rows));
        assertThat(trainer().step(0.15).momentumStep(0.05).passes(4).train(rows).warnings())
                .singleElement()
                .asString()
                .contains("smaller momentum step");
    }

    @ParameterizedTest
    @EnumSource(names = "WRONG_ENTRIES", mode = EnumSource.Mode.EXCLUDE)
    void noisyAndAwkwardTablesStillReachTheOptimum(Awkward kind) {
        Awkward.Drawn drawn = kind.draw(Loss.squared(), 2000, 1, false);
        double exact = Newton.meanLoss(
                drawn.plain(),
                drawn.labels(),
                Loss.squared(),
                Newton.solve(drawn.plain(), drawn.labels(), Loss.squared()));
        Fit fit = trainer().intercept(kind.hasIntercept()).train(drawn.rows());
        assertThat(fit.evaluate(drawn.rows()).loss()).isCloseTo(exact, withinPercentage(2));
        assertThat(fit.converged()).isTrue();
    }

    @Test
    void aGivenStepIsTheOptimizerAndResumesWithTheSameBits(@TempDir Path folder) throws IOException {
        Rows rows = illConditioned(200, 1);
        Supplier<Trainer> given = () -> trainer().step(0.01).scale(false).order(Order.GIVEN);
        Sgd sgd = Sgd.builder(30)
                .loss(Loss.squared())
                .accelerated(true)
                .stepSize(StepSize.constant(0.01))
                .build();
        sgd.train(rows);
        assertThat(Table.flat(given.get().passes(1).train(rows).model()))
                .containsExactly(Table.flat(sgd.model()), within(1e-12));
        given.get().momentumStep(1e-5).passes(2).train(rows).save(folder.resolve("model"));
        Fit loaded = Fit.load(folder.resolve("model"));
        assertThat(Trainer.resuming(loaded).passes(3).train(rows).model())
                .isEqualTo(given.get().momentumStep(1e-5).passes(5).train(rows).model());
        assertThat(Trainer.resuming(loaded)
                        .step(0.031)
                        .passes(1)
                        .train(rows)
                        .momentumStep()
                        .orElseThrow())
                .isCloseTo(0.001, within(1e-15));
        assertThat(Trainer.resuming(loaded).chooseStep().passes(1).train(rows).momentumStep())
                .isPresent();
        Fit chosen = trainer().passes(1).train(rows);
        assertThat(Trainer.resuming(chosen).momentumStep(1e-6).train(rows).momentumStep())
                .hasValue(1e-6);
        assertThat(Trainer.resuming(chosen).momentumStep(1e-6).stream(sink -> sink.accept(rows))
                        .momentumStep())
                .hasValue(1e-6);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> trainer().momentumStep(1).train(rows))
                .withMessageContaining("given with a momentum step");
    }
}
