package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeastSquaresTest {
    /** It forgets so fast that it rescales P several times. */
    @Test
    void itFollowsTheTextbookRecursion() {
        int n = 12;
        double forget = 0.8;
        LeastSquares fast = new LeastSquares(n - 1, forget, 10);
        double[][] p = new double[n][n];
        double[] weights = new double[n], gain = new double[n];
        IntStream.range(0, n).forEach(j -> p[j][j] = 10);
        SplittableRandom random = new SplittableRandom(1);
        for (int row = 0; row < 1000; row++) {
            double[] x = random.doubles(n, -1, 1).toArray();
            x[n - 1] = 1;
            double label = x[0] + random.nextDouble(), score = dot(weights, x);
            assertThat(fast.predictThenStep(x, 0, label)).isCloseTo(score, within(1e-8));
            Arrays.setAll(gain, i -> dot(p[i], x));
            double divisor = forget + dot(gain, x);
            for (int i = 0; i < n; i++) {
                weights[i] += gain[i] * (label - score) / divisor;
                for (int j = 0; j < n; j++) {
                    p[i][j] = (p[i][j] - gain[i] * gain[j] / divisor) / forget;
                }
            }
        }
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(j -> a[j] * b[j]).sum();
    }
}
