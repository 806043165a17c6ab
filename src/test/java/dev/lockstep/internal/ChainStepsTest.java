package dev.lockstep.internal;

import static dev.lockstep.internal.Scalars.SIGMA;
import static dev.lockstep.internal.Scalars.STEP;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ChainStepsTest {
    @Test
    void theLaneWiseLogisticIsAccurateForEveryFiniteScore() {
        SplittableRandom random = new SplittableRandom(1);
        double[] s = new double[Scalars.LENGTH];
        double[] edges = {0, 709, 709.5, 710, 745, 1e9, Double.MAX_VALUE, Double.MIN_VALUE};
        double worst = 0;
        for (int round = 0; round < 20_000; round++) {
            double y = round % 2 * 2 - 1;
            for (int k = 0; k < Scalars.CHAINS; k++) {
                s[STEP + k] = s[SIGMA + k] = 1;
                s[Scalars.DOTS + k] =
                        round < 2 ? edges[k / 2] * (k % 2 * 2 - 1) : random.nextDouble(-1, 1) * (k == 0 ? 700 : 3 * k);
            }
            assertThat(ChainSteps.STEPS.score(s, Scalars.CHAINS)).isTrue();
            // With a step of 1, c is minus the slope.
            ChainSteps.STEPS.advance(s, Scalars.CHAINS, 0, y, 1, 1, 0, 0, new double[3], 0);
            for (int k = 0; k < Scalars.CHAINS; k++) {
                double exact = -y / (1 + StrictMath.exp(y * s[Scalars.SCORE + k]));
                double error = Math.abs(s[Scalars.C + k] + exact);
                worst = Math.max(worst, error < Double.MIN_NORMAL ? 0 : error / Math.abs(exact));
            }
        }
        assertThat(worst).isLessThan(1e-15);
    }
}
