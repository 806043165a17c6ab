package dev.lockstep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    private static final int FEATURES = 54;

    @Test
    void inANewJvmItSucceedsAndRealRowsThenAllocateNothing() throws IOException {
        String output = new String(
                Jvm.start(List.of(), WarmUpTest.class).getInputStream().readAllBytes(), UTF_8);
        assertThat(output).contains("1 chains: true, 0 bytes", "3 chains: true, 0 bytes");
    }

    public static void main(String[] arguments) {
        Table table = Table.random(new SplittableRandom(1), 50, FEATURES);
        List<Rows> forms = List.of(table.rows(false, Precision.DOUBLE), table.rows(true, Precision.DOUBLE));
        for (int chains : new int[] {1, 3}) {
            Sgd sgd = new Recipe()
                    .builder(FEATURES, Precision.DOUBLE)
                    .richardson(chains)
                    .build();
            boolean settled = sgd.warmUp();
            Row row = new Row();
            LongSupplier work = () -> {
                for (int form = 0; form < forms.size(); form++) {
                    sgd.train(forms.get(form));
                    sgd.step(Table.view(forms.get(form), 0, row));
                    sgd.predictThenStep(row);
                }
                return sgd.steps();
            };
            // The JVM allocates now and then as it links and interns. Five calls are far too few to compile a kernel.
            long least = Long.MAX_VALUE;
            for (int call = 0; call < 5; call++) {
                least = Math.min(least, Workloads.bytesAllocatedBy(work));
            }
            System.out.println(chains + " chains: " + settled + ", " + least + " bytes");
        }
    }

    @Test
    @Tag("once")
    void itFailsOnALossThatAllocatesAndLeavesTheOptimizerAsItWas() {
        double[][] escaped = new double[1][];
        Loss wasteful = new Loss() {
            @Override
            public double value(double label, double score) {
                return Loss.squared().value(label, score);
            }

            @Override
            public double derivative(double label, double score) {
                escaped[0] = new double[] {score - label};
                return escaped[0][0];
            }
        };
        Sgd sgd = Sgd.builder(1).loss(wasteful).stepSize(StepSize.constant(0.1)).build();
        sgd.step(new double[] {1}, 2);
        byte[] before = sgd.toBytes();
        assertThat(sgd.warmUp()).isFalse();
        assertThat(sgd.toBytes()).isEqualTo(before);
    }
}
