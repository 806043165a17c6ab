package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Trainer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Errors that grow exponentially are reported soon, and reach no one. Errors that only jump are no blow-up. */
class BlowUpTest {
    private static final int D = 40, CHANGE = 20_000;
    private static final double SAFE_STEP = 0.25 / (D + 1);

    /** The squared loss as a user would write it. */
    private record Own() implements Loss {
        @Override
        public double value(double label, double score) {
            return (score - label) * (score - label) / 2;
        }

        @Override
        public double derivative(double label, double score) {
            return score - label;
        }
    }

    /** Normal rows of a given spread, whose true weights are all 1, with noise 1. */
    private static Table rows(long seed, int size, IntToDoubleFunction spread) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[size][D];
        double[] labels = new double[size];
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < D; j++) {
                x[i][j] = spread.applyAsDouble(i) * random.nextGaussian();
                labels[i] += x[i][j];
            }
            labels[i] += random.nextGaussian();
        }
        return new Table(x, labels, new double[size]).unweighted();
    }

    private static Table tripled(long seed, int change) {
        return rows(seed, change + 3000, i -> i < change ? 1 : 3);
    }

    private static Sgd.Builder squares() {
        return Sgd.builder(D).loss(Loss.squared()).stepSize(StepSize.constant(SAFE_STEP));
    }

    private static double largestError(LinearModel model) {
        return Arrays.stream(model.weights()).map(w -> Math.abs(w - 1)).max().orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 0", "3, 1e4"})
    void itIsReportedSoonAndIsNeitherServedNorSaved(long seed, double offset, @TempDir Path folder) throws IOException {
        Table table = tripled(seed, CHANGE);
        Sgd sgd = squares().start(LinearModel.of(new double[0], offset)).build();
        Publisher publisher = sgd.publisher();
        Checkpoint checkpoint = sgd.checkpoint();
        DivergenceException thrown = catchThrowableOfType(DivergenceException.class, () -> {
            for (int i = 0; i < table.x.length; i++) {
                sgd.step(table.x[i], offset + table.labels[i]);
                if (i >= CHANGE) {
                    publisher.refresh();
                    checkpoint.retake();
                }
            }
        });
        assertThat(thrown).isNotNull();
        assertThat(thrown.step()).isEqualTo(sgd.steps()).isBetween(CHANGE + 1L, CHANGE + 800L);
        assertThat(largestError(publisher.model())).isLessThan(0.1);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(checkpoint::retake);
        checkpoint.save(folder.resolve("saved"));

        Sgd resumed = Sgd.load(folder.resolve("saved"));
        assertThat(resumed.steps()).isGreaterThan(CHANGE);
        for (int i = 0; i < 5000; i++) {
            resumed.step(table.x[i], offset + table.labels[i]);
        }
        assertThat(largestError(resumed.model())).isLessThan(0.2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dense", "float", "sparse", "own loss", "l1", "richardson", "accelerated"})
    void everyKindOfChainReportsItWithinABlock(String kind) {
        Sgd.Builder builder = switch (kind) {
            case "float" -> squares().precision(Precision.FLOAT);
            case "own loss" -> squares().loss(new Own());
            case "l1" -> squares().l1(1e-6);
            case "richardson" ->
                squares().stepSize(StepSize.constant(SAFE_STEP / 4)).richardson(3);
            case "accelerated" -> squares().accelerated(true).momentumStep(SAFE_STEP / 1000);
            default -> squares();
        };
        Sgd sgd = builder.build();
        Rows rows =
                tripled(4, 5000).rows(kind.equals("sparse"), kind.equals("float") ? Precision.FLOAT : Precision.DOUBLE);
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> sgd.train(rows))
                .satisfies(e -> assertThat(e.step()).isEqualTo(sgd.steps()).isBetween(5001L, 5800L));
        sgd.reset();
        sgd.train(rows, 0, 5000);
        assertThat(largestError(sgd.model())).isLessThan(0.4);
    }

    @Test
    void aBankLosesOnlyTheChainsThatBlowUp() {
        Rows rows = tripled(5, 2000).rows(false, Precision.DOUBLE);
        List<Chain> chains = IntStream.of(1, 4, 5)
                .mapToObj(k -> new Chain(StepSize.constant(SAFE_STEP * k / 4), 0))
                .toList();
        Bank bank = Sgd.builder(D).loss(Loss.squared()).buildBank(chains);
        bank.train(rows, 0, 3200);
        assertThat(IntStream.range(0, 3).mapToObj(bank::hasDiverged)).containsExactly(false, true, true);
        Sgd alone = squares().stepSize(chains.get(0).stepSize()).build();
        alone.train(rows, 0, 3200);
        assertThat(Table.flat(bank.model(0))).containsExactly(Table.flat(alone.model()), within(1e-10));
    }

    @Test
    void aFastOneIsRefusedBeforeItIsSure() {
        Table table = rows(6, 1000, i -> i < 900 ? 1 : 30);
        Sgd sgd = squares().build();
        Checkpoint checkpoint = sgd.checkpoint();
        for (int i = 0; checkpoint.retake(); i++) {
            sgd.step(table.x[i], table.labels[i]);
        }
        assertThat(sgd.steps()).isBetween(901L, 906L);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::toBytes);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::model);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::checkpoint);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::publisher);
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> squares().build().merge(sgd));
    }

    @Test
    void aMergePassesOnTheSuspicionOfABanksChain() {
        Rows rows = rows(6, 1000, i -> i < 900 ? 1 : 30).rows(false, Precision.DOUBLE);
        Bank bank = Sgd.builder(D).loss(Loss.squared()).buildBank(List.of(new Chain(StepSize.constant(SAFE_STEP), 0)));
        Bank shard = bank.fork();
        bank.train(rows, 0, 100);
        for (int i = 0; !shard.hasDiverged(0); i++) {
            assertThat(shard.model(0).features()).isEqualTo(D);
            shard.train(rows, i, i + 1);
        }
        assertThat(shard.steps()).as("too few to be sure").isLessThan(906);
        bank.merge(shard);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> bank.model(0));
    }

    @Test
    void aClassifiersLargeRightScoresAreNone() {
        Loss exponential = new Loss() {
            @Override
            public double value(double label, double score) {
                return Math.exp(-label * score);
            }

            @Override
            public double derivative(double label, double score) {
                return -label * value(label, score);
            }
        };
        Sgd sgd = squares()
                .loss(exponential)
                .start(LinearModel.of(new double[] {1}, 0))
                .build();
        for (int x = 40; x > 0; x -= 2) {
            sgd.step(new int[] {0}, new double[] {x}, 1);
        }
        assertThat(sgd.model().weight(0)).isCloseTo(1, within(0.01));
    }

    /** Only one weight grows, fivefold each time that its feature comes. */
    @Test
    void aSlowOneInARareFeatureIsReportedToo() {
        SplittableRandom random = new SplittableRandom(7);
        Sgd sgd = squares().build();
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> {
            for (int i = 1; i <= 200_000; i++) {
                boolean rare = i % 10_000 == 0;
                sgd.step(
                        new int[] {rare ? 0 : 1},
                        new double[] {rare ? Math.sqrt(6 / SAFE_STEP) : 1},
                        random.nextGaussian());
            }
        });
    }

    @Test
    @Tag("once")
    void theTrainerReportsItUnderAGivenStep() {
        Rows rows = rows(8, 1000, i -> 1).rows(false, Precision.DOUBLE);
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() ->
                        Trainer.of(Loss.squared()).step(9 * SAFE_STEP).passes(1).train(rows));
    }

    @Test
    void aCheckpointCarriesTheEvidenceSoFar() throws IOException {
        Rows rows = tripled(9, 2000).rows(false, Precision.DOUBLE);
        Sgd sgd = squares().build();
        sgd.train(rows, 0, 2150);
        List<Long> ends = List.of(sgd, sgd.fork(), Sgd.fromBytes(sgd.toBytes(), Loss.squared())).stream()
                .map(each -> catchThrowableOfType(DivergenceException.class, () -> each.train(rows, 2150, 5000))
                        .step())
                .toList();
        assertThat(ends).containsOnly(ends.get(0));
    }

    @ParameterizedTest
    @Tag("once")
    @ValueSource(strings = {"squared", "huber", "logistic", "hinge"})
    void oneWildRowIsNone(String name) {
        Loss loss = Loss.named(name);
        for (int seed = 0; seed < 60; seed++) {
            int wild = 1 + 17 * seed;
            Table table = rows(seed, wild + 1500, i -> 1);
            double size = Math.pow(10, 1 + seed % 7);
            table.labels[wild] *= seed % 3 == 0 ? size : 1;
            table.x[wild][0] *= seed % 3 == 1 ? size : 1;
            Arrays.setAll(table.x[wild], j -> table.x[wild][j] * (wild % 3 == 0 ? size : 1));
            Sgd sgd = squares().loss(loss).build();
            for (int i = 0; i < table.x.length; i++) {
                sgd.step(table.x[i], loss.isClassification() ? Math.signum(table.labels[i]) : table.labels[i]);
            }
            assertThat(sgd.checkpoint().retake()).isTrue();
        }
    }

    @ParameterizedTest
    @Tag("once")
    @ValueSource(strings = {"labels jump", "labels grow exponentially", "a drift begins", "heavy tails", "a far start"})
    void norAreErrorsThatAStableStepFollows(String change) {
        Table table = rows(10, 12_000, i -> 1);
        SplittableRandom random = new SplittableRandom(11);
        double[] far =
                random.doubles(change.equals("a far start") ? D : 0, -1e9, 1e9).toArray();
        Sgd sgd = squares().start(LinearModel.of(far, 0)).build();
        Checkpoint checkpoint = sgd.checkpoint();
        for (int i = 0; i < table.x.length; i++) {
            double exact = Arrays.stream(table.x[i]).sum(), late = Math.max(0, i - 8000);
            sgd.step(
                    table.x[i],
                    switch (change) {
                        case "labels jump" -> table.labels[i] * (i / 3000 % 2 == 1 ? 1e6 : 1);
                        case "labels grow exponentially" -> table.labels[i] * Math.pow(1.01, late);
                        case "a drift begins" -> exact * (1 + late / 1000);
                        case "heavy tails" -> exact + 1 / random.nextDouble(-1, 1);
                        default -> table.labels[i];
                    });
            assertThat(checkpoint.retake()).as("step %d", i).isTrue();
        }
    }
}
