package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class StepChangeTest {
    @Property(tries = 40, seed = "1")
    void plainStepsGoOnAsTheLiteralRecursionDoes(@ForAll long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        int d = random.nextInt(1, 20);
        double l2 = random.nextBoolean() ? 0 : 0.3, step = 0.01;
        Table table = Table.random(random, 300, d).unweighted();
        Rows rows = table.rows(random.nextBoolean(), Precision.DOUBLE);
        Sgd sgd = Sgd.builder(d).stepSize(StepSize.constant(step)).l2(l2).build();
        double[] theta = new double[d + 1], sum = new double[d + 1];
        for (int i = 0; i < 300; i++) {
            if (i % 100 == 50) {
                step = random.nextDouble(0.001, 1);
                sgd.setStepSize(StepSize.constant(step));
                sgd = Sgd.fromBytes(sgd.toBytes(), Loss.logistic());
            }
            sgd.train(rows, i, i + 1);
            double[] x = Table.flat(table.x[i], 1);
            double g = Loss.logistic()
                    .derivative(
                            table.labels[i],
                            IntStream.rangeClosed(0, d)
                                    .mapToDouble(j -> theta[j] * x[j])
                                    .sum());
            for (int j = 0; j <= d; j++) {
                theta[j] = (j < d ? 1 - step * l2 : 1) * theta[j] - step * g * x[j];
                sum[j] += theta[j] / 301;
            }
        }
        assertThat(Table.flat(sgd.model())).containsExactly(sum, within(1e-10));
    }

    @Test
    void everyRuleKeepsItsWeightsAndThenTakesTheNewStep() {
        Table table = Table.random(new SplittableRandom(1), 400, 9).unweighted();
        Rows rows = table.rows(false, Precision.DOUBLE);
        List<UnaryOperator<Sgd.Builder>> rules = List.of(
                it -> it.l1(0.02).l2(0.1),
                it -> it.l1(0.02).adaptive(true),
                it -> it.richardson(3),
                it -> it.accelerated(true),
                it -> it.precision(Precision.FLOAT));
        for (UnaryOperator<Sgd.Builder> rule : rules) {
            Sgd sgd = rule.apply(Sgd.builder(9).loss(Loss.squared()).stepSize(StepSize.constant(0.01)))
                    .build();
            sgd.train(rows, 0, 399);
            Sgd changed = sgd.fork();
            changed.setStepSize(StepSize.constant(0.0025));
            assertThat(Table.flat(changed.model())).containsExactly(Table.flat(sgd.model()), within(1e-7));
            assertThat(changed.model().nonZeros()).isEqualTo(sgd.model().nonZeros());
            double[] weights = new double[9], kept = new double[9];
            double before = sgd.copyIterateInto(weights);
            assertThat(changed.copyIterateInto(kept)).isCloseTo(before, within(1e-12));
            assertThat(kept).containsExactly(weights, within(1e-7));
            Sgd resting = sgd.fork();
            resting.setStepSize(StepSize.constant(1e-300));
            List.of(sgd, changed, resting).forEach(it -> it.train(rows, 399, 400));
            double rest = resting.copyIterateInto(kept);
            assertThat(changed.copyIterateInto(kept) - rest)
                    .isCloseTo((sgd.copyIterateInto(kept) - rest) / 4, withinPercentage(0.1));
        }
    }

    @Test
    void aStepThatTheBuilderWouldRefuseChangesNothing() {
        Sgd sgd = Sgd.builder(2).stepSize(StepSize.constant(0.1)).l2(1).build(),
                lasso = Sgd.builder(2).stepSize(StepSize.constant(0.1)).l1(1).build();
        byte[] before = sgd.toBytes();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> sgd.setStepSize(StepSize.constant(2)))
                .withMessageContaining("l2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> lasso.setStepSize(StepSize.decaying(1, 0.5)))
                .withMessageContaining("decay");
        assertThat(sgd.toBytes()).isEqualTo(before);
    }
}
