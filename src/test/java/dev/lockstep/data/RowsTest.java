package dev.lockstep.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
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
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rows.concat(List.of(inner, Rows.dense(new double[1], 1, new double[1]))))
                .withMessageContaining("must all be sparse");
    }
}
