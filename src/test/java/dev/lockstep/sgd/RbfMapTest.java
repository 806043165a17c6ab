package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Held;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.kernel.Backend;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RbfMapTest {
    /** The map as docs/formats.md specifies it. */
    private static double[] literal(double[] x, int features, double bandwidth, long seed) {
        double[] angles = new double[features];
        Random phases = new Random(mixed(mixed(seed) - 1));
        Arrays.setAll(angles, i -> 2 * Math.PI * phases.nextDouble());
        for (int j = 0; j < x.length; j++) {
            Random random = new Random(mixed(mixed(seed) + j));
            for (int i = 0; i < features; i++) {
                angles[i] += random.nextGaussian() * x[j] / bandwidth;
            }
        }
        return Arrays.stream(angles)
                .map(angle -> Math.sqrt(2.0 / features) * StrictMath.cos(angle))
                .toArray();
    }

    private static long mixed(long bits) {
        for (int round = 0; round < 3; round++) {
            bits = (bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L + 1;
        }
        return bits ^ (bits >>> 32);
    }

    @Property(tries = 25, seed = "1")
    void everyStorageAndCallGivesTheLiteralMap(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int inputs = random.nextInt(1, 70), features = random.nextInt(1, 200), size = 19;
        double bandwidth = random.nextDouble(0.1, 3);
        Table table = Table.random(random, size, inputs).roundedToFloat();
        RbfMap map = RbfMap.of(inputs, features, bandwidth, seed);
        double[] expected = Arrays.stream(table.x)
                .flatMapToDouble(x -> Arrays.stream(literal(x, features, bandwidth, seed)))
                .toArray();
        for (int form = 0; form < 4; form++) {
            Rows rows = table.rows(form >= 2, form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT);
            double[] all = map.mapInto(form == 3 ? Held.inBuffers(rows) : rows, 0, size, new double[size * features]);
            assertThat(all).containsExactly(expected, within(1e-12));
            assertThat(map.mapInto(Table.view(rows, size - 1, new Row()), new double[features]))
                    .containsExactly(Arrays.copyOfRange(all, all.length - features, all.length));
        }
        assertThat(map.mapInto(table.x[0], new double[features]))
                .containsExactly(Arrays.copyOf(expected, features), within(1e-12));
    }

    @Test
    void theCosineIsRightToRounding() {
        double[] expected = literal(new double[0], 20_000, 1, 5);
        assertThat(RbfMap.of(0, 20_000, 1, 5).mapInto(new double[0], new double[20_000]))
                .containsExactly(expected, within(1.5e-15 * 0.01));
    }

    /** Saved models depend on these draws. */
    @Test
    void theBitsAreThoseOfEveryJdkAndWidth() {
        double[] mapped = RbfMap.of(3, 100, 0.7, 42).mapInto(new double[] {0.5, -2, 31}, new double[100]);
        boolean fused = Backend.current().isVector() && Backend.current().fma();
        assertThat(new double[] {mapped[0], mapped[57], mapped[99]})
                .containsExactly(
                        new double[] {-0.1353109517560496, -0.09399699310679285, 0.13304507770804433},
                        within(fused ? 0 : 1e-13));
    }

    @Test
    void productsOfFeaturesApproachTheKernel() {
        RbfMap map = RbfMap.of(2, 1 << 14, 2, 1);
        double[] one = map.mapInto(new double[] {1, 1}, new double[1 << 14]);
        for (double gap : new double[] {0, 1, 2, 4, 20}) {
            double[] other = map.mapInto(new double[] {1 + 0.6 * gap, 1 - 0.8 * gap}, new double[1 << 14]);
            assertThat(IntStream.range(0, one.length)
                            .mapToDouble(i -> one[i] * other[i])
                            .sum())
                    .isCloseTo(Math.exp(-gap * gap / 8), within(0.025));
        }
    }

    @Test
    void anUnsoundRowIsRefusedAndWritesNothing() {
        RbfMap map = RbfMap.of(2, 40, 1, 0);
        double[] out = new double[40];
        Map.of(
                        "the row has 3 values", new Row().dense(new double[3], 0, 3),
                        "feature 1 is NaN", new Row().dense(new double[] {0, Double.NaN}, 0, 2),
                        "an index is 2", new Row().ones(new int[] {2}, 0, 1),
                        "an index is -1", new Row().ones(new int[] {-1}, 0, 1),
                        "times the kernel's bandwidth", new Row().dense(new double[] {1e15, 0}, 0, 2))
                .forEach((words, row) -> assertThatThrownBy(() -> map.mapInto(row, out))
                        .isInstanceOf(RefusedRowException.class)
                        .hasMessageContaining(words));
        assertThat(out).containsOnly(0);
        assertThatThrownBy(() -> map.mapInto(new double[2], new double[39]))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RbfMap.of(1 << 30, 64, 1, 0))
                .withMessageContaining("at most 2^28");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RbfMap.of(2, 0, 1, 0))
                .withMessageContaining("kernel features is 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RbfMap.of(2, 4, 0, 0))
                .withMessageContaining("bandwidth is 0");
    }
}
