package dev.lockstep.internal.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Table;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealMatrix;

class GramTest {
    @Property(tries = 12, seed = "1")
    void shortAndLongRowsGiveTheLiteralSums(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int size = random.nextInt(1, 140);
        Gram gram = new Gram(size, false);
        double[][] expected = new double[size][size];
        for (int row = random.nextInt(200); row > 0; row--) {
            int[] places = Feeder.permutation(size, random);
            double[] values = random.doubles(size, -1, 1).toArray();
            double factor = random.nextDouble();
            int count = random.nextInt(size + 1);
            Arrays.sort(places, 0, count);
            gram.add(factor, places, values, count);
            for (int i = 0; i < count * count; i++) {
                expected[places[i / count]][places[i % count]] += factor * values[i / count] * values[i % count];
            }
        }
        double[][] matrix = gram.matrix(), vectors = Table.random(random, 3, size).x;
        for (int i = 0; i < size; i++) {
            assertThat(Arrays.copyOf(matrix[i], size)).containsExactly(expected[i], within(1e-12));
        }
        RealMatrix x = MatrixUtils.createRealMatrix(vectors),
                forms = x.multiply(MatrixUtils.createRealMatrix(expected)).multiplyTransposed(x);
        assertThat(gram.forms(vectors))
                .containsExactly(
                        IntStream.range(0, 3)
                                .mapToDouble(v -> forms.getEntry(v, v))
                                .toArray(),
                        within(1e-10));
    }
}
