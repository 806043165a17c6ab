package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SigmoidTest {
    @Test
    void theLaneWiseLogisticIsAccurateForEveryFiniteScore() {
        SplittableRandom random = new SplittableRandom(1);
        Lanes lanes = new Lanes(16, false);
        double[] edges = {0, 709, 709.5, 710, 745, 1e9, Double.MAX_VALUE, Double.MIN_VALUE};
        double worst = 0;
        for (int round = 0; round < 20_000; round++) {
            double y = round % 2 * 2 - 1;
            for (int k = 0; k < lanes.count; k++) {
                lanes.set(
                        Lanes.SCORE,
                        k,
                        round < 2 ? edges[k / 2] * (k % 2 * 2 - 1) : random.nextDouble(-1, 1) * (k == 0 ? 700 : 3 * k));
            }
            Arrays.stream(lanes.groups).forEach(s -> Sigmoid.SWEEPS.derivatives(s, y));
            for (int k = 0; k < lanes.count; k++) {
                double exact = -y / (1 + StrictMath.exp(y * lanes.get(Lanes.SCORE, k)));
                double error = Math.abs(lanes.get(Lanes.DERIVATIVE, k) - exact);
                worst = Math.max(worst, error < Double.MIN_NORMAL ? 0 : error / Math.abs(exact));
            }
        }
        assertThat(worst).isLessThan(1e-15);
    }
}
