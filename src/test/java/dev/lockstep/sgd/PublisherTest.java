package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PublisherTest {
    /** Five stretches, the last of which ends within a word. */
    private static final int FEATURES = 20_011, STEPS_A_REFRESH = 5;

    /** Each row has the same few hundred features to choose from, so that steps meet what has not been copied yet. */
    private static Rows rows(SplittableRandom random, int size) {
        int[] offsets = IntStream.rangeClosed(0, size).map(i -> 12 * i).toArray();
        int[] indices =
                random.ints(12L * size, 0, 300).map(j -> FEATURES - 1 - 66 * j).toArray();
        double[] labels = random.ints(size, 0, 2).mapToDouble(i -> 2 * i - 1).toArray();
        return Rows.sparse(offsets, indices, random.doubles(12L * size, -1, 1).toArray(), FEATURES, labels);
    }

    private static void learn(Sgd sgd, Rows rows, int i, int how) {
        int from = rows.offset(i), to = rows.offset(i + 1);
        Row row = new Row()
                .sparse(rows.indices(), rows.doubleValues(), from, to - from)
                .label(rows.label(i));
        switch (how) {
            case 0 -> sgd.step(row);
            case 1 -> sgd.predictThenStep(row);
            case 2 ->
                sgd.step(
                        Arrays.copyOfRange(rows.indices(), from, to),
                        Arrays.copyOfRange(rows.doubleValues(), from, to),
                        rows.label(i));
            default -> sgd.train(rows, i, i + 4);
        }
    }

    @Property(tries = 20, seed = "1")
    void aSnapshotIsTheModelOfTheStepAtWhichItWasStartedAndLeavesTrainingAlone(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        boolean dual = random.nextBoolean();
        Recipe recipe = dual ? Recipe.randomDual(random, 12) : Recipe.random(random, 12);
        Sgd sgd = recipe.builder(FEATURES, Precision.DOUBLE)
                .richardson(dual ? 1 : random.nextInt(1, 4))
                .build();
        Sgd unpublished = sgd.fork();
        Publisher publisher = sgd.publisher();
        Rows rows = rows(random, 100);
        assertThat(publisher.model()).isEqualTo(sgd.model());
        for (int refresh = 0; refresh < 4; refresh++) {
            // A fork has no memory of which weights were 0.
            LinearModel expected = sgd.fork().model();
            long steps = sgd.steps();
            assertThat(publisher.refresh()).isTrue();
            for (int call = 0; call < STEPS_A_REFRESH; call++) {
                int i = random.nextInt(90), how = random.nextInt(4);
                learn(sgd, rows, i, how);
                learn(unpublished, rows, i, how);
            }
            double[] scores = new double[rows.size()], served = scores.clone();
            expected.predictInto(rows, scores);
            assertThat(publisher.model()).isEqualTo(expected);
            assertThat(publisher.predictInto(rows, served)).isEqualTo(steps).isEqualTo(publisher.steps());
            assertThat(served).containsExactly(scores, within(1e-12));
        }
        assertThat(sgd.model()).isEqualTo(unpublished.model());
    }

    private static Sgd trained(boolean dual) {
        Sgd sgd = Sgd.builder(FEATURES)
                .stepSize(StepSize.constant(0.1))
                .l2(0.01)
                .adaptive(dual)
                .build();
        sgd.publisher();
        sgd.train(rows(new SplittableRandom(1), 50));
        return sgd;
    }

    @Test
    void theOldSnapshotServesUntilTheLastStretch() {
        Sgd sgd = trained(true);
        Rows rows = rows(new SplittableRandom(2), STEPS_A_REFRESH);
        sgd.publisher().refresh();
        sgd.train(rows, 0, STEPS_A_REFRESH - 1);
        assertThat(sgd.publisher().refresh()).isFalse();
        assertThat(sgd.publisher().steps()).isZero();
        sgd.train(rows, 0, 1);
        assertThat(sgd.publisher().steps()).isEqualTo(50);
    }

    @Test
    void whateverMovesEveryWeightCompletesTheRefreshFirst() {
        double[] ones = new double[FEATURES];
        Arrays.fill(ones, 0.01);
        List<Consumer<Sgd>> calls = List.of(
                Sgd::fold,
                Sgd::reset,
                Sgd::restartAverage,
                sgd -> sgd.publisher().finishRefresh(),
                sgd -> sgd.widen(FEATURES + 100),
                sgd -> sgd.step(ones, 1),
                sgd -> sgd.train(Rows.dense(ones, FEATURES, new double[] {1})),
                sgd -> {
                    Sgd shard = sgd.fork();
                    shard.step(ones, 1);
                    sgd.merge(shard);
                });
        for (int i = 0; i < 2 * calls.size(); i++) {
            Sgd sgd = trained(i % 2 == 0);
            for (int round = 0; round < 3; round++) {
                LinearModel expected = sgd.model();
                assertThat(sgd.publisher().refresh()).isTrue();
                sgd.step(new int[] {FEATURES - 1}, new double[] {1}, 1);
                calls.get(i / 2).accept(sgd);
                assertThat(sgd.publisher().model()).as("call %d", i).isEqualTo(expected);
            }
        }
    }

    @Test
    void readingALaterModelTakesNoWeightFromTheSnapshot() {
        Sgd sgd = Sgd.builder(FEATURES).stepSize(StepSize.constant(1)).l1(0.3).build();
        sgd.publisher();
        sgd.step(new int[] {FEATURES - 1}, new double[] {1}, 1);
        sgd.publisher().refresh();
        sgd.step(new int[0], new double[0], 1);
        assertThat(sgd.model().nonZeros()).isZero();
        sgd.publisher().finishRefresh();
        assertThat(sgd.publisher().model().nonZeroFeatures()).containsExactly(FEATURES - 1);
    }

    @Test
    void aRefusedRowLeavesTheRefreshSound() {
        Sgd sgd = trained(true);
        LinearModel expected = sgd.model();
        sgd.publisher().refresh();
        for (int index : new int[] {-1, FEATURES, Integer.MAX_VALUE}) {
            assertThatExceptionOfType(RefusedRowException.class)
                    .isThrownBy(() -> sgd.step(new int[] {FEATURES - 1, index}, new double[] {1, 1}, 1));
        }
        sgd.publisher().finishRefresh();
        assertThat(sgd.publisher().model()).isEqualTo(expected);
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> sgd.publisher().predict(new Row().ones(new int[] {-1}, 0, 1)));
    }

    @Test
    void weightsThatOverflowedAreNeverServed() {
        Sgd sgd = Sgd.builder(FEATURES)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(1))
                .intercept(false)
                .build();
        sgd.step(new int[] {0}, new double[] {1}, 2);
        Publisher publisher = sgd.publisher();
        LinearModel sound = publisher.model();
        sgd.step(new int[] {7}, new double[] {1e200}, 1e200);
        assertThat(publisher.refresh()).isTrue();
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(publisher::finishRefresh);
        assertThat(publisher.model()).isEqualTo(sound);
        assertThatIllegalStateException()
                .isThrownBy(() -> publisher.probability(new Row()))
                .withMessageContaining("logistic");
        sgd.reset();
        assertThat(publisher.refresh()).isTrue();
        publisher.finishRefresh();
        assertThat(publisher.model().nonZeros()).isZero();
    }

    /**
     * Each step adds exactly 1 to a weight in each stretch, and to the intercept. A row of all those, less the intercept, scores
     * 0 by any one model, and by no mixture of two.
     */
    @Test
    @Tag("once")
    @Timeout(120)
    void severalReadersFindNoTornSnapshot() throws Exception {
        Loss rising = new Loss() {
            @Override
            public double value(double label, double score) {
                return -score;
            }

            @Override
            public double derivative(double label, double score) {
                return -1;
            }
        };
        Sgd sgd = Sgd.builder(FEATURES)
                .loss(rising)
                .stepSize(StepSize.constant(1))
                .average(Average.none())
                .build();
        int[] stepped = IntStream.range(0, 16).map(i -> 1250 * i).toArray();
        Publisher publisher = sgd.publisher();
        AtomicBoolean done = new AtomicBoolean();
        AtomicLongArray seen = new AtomicLongArray(4);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<?>> readers = new ArrayList<>();
        for (int i = 0; i < seen.length(); i++) {
            int reader = i;
            readers.add(threads.submit(() -> read(publisher, stepped, reader, seen, done)));
        }
        Row row = new Row().ones(stepped, 0, stepped.length).label(0);
        try {
            while (IntStream.range(0, seen.length()).anyMatch(i -> seen.get(i) < 200)
                    && readers.stream().noneMatch(Future::isDone)) {
                publisher.refresh();
                sgd.step(row);
            }
        } finally {
            done.set(true);
            threads.shutdown();
        }
        for (Future<?> reader : readers) {
            reader.get();
        }
        assertThat(publisher.steps()).isGreaterThanOrEqualTo(200L * (STEPS_A_REFRESH - 1));
    }

    /** The rows are long, so that a reader is often overtaken within one. It counts the snapshots that it has seen. */
    private static void read(Publisher publisher, int[] stepped, int reader, AtomicLongArray seen, AtomicBoolean done) {
        int length = 1 << 15;
        int[] indices =
                IntStream.range(0, length).map(i -> stepped[i % stepped.length]).toArray();
        double[] values = new double[length], scores = new double[2];
        Arrays.fill(values, -1.0 / length);
        Row row = new Row().sparse(indices, values, 0, length);
        Rows rows = Rows.sparse(new int[] {0, length, length}, indices, values, FEATURES, new double[2]);
        for (long last = 0; !done.get(); ) {
            if (reader < 2) {
                assertThat(publisher.predict(row)).isZero();
            } else if (reader == 2) {
                double steps = (double) publisher.predictInto(rows, scores);
                assertThat(scores).containsExactly(0, steps);
            } else {
                LinearModel model = publisher.model();
                assertThat(Arrays.stream(stepped).mapToDouble(model::weight)).containsOnly(model.intercept());
            }
            long steps = publisher.steps();
            assertThat(steps).isGreaterThanOrEqualTo(last);
            seen.addAndGet(reader, steps > last ? 1 : 0);
            last = steps;
        }
    }
}
