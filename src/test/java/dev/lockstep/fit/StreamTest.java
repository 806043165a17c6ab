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
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class StreamTest {
    @Test
    void aLongStreamLearnsTheModelAndLosesOnlyABoundedSample() throws IOException {
        Fit fit = Trainer.logistic().trace(true).stream(
                sink -> IntStream.range(0, 70).forEach(block -> sink.accept(Planted.rows(10_000, block))));
        assertThat(fit.rows()).isEqualTo(700_000);
        assertThat(fit.steps()).isEqualTo(650_000);
        assertThat(Planted.excess(fit)).isLessThan(3e-4);
        assertThat(fit.heldOut().orElseThrow().loss())
                .isCloseTo(fit.evaluate(Planted.rows(50_000, 99)).loss(), within(0.01));
        assertThat(fit.warnings()).noneMatch(warning -> warning.contains("drifting"));
        assertThat(fit.curve()).hasSizeBetween(5, 15);
    }

    @Test
    void aStreamOfOneBlockIsTrainedAsInMemory() throws IOException {
        for (Rows rows : List.of(Seeded.stored("short-stream"), Planted.rows(30, 1), Planted.rows(5000, 2))) {
            Fit fit = Trainer.logistic().stream(sink -> sink.accept(rows));
            assertThat(Table.flat(fit.model()))
                    .isEqualTo(Table.flat(Trainer.logistic().train(rows).model()));
            assertThat(fit.passes()).isEqualTo(Trainer.logistic().train(rows).passes());
            assertThat(fit.heldOut().orElseThrow().loss()).isPositive();
            assertThat(fit.warnings()).isEmpty();
        }
        Rows rows = Seeded.stored("short-stream");
        assertThat(Trainer.logistic().stream(sink -> sink.accept(rows))
                        .evaluate(Seeded.stored("short-stream.t"))
                        .loss())
                .isLessThan(0.466);
    }

    @Test
    void laterPassesLeaveOutTheSameRows() throws IOException {
        RowSource source = Planted.inBlocks(Planted.rows(3000, 1), 500);
        long once = Trainer.logistic().step(0.05).stream(source).steps();
        assertThat(once).isBetween(2600L, 2800L);
        assertThat(Trainer.logistic().step(0.05).passes(3).stream(source).steps())
                .isEqualTo(3 * once);
    }

    @Test
    void theModelWidensAndScalesFeaturesThatComeLate() throws IOException {
        SplittableRandom random = new SplittableRandom(2);
        Fit fit = Trainer.of(Loss.squared()).stream(sink -> {
            for (int block = 0; block < 30; block++) {
                double[] values = random.doubles(1000, -1000, 1000).toArray();
                int[] indices = random.ints(1000, 0, Math.min(block + 1, 5))
                        .map(j -> 1000 * j)
                        .toArray();
                double[] labels = IntStream.range(0, 1000)
                        .mapToDouble(i -> values[i] * (1 + indices[i] / 1000.0))
                        .toArray();
                sink.accept(Rows.sparse(
                        IntStream.rangeClosed(0, 1000).toArray(),
                        indices,
                        values,
                        1000 * Math.min(block, 4) + 1,
                        labels));
            }
        });
        assertThat(fit.model().features()).isEqualTo(4001);
        // The linear average still counts the steps before a feature came: 2% of its weight for the last.
        IntStream.range(0, 5)
                .forEach(j -> assertThat(fit.model().weight(1000 * j)).isCloseTo(1 + j, withinPercentage(3)));
    }

    @Test
    void sortedOrDriftingRowsAreNoticedAndRandomOnesAreNot() throws IOException {
        Rows rows = Planted.rows(4000, 3);
        assertThat(warnings(Planted.sortedBy(rows, rows::label))).anyMatch(warning -> warning.contains("their labels"));
        assertThat(warnings(Planted.sortedBy(rows, i -> rows.doubleValues()[4 * i + 3])))
                .anyMatch(warning -> warning.contains("drifting"));
        for (int seed = 0; seed < 100; seed++) {
            assertThat(warnings(Planted.rows(100 + 20 * seed, seed)))
                    .noneMatch(warning -> warning.contains("drifting"));
        }
    }

    private static List<String> warnings(Rows rows) throws IOException {
        return Trainer.logistic().step(0.01).stream(Planted.inBlocks(rows, 500)).warnings();
    }

    @Test
    void theLargerLabelIsPositiveEvenIfItComesLate() throws IOException {
        Rows rows = Planted.rows(20_000, 4);
        Rows smaller = Planted.pick(
                rows,
                IntStream.range(0, 20_000)
                        .filter(i -> rows.label(i) == 1)
                        .limit(1000)
                        .toArray());
        RowSource source = sink -> List.of(smaller, rows, rows, rows).forEach(sink);
        Fit fit = Trainer.logistic().stream(source);
        assertThat(fit.positiveLabel()).hasValue(2);
        assertThat(Planted.excess(fit)).isLessThan(0.01);
        assertThat(Planted.excess(Trainer.resuming(fit).train(rows))).isLessThan(0.01);
        Rows withThird = rows.withLabels(IntStream.range(0, rows.size())
                .mapToDouble(i -> rows.label(i) == 2 ? 2 : 1 + i % 2 * 2)
                .toArray());
        assertThat(Planted.excess(Trainer.resuming(fit).positiveLabel(2).train(withThird)))
                .isLessThan(0.01);
        assertThatExceptionOfType(RefusedLabelException.class)
                .isThrownBy(() -> Trainer.logistic().stream(sink -> sink.accept(smaller)))
                .withMessageContaining("one class only");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.logistic().order(Order.SHUFFLE).stream(source))
                .withMessageContaining("cannot be reordered");
    }

    @Test
    void aHeadThatIsUnlikeTheRestDoesNotKeepTheScale() throws IOException {
        Rows head = Planted.rows(3000, 7);
        double[] labels =
                IntStream.range(0, head.size()).mapToDouble(head::label).toArray();
        for (double factor : new double[] {0, 1e-4, 1e4}) {
            Rows odd = Rows.dense(
                    Arrays.stream(head.doubleValues())
                            .map(value -> factor * value)
                            .toArray(),
                    4,
                    labels);
            Fit fit = Trainer.logistic().stream(sink -> {
                sink.accept(odd);
                IntStream.range(0, 20).forEach(block -> sink.accept(Planted.rows(3000, block)));
            });
            assertThat(Planted.excess(fit)).as("a head times %g", factor).isLessThan(2e-3);
        }
    }

    @Test
    void aColumnMayChangeItsSizeAnywhereInABlock() throws IOException {
        for (double factor : new double[] {1e-3, 1e3}) {
            for (int head = 4000; head < 6000; head += 333) {
                SplittableRandom random = new SplittableRandom(head);
                double[] x = random.doubles(4 * 30_000, -1, 1).toArray(), labels = new double[30_000];
                for (int i = 0; i < labels.length; i++) {
                    x[4 * i] *= i < head ? factor : 1;
                    labels[i] = x[4 * i] - x[4 * i + 1] + 0.1 * random.nextGaussian();
                }
                Fit fit = Trainer.of(Loss.squared()).stream(Planted.inBlocks(Rows.dense(x, 4, labels), 2000));
                assertThat(Table.flat(fit.model()))
                        .as("%d rows times %g", head, factor)
                        .containsExactly(new double[] {1, -1, 0, 0, 0}, within(0.01));
            }
        }
    }

    @Test
    void blocksOfOneRowTrainAsLargeOnesDo() throws IOException {
        Rows rows = Planted.rows(5000, 5);
        assertThat(Table.flat(
                        Trainer.logistic().stream(Planted.inBlocks(rows, 1)).model()))
                .containsExactly(
                        Table.flat(Trainer.logistic().stream(Planted.inBlocks(rows, 1000))
                                .model()),
                        within(1e-9));
    }

    @Test
    void aSourceThatRunsDryAfterOnePassIsRefused() {
        Iterator<Rows> once =
                List.of(Planted.rows(1000, 6), Planted.rows(100, 7)).iterator();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.logistic().passes(2).stream(once::forEachRemaining))
                .withMessageContaining("rows in pass 2 is 0");
    }
}
