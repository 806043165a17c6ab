package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DualLanes;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;

/** A bank under dual averaging, vectorized across its chains. */
final class DualLanesLayout extends DualLayout {
    DualLanesLayout(Stepper stepper, int features, DualAveraging dual) {
        super(stepper, features, dual, Lanes.WIDTH);
    }

    @Override
    public void dot(RowView row) {
        setDots(0);
        for (int from = row.from; from < row.to; from = next(row, from)) {
            int count = tile(row, from);
            if (count < 0) {
                setDots(Double.NaN);
                break;
            }
            for (int g = 0; g < states.length; g++) {
                DualLanes.SWEEPS.addDot(places, cells, count, states[g], lanes.groups[g], stepper.steps(), l1);
            }
        }
    }

    private void setDots(double value) {
        for (double[] s : lanes.groups) {
            Arrays.fill(s, Lanes.ON_V, Lanes.ON_V + Lanes.WIDTH, value);
        }
    }

    @Override
    public void dot3(RowView row) {
        // A NaN may come from an index that is out of range.
        dot(row);
        if (!Double.isNaN(lanes.first[Lanes.ON_V])) {
            dotSlowly(row);
        }
    }

    @Override
    public boolean finishStep(RowView row) {
        if (!stepper.tryDerivatives(row.label, row.weight)) {
            return false;
        }
        move(row);
        return true;
    }

    /** All entries read their weights before any gradient is added, since an index may repeat. */
    @Override
    void move(RowView row) {
        double k = stepper.steps(), weightSum = lanes.weightSum(), gain = adaptive * row.weight;
        for (int from = row.from; from < row.to; from = next(row, from)) {
            for (int g = 0, count = tile(row, from); g < states.length; g++) {
                DualLanes.SWEEPS.accumulate(places, cells, count, states[g], lanes.groups[g], k, l1, gain, weightSum);
            }
        }
        for (int from = row.from; from < row.to; from = next(row, from)) {
            for (int g = 0, count = tile(row, from); g < states.length; g++) {
                DualLanes.SWEEPS.push(places, cells, count, states[g], lanes.groups[g], row.weight);
            }
        }
        double p = stepper.advance();
        for (double[] s : lanes.groups) {
            DualLanes.SWEEPS.moveIntercept(s, row.weight * stepper.intercept, adaptive, p);
        }
    }
}
