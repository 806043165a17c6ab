package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class LongRunTest {
    @Test
    @Tag("slow")
    void aFloatAverageDoesNotStall() {
        SplittableRandom random = new SplittableRandom(1);
        Table table = Table.random(random, 10_000, 19).unweighted();
        Arrays.setAll(table.labels, i -> table.x[i][0] - table.x[i][1] + random.nextGaussian() > 0 ? 1 : -1);
        double[] wide = train(table, Precision.DOUBLE);
        assertThat(wide[0]).isGreaterThan(1);
        assertThat(train(table, Precision.FLOAT)).containsExactly(wide, within(1e-5));
    }

    private static double[] train(Table table, Precision precision) {
        Rows rows = table.rows(false, precision);
        Sgd sgd = new Recipe().builder(table.features, precision).build();
        while (sgd.steps() < 100_000_000) {
            sgd.train(rows);
        }
        return Table.flat(sgd.model());
    }
}
