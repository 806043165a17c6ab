package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SoftmaxPublisherTest {
    private static final int FEATURES = 20_000;

    private static void feed(Softmax softmax, SplittableRandom random, int rows) {
        for (int i = 0; i < rows; i++) {
            softmax.step(
                    random.ints(8, 0, 40).map(j -> j * 499).toArray(),
                    random.doubles(8).toArray(),
                    random.nextInt(softmax.classes()));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aSnapshotIsTheModelOfItsStepAndComesLittleByLittle(int chains) {
        Sgd.Builder builder = Sgd.builder(FEATURES).l2(1e-3);
        Softmax softmax = (chains == 0
                        ? builder
                        : builder.stepSize(StepSize.constant(0.1)).richardson(chains))
                .buildSoftmax(3);
        SoftmaxPublisher publisher = softmax.publisher();
        SplittableRandom random = new SplittableRandom(1);
        for (int classes : new int[] {3, 5}) {
            softmax.widenClasses(classes);
            feed(softmax, random, 50);
            SoftmaxModel then = softmax.model();
            long steps = softmax.steps();
            assertThat(publisher.refresh()).isTrue();
            feed(softmax, random, 5);
            assertThat(publisher.steps()).isLessThan(steps);
            assertThat(publisher.classes()).isEqualTo(3);
            assertThat(publisher.refresh()).isFalse();
            feed(softmax, random, 30);
            assertThat(publisher.steps()).isEqualTo(steps);
            assertThat(publisher.model()).isEqualTo(then);

            Row row = new Row().ones(new int[] {0, 499}, 0, 2);
            double[] expected = new double[classes], roomy = new double[6];
            then.probabilitiesInto(row, expected);
            publisher.probabilitiesInto(row, roomy);
            assertThat(roomy).containsExactly(Arrays.copyOf(expected, 6), within(1e-14));
            assertThat(publisher.predictClass(row)).isEqualTo(then.predictClass(row));
            assertThatIllegalArgumentException().isThrownBy(() -> publisher.scoresInto(row, new double[2]));

            Rows rows = Rows.ones(new int[] {0, 1, 3}, new int[] {998, 0, 499}, FEATURES, new double[2]);
            double[] all = new double[2 * classes], served = new double[2 * classes];
            then.probabilitiesInto(rows, all);
            assertThat(publisher.probabilitiesInto(rows, served)).isEqualTo(classes);
            assertThat(served).containsExactly(all, within(1e-14));
        }
    }

    /** All classes' scores sum to the start's, which no step changes. A reader that mixed two snapshots would see another sum. */
    @Test
    void aReaderNeverMixesTwoSnapshots() throws Exception {
        Softmax softmax = Sgd.builder(FEATURES)
                .stepSize(StepSize.constant(0.5))
                .average(Average.none())
                .buildSoftmax(4);
        SoftmaxPublisher publisher = softmax.publisher();
        CompletableFuture<Void> training = CompletableFuture.runAsync(() -> {
            SplittableRandom random = new SplittableRandom(2);
            for (int round = 0; round < 300; round++) {
                publisher.refresh();
                feed(softmax, random, 25);
            }
        });
        Row row = new Row().ones(new int[] {0, 499 * 39}, 0, 2);
        double[] scores = new double[4];
        do {
            publisher.scoresInto(row, scores);
            assertThat(Arrays.stream(scores).sum()).isCloseTo(0, within(1e-9));
        } while (!training.isDone());
        training.get();
        assertThat(publisher.steps()).isGreaterThan(7000);
    }
}
