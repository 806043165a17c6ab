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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With 512-bit vectors, long rows in a block of over 32 MiB have a loop of their own. */
class StreamedRowsTest {
    private static final int FEATURES = 771, ROWS = 11_000, VALID = 40;

    @ParameterizedTest
    @CsvSource({"DOUBLE, DOUBLE", "FLOAT, DOUBLE", "FLOAT, FLOAT"})
    void followTheRecursionUpToARefusedRow(Precision values, Precision weights) {
        Table table = Table.random(new SplittableRandom(1), VALID, FEATURES)
                .in(values)
                .unweighted();
        Rows start = table.rows(false, values);
        double[] labels = Arrays.copyOf(table.labels, ROWS);
        labels[VALID] = Double.NaN;
        Rows rows = values == Precision.DOUBLE
                ? Rows.dense(Arrays.copyOf(start.doubleValues(), ROWS * FEATURES), FEATURES, labels)
                : Rows.dense(Arrays.copyOf(start.floatValues(), ROWS * FEATURES), FEATURES, labels);

        Sgd sgd = new Recipe().builder(FEATURES, weights).build();
        sgd.train(rows, 0, 25);
        assertThat(sgd.steps()).isEqualTo(25);
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> sgd.train(rows, 25, ROWS))
                .extracting(RefusedRowException::row)
                .isEqualTo(VALID);

        Literal literal = new Literal(new Recipe(), FEATURES);
        for (int i = 0; i < VALID; i++) {
            literal.step(table.x[i], table.labels[i], 1);
        }
        assertThat(Table.flat(sgd.model()))
                .containsExactly(literal.estimate(), within(weights == Precision.DOUBLE ? 1e-11 : 1e-4));
    }
}
