package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LossTest {
    @Test
    void theLogisticDerivativeIsAccurateInBothTails() {
        SplittableRandom random = new SplittableRandom(1);
        double worst = 0;
        for (int i = 0; i < 500_000; i++) {
            double z = i % 10 == 0 ? random.nextDouble(-700, 700) : random.nextDouble(-34, 34);
            double y = random.nextBoolean() ? 1 : -1;
            double exact = -y / (1 + StrictMath.exp(y * z));
            worst = Math.max(worst, Math.abs(Loss.logistic().derivative(y, z) / exact - 1));
        }
        assertThat(worst).isLessThan(1e-15);
    }

    @Test
    void logisticIsFiniteForEveryFiniteScore() {
        assertThat(Loss.logistic().derivative(1, -Double.MAX_VALUE)).isEqualTo(-1);
        assertThat(Loss.logistic().derivative(-1, -Double.MAX_VALUE)).isZero();
        assertThat(Loss.logistic().derivative(-1, Math.nextDown(32.0))).isCloseTo(1, within(1e-13));
        assertThat(Loss.logistic().value(1, -1e300)).isEqualTo(1e300);
        assertThat(Loss.logistic().value(1, 100)).isCloseTo(Math.exp(-100), within(1e-58));
    }

    @Test
    void derivativesMatchValues() {
        for (Loss loss : List.of(Loss.squared(), Loss.logistic(), Loss.hinge(), Loss.huber(0.5))) {
            for (double z = -3.03; z < 3; z += 0.1) {
                double slope = (loss.value(-1, z + 1e-6) - loss.value(-1, z - 1e-6)) / 2e-6;
                assertThat(loss.derivative(-1, z)).as("%s at %s", loss, z).isCloseTo(slope, within(1e-8));
            }
        }
        assertThat(Loss.hinge().derivative(1, 1)).isEqualTo(-1);
    }
}
