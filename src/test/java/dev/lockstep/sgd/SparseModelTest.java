package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Table;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.simd.Jit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class SparseModelTest {
    private static final int FEATURES = 8000;

    @TempDir
    Path folder;

    /** A thousand is the most that a sparse model of this width holds. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 64, 999, 1000, 4000})
    void itActsAsAllItsWeightsWould(int nonZeros) throws IOException {
        SplittableRandom random = new SplittableRandom(nonZeros);
        double[] weights = new double[FEATURES];
        int[] columns =
                random.ints(1, FEATURES).distinct().limit(nonZeros).sorted().toArray();
        Arrays.stream(columns).forEach(j -> weights[j] = random.nextDouble(-1, 1));
        weights[0] = -0.0;
        LinearModel model = LinearModel.of(weights, 0.5);
        assertThat(model.weights()).isEqualTo(weights);
        assertThat(IntStream.range(0, FEATURES).mapToDouble(model::weight).toArray())
                .isEqualTo(weights);
        assertThat(model.nonZeroFeatures()).isEqualTo(columns).hasSize(model.nonZeros());
        Table table = Table.random(random, 5, FEATURES).roundedToFloat();
        double[] scores = new double[5];
        double[] expected = Arrays.stream(table.x)
                .mapToDouble(x -> Literal.score(Table.flat(weights, 0.5), x))
                .toArray();
        for (int form = 0; form < 4; form++) {
            Rows rows = table.rows(form < 2, form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT);
            model.predictInto(rows, scores);
            assertThat(scores).containsExactly(expected, within(1e-10));
        }
        assertThat(model.predict(new int[] {FEATURES, Integer.MAX_VALUE}, new double[] {1, 1}))
                .isEqualTo(0.5);

        Path file = folder.resolve("model");
        model.save(file);
        assertThat(Files.size(file)).isLessThan(100 + (nonZeros < 1000 ? 12L * nonZeros : 8L * FEATURES));
        assertThat(LinearModel.load(file)).isEqualTo(model).hasSameHashCodeAs(model);
        weights[FEATURES - 1] += 1;
        assertThat(LinearModel.of(weights, 0.5)).isNotEqualTo(model);
    }

    @Test
    void aFaultIsRefusedEvenWhereItMeetsNoWeight() {
        LinearModel model = LinearModel.of(new double[FEATURES], 0);
        double[] x = new double[FEATURES];
        x[77] = Double.POSITIVE_INFINITY;
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> model.predict(x))
                .withMessageContaining("77");
        assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> model.predict(new double[3]));
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> model.predict(new int[] {-1}, new double[] {1}));
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> model.predict(new int[] {1}, new double[] {Double.NaN}));
        assertThatExceptionOfType(ArrayIndexOutOfBoundsException.class).isThrownBy(() -> model.weight(FEATURES));
    }

    @Test
    void aFileWhoseFeaturesDoNotAscendWithinItsWidthIsRefused() throws IOException {
        Path file = folder.resolve("model");
        for (int second : new int[] {-1, 3, 10}) {
            new SectionWriter(out -> out.section(Section.SPARSE_MODEL)
                            .putInt(10)
                            .putInt(2)
                            .putInt(3)
                            .putDouble(1)
                            .putInt(second)
                            .putDouble(1)
                            .putDouble(0))
                    .save(file);
            assertThatExceptionOfType(ModelFormatException.class)
                    .isThrownBy(() -> LinearModel.load(file))
                    .withMessageContaining("damaged");
        }
    }

    @Test
    void anOptimizersModelCostsWhatItsNonZerosDo() {
        Sgd sgd = Sgd.builder(1 << 20).stepSize(StepSize.constant(1)).l1(1e-3).build();
        sgd.step(
                IntStream.range(0, 1000).map(j -> 1024 * j).toArray(),
                new SplittableRandom(1).doubles(1000, 1, 2).toArray(),
                1);
        assertThat(sgd.model().nonZeros()).isEqualTo(1000);
        long before = Jit.allocatedBytes();
        LinearModel model = sgd.model();
        assertThat(Jit.allocatedBytes() - before).isLessThan(50L * model.nonZeros());
    }
}
