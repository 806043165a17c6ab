package dev.lockstep.kernel;

import static dev.lockstep.Table.floats;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Small integers make every sum exact, so each kernel must equal the plain loop, in any order of adding. */
class KernelPropertiesTest {
    private static int[] lengths() {
        return IntStream.concat(IntStream.rangeClosed(0, 100), IntStream.of(4095, 4096, 4097, 4113, 8200))
                .toArray();
    }

    private static double[] integers(SplittableRandom random, int length) {
        return random.ints(length, -8, 9).asDoubleStream().toArray();
    }

    @Property(tries = 10, seed = "1")
    void denseSweepsEqualThePlainLoops(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int n : lengths()) {
            int xAt = random.nextInt(8);
            int nextAt = random.nextInt(8);
            int vAt = random.nextInt(8);
            double[] x = integers(random, xAt + n + random.nextInt(2));
            double[] next = integers(random, nextAt + n);
            double[] v = integers(random, vAt + n + random.nextInt(2));
            double[] u = integers(random, v.length);
            double[] newV = v.clone();
            double[] newU = u.clone();
            double before = 0;
            double after = 0;
            for (int i = 0; i < n; i++) {
                before += x[xAt + i] * v[vAt + i];
                newV[vAt + i] += 3 * x[xAt + i];
                newU[vAt + i] -= 2 * x[xAt + i];
                after += next[nextAt + i] * newV[vAt + i];
            }
            assertThat(DoubleKernels.dot(x, xAt, v, vAt, n)).isEqualTo(before);
            assertThat(FloatKernels.dot(floats(x), xAt, floats(v), vAt, n)).isEqualTo((float) before);

            double[][] wide = {v.clone(), u.clone(), v.clone(), u.clone()};
            DoubleKernels.update(x, xAt, 3, -2, wide[0], wide[1], vAt, n);
            assertThat(DoubleKernels.updateAndDot(x, xAt, 3, -2, next, nextAt, wide[2], wide[3], vAt, n))
                    .isEqualTo(after);
            assertThat(wide).isDeepEqualTo(new double[][] {newV, newU, newV, newU});

            double[] plain = v.clone();
            float[] plainFloats = floats(v);
            DoubleKernels.axpy(x, xAt, 3, plain, vAt, n);
            FloatKernels.axpy(floats(x), xAt, 3, plainFloats, vAt, n);
            assertThat(plain).isEqualTo(newV);
            assertThat(plainFloats).isEqualTo(floats(newV));

            float[][] narrow = {floats(v), floats(u), floats(v), floats(u)};
            FloatKernels.update(floats(x), xAt, 3, -2, narrow[0], narrow[1], vAt, n);
            assertThat(FloatKernels.updateAndDot(
                            floats(x), xAt, 3, -2, floats(next), nextAt, narrow[2], narrow[3], vAt, n))
                    .isEqualTo((float) after);
            assertThat(narrow).isDeepEqualTo(new float[][] {floats(newV), floats(newU), floats(newV), floats(newU)});
        }
    }

    @Property(tries = 10, seed = "2")
    void sparseSweepsSumRepeatedIndices(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int n = 0; n <= 70; n++) {
            int at = random.nextInt(8);
            int[] indices = random.ints(at + 2L * n, 0, 11).toArray();
            double[] x = integers(random, indices.length);
            double[] pairs = integers(random, 22);
            double[] updated = pairs.clone();
            double before = 0;
            for (int i = at; i < at + n; i++) {
                before += x[i] * pairs[2 * indices[i]];
                updated[2 * indices[i]] += 3 * x[i];
                updated[2 * indices[i] + 1] -= 2 * x[i];
            }
            assertThat(DoubleKernels.sparseDot(indices, x, at, n, pairs)).isEqualTo(before);
            assertThat(FloatKernels.sparseDot(indices, floats(x), at, n, pairs)).isEqualTo(before);

            double[][] all = {pairs.clone(), pairs.clone()};
            DoubleKernels.sparseUpdate(indices, x, at, n, 3, -2, all[0]);
            FloatKernels.sparseUpdate(indices, floats(x), at, n, 3, -2, all[1]);
            assertThat(all).isDeepEqualTo(new double[][] {updated, updated});
        }
    }

    /** Integers would not show a sweep that rounds to float. */
    @Property(tries = 3, seed = "3")
    void doubleSweepsKeepEveryDigit(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int n : lengths()) {
            double[] x = random.doubles(n, -1, 1).toArray();
            double[] v = random.doubles(n, -1, 1).toArray(), u = v.clone(), start = v.clone();
            double[] pairs =
                    IntStream.range(0, 2 * n).mapToDouble(i -> v[i / 2]).toArray();
            int[] indices = IntStream.range(0, n).toArray();
            double dot = IntStream.range(0, n).mapToDouble(i -> x[i] * v[i]).sum(),
                    norm = Arrays.stream(x).map(value -> value * value).sum();
            assertThat(DoubleKernels.dot(x, 0, v, 0, n)).isCloseTo(dot, within(1e-11));
            assertThat(DoubleKernels.sparseDot(indices, x, 0, n, pairs)).isCloseTo(dot, within(1e-11));
            DoubleKernels.update(x, 0, 0.1, 0.7, v, u, 0, n);
            DoubleKernels.sparseUpdate(indices, x, 0, n, 0.1, 0.7, pairs);
            assertThat(DoubleKernels.updateAndDot(x, 0, 0.1, 0.7, x, 0, v, u, 0, n))
                    .isCloseTo(dot + 0.2 * norm, within(1e-10));
            DoubleKernels.sparseUpdate(indices, x, 0, n, 0.1, 0.7, pairs);
            assertThat(DoubleKernels.sparseDot(indices, x, 0, n, pairs)).isCloseTo(dot + 0.2 * norm, within(1e-10));
            double[] newU = IntStream.range(0, n)
                    .mapToDouble(i -> start[i] + 1.4 * x[i])
                    .toArray();
            assertThat(u).containsExactly(newU, within(1e-14));
            assertThat(IntStream.range(0, n).mapToDouble(i -> pairs[2 * i + 1]).toArray())
                    .containsExactly(newU, within(1e-14));
        }
    }

    @Example
    void anInfinityInAnyPlaceGivesAnInfiniteDot() {
        for (int n : IntStream.concat(IntStream.rangeClosed(1, 40), IntStream.of(4113))
                .toArray()) {
            for (int at = Math.max(0, n - 40); at < n; at++) {
                double[] ones = DoubleStream.generate(() -> 1).limit(n).toArray(), x = ones.clone();
                x[at] = Double.POSITIVE_INFINITY;
                assertThat(new double[] {
                            DoubleKernels.dot(x, 0, ones, 0, n),
                            DoubleKernels.dot(ones, 0, x, 0, n),
                            DoubleKernels.updateAndDot(ones, 0, 1, 1, x, 0, new double[n], new double[n], 0, n),
                            DoubleKernels.updateAndDot(x, 0, 1, 1, ones, 0, new double[n], new double[n], 0, n),
                            FloatKernels.dot(floats(x), 0, floats(ones), 0, n),
                            FloatKernels.dot(floats(ones), 0, floats(x), 0, n),
                            FloatKernels.updateAndDot(
                                    floats(ones), 0, 1, 1, floats(x), 0, new float[n], new float[n], 0, n)
                        })
                        .containsOnly(Double.POSITIVE_INFINITY);
            }
        }
    }

    @Example
    void anInfiniteCoefficientSpoilsOnlyItsOwnSum() {
        double[] pairs = new double[2];
        OnesKernels.sparseUpdate(new int[1], 0, 1, Double.POSITIVE_INFINITY, 2, pairs);
        assertThat(pairs).containsExactly(Double.POSITIVE_INFINITY, 2);
    }

    @Example
    void badArgumentsWriteNothing() {
        double[] x = integers(new SplittableRandom(3), 40);
        double[] v = new double[40];
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> DoubleKernels.update(x, 0, 1, 1, v, new double[39], 0, 40));
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> DoubleKernels.updateAndDot(x, 0, 1, 1, x, 1, v, new double[40], 0, 40));
        assertThatIllegalArgumentException().isThrownBy(() -> DoubleKernels.update(x, 0, 1, 1, v, v, 0, 40));
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> DoubleKernels.axpy(x, 1, 1, v, 0, 40));
        assertThatIllegalArgumentException().isThrownBy(() -> DoubleKernels.axpy(v, 0, 1, v, 1, 39));
        // Doubled, the last of these wraps round to a valid place.
        for (int bad : new int[] {-1, 20, Integer.MIN_VALUE + 1}) {
            int[] indices = {0, 1, bad};
            assertThatExceptionOfType(IndexOutOfBoundsException.class)
                    .isThrownBy(() -> DoubleKernels.sparseUpdate(indices, x, 0, 3, 1, 1, v))
                    .withMessageContaining("indices[2] is " + bad);

            assertThatExceptionOfType(IndexOutOfBoundsException.class)
                    .isThrownBy(() -> DoubleKernels.sparseDot(indices, x, 0, 3, v));
        }
        assertThat(v).containsOnly(0);
    }
}
