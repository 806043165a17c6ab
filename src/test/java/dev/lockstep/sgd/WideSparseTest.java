package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Over wide weights, training looks ahead at rows that have not been checked yet. */
class WideSparseTest {
    private static final int WIDE = 1 << 19, USED = 12, SIZE = 40, BAD = 29;

    @ParameterizedTest
    @ValueSource(ints = {-1, WIDE, Integer.MAX_VALUE, Integer.MIN_VALUE})
    void aBadIndexOrOffsetAheadIsRefusedInItsTurn(int wrong) {
        Table table = Table.random(new SplittableRandom(1), SIZE, USED);
        Literal literal = new Literal(new Recipe(), USED);
        IntStream.range(0, BAD).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
        for (boolean inOffsets : new boolean[] {false, true}) {
            Rows narrow = table.rows(true, Precision.DOUBLE);
            int[] offsets = IntStream.rangeClosed(0, SIZE).map(narrow::offset).toArray();
            Rows rows = Rows.sparse(offsets, narrow.indices(), narrow.doubleValues(), WIDE, table.labels)
                    .withWeights(table.weights);
            if (inOffsets) {
                offsets[BAD + 1] = wrong;
            } else {
                rows.indices()[offsets[BAD]] = wrong;
            }
            Sgd sgd = new Recipe().builder(WIDE, Precision.DOUBLE).build();
            Bank bank = new Recipe().bank(WIDE, Precision.DOUBLE, 2);
            for (Optimizer optimizer : new Optimizer[] {sgd, bank}) {
                assertThatExceptionOfType(RefusedRowException.class)
                        .isThrownBy(() -> optimizer.train(rows))
                        .extracting(RefusedRowException::row)
                        .isEqualTo(BAD);
                LinearModel model = optimizer instanceof Sgd ? sgd.model() : bank.model(0);
                assertThat(Table.flat(Arrays.copyOf(model.weights(), USED), model.intercept()))
                        .containsExactly(literal.estimate(), within(1e-12));
            }
        }
    }
}
