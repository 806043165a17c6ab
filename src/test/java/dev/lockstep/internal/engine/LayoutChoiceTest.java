package dev.lockstep.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.rows.RowView;
import org.junit.jupiter.api.Test;

/** A layout that is slow at a kind of row gives the right answers too, so no test of answers sees it. */
class LayoutChoiceTest {
    @Test
    void singleDenseStepsMoveAnAcceleratedChainToItsOwnLayout() {
        Averaging linear = new Averaging(Averaging.Kind.LINEAR, 1, 0);
        Engine engine = new Engine(
                new Settings(
                        AcceleratedRule.of(0.1, 0.01),
                        null,
                        new Decay(0, 1),
                        linear,
                        true,
                        Precision.DOUBLE,
                        Settings.Start.ZERO,
                        null),
                9);
        RowView row = new RowView().point(null, new double[9], null, 0, 9);
        row.label = 1;
        engine.step(row);
        assertThat(engine.layout.getClass().getSimpleName()).isEqualTo("MomentumLayout");
    }
}
