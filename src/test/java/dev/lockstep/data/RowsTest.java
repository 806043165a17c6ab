package dev.lockstep.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Table;
import dev.lockstep.sgd.LinearModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class RowsTest {
    @Test
    void concatKeepsEntriesLabelsAndWeightsAndTakesTheLargestWidth() {
        Rows inner = Rows.sparse(
                new int[] {1, 3, 3}, new int[] {9, 0, 1, 9}, new double[] {9, 4, 5, 9}, 2, new double[] {1, 2});
        Rows weighted = Rows.sparse(new int[] {0, 1}, new int[] {6}, new double[] {7}, 8, new double[] {3})
                .withWeights(new double[] {0.5});
        Rows all = Rows.concat(List.of(inner, weighted));
        assertThat(all.features()).isEqualTo(8);
        assertThat(IntStream.rangeClosed(0, 3).map(all::offset)).containsExactly(0, 2, 2, 3);
        assertThat(all.indices()).containsExactly(0, 1, 6);
        assertThat(all.doubleValues()).containsExactly(4, 5, 7);
        assertThat(IntStream.range(0, 3).mapToDouble(all::label)).containsExactly(1.0, 2.0, 3.0);
        assertThat(IntStream.range(0, 3).mapToDouble(all::weight)).containsExactly(1.0, 1.0, 0.5);
    }

    @Test
    void concatTakesAnyMixOfStoragesPrecisionsAndWidths() {
        SplittableRandom random = new SplittableRandom(1);
        LinearModel model = LinearModel.of(random.doubles(5, -1, 1).toArray(), 0);
        for (int mix = 0; mix < 64; mix++) {
            List<Rows> blocks = new ArrayList<>();
            List<Double> scores = new ArrayList<>();
            for (int bits = mix, width = 3; width <= 5; width++, bits >>= 2) {
                Precision precision = (bits & 2) == 0 ? Precision.DOUBLE : Precision.FLOAT;
                Table table = Table.random(random, 4, width).in(precision);
                blocks.add(table.rows((bits & 1) != 0, precision));
                Arrays.stream(table.x).forEach(row -> scores.add(model.predict(Arrays.copyOf(row, 5))));
            }
            Rows all = Rows.concat(blocks);
            assertThat(all.isSparse()).isEqualTo((mix & 0b010101) != 0);
            assertThat(all.precision() == Precision.FLOAT).isEqualTo((mix & 0b101010) == 0b101010);
            assertThat(all.size()).isEqualTo(12);
            for (int i = 0; i < 12; i++) {
                assertThat(model.predict(all, i)).isCloseTo(scores.get(i), within(1e-14));
                assertThat(all.label(i)).isEqualTo(blocks.get(i / 4).label(i % 4));
                assertThat(all.weight(i)).isEqualTo(blocks.get(i / 4).weight(i % 4));
            }
        }
    }
}
