package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.engine.layout.DualLaneState.MARK;
import static dev.lockstep.internal.engine.layout.DualLaneState.ROOT;
import static dev.lockstep.internal.engine.layout.DualLaneState.SUM;
import static dev.lockstep.internal.engine.layout.DualLaneState.TOTAL;

import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Dual;
import dev.lockstep.internal.simd.DualCells;
import dev.lockstep.internal.simd.DualLanes;
import dev.lockstep.internal.simd.Fma;
import dev.lockstep.internal.simd.Lanes;

/** A single lane under dual averaging: gather a row's features, work on them in vectors, and scatter them back. */
final class SingleDualLayout extends DualLayout {
    private final double[] state = states[0];

    /** The size of the tile that was read last. */
    private int count;

    SingleDualLayout(Stepper stepper, int features, DualAveraging dual) {
        super(stepper, features, dual, 1);
    }

    @Override
    public void dot(RowView row) {
        double dot = read(row, row.from);
        for (int from = next(row, row.from); from < row.to; from = next(row, from)) {
            dot += read(row, from);
        }
        lanes.first[Lanes.ON_V] = dot;
    }

    private double read(RowView row, int from) {
        count = tile(row, from);
        if (count < 0) {
            return Double.NaN;
        }
        for (int i = 0; i < count; i++) {
            cells[DualCells.SUM + i] = state[places[i] + SUM];
            cells[DualCells.ROOT + i] = state[places[i] + ROOT];
        }
        double gammaK = lanes.first[Lanes.STEP] * stepper.steps();
        return Dual.SWEEPS.read(cells, count, gammaK * l1, 1 + gammaK * lanes.first[Lanes.L2]);
    }

    @Override
    public void dot3(RowView row) {
        double onV = read(row, row.from), onTotal = onTotal();
        for (int from = next(row, row.from); from < row.to; from = next(row, from)) {
            onV += read(row, from);
            onTotal += onTotal();
        }
        setDots(0, onV, 0, onTotal);
    }

    private double onTotal() {
        double sum = 0, weightSum = lanes.weightSum();
        for (int i = 0; i < count; i++) {
            int at = places[i];
            double theta = cells[DualCells.THETA + i];
            // A weight of 0 has an average of 0, whatever its total. A mask does that without a branch, which would
            // often be mispredicted.
            long bits = Double.doubleToRawLongBits(theta) << 1, mask = (bits | -bits) >> 63;
            double total = Double.longBitsToDouble(Double.doubleToRawLongBits(state[at + TOTAL]) & mask);
            sum += cells[DualCells.X + i] * Fma.of(weightSum - state[at + MARK], theta, total);
        }
        return sum;
    }

    @Override
    public boolean finishStep(RowView row) {
        double[] s = lanes.first;
        if (!stepper.tryDerivative(s[Lanes.ON_V] + s[Lanes.BIAS], row.label, row.weight)) {
            return false;
        }
        move(row);
        return true;
    }

    @Override
    void move(RowView row) {
        double[] s = lanes.first;
        double g = row.weight * s[Lanes.DERIVATIVE], push = -s[Lanes.STEP] * g;
        if (row.to - row.from <= DualCells.TILE) {
            scatter(adaptive * g, push);
        } else {
            moveInTiles(row, adaptive * g, push);
        }
        DualLanes.SCALAR.moveIntercept(s, row.weight * stepper.intercept, adaptive, stepper.advance());
    }

    /**
     * The first loop adds no gradient, so it changes no weight. An index that repeats in a later tile then reads the
     * weight that the score used.
     */
    private void moveInTiles(RowView row, double gain, double push) {
        for (int from = row.from; from < row.to; from = next(row, from)) {
            read(row, from);
            scatter(gain, 0);
        }
        for (int from = row.from; from < row.to; from = next(row, from)) {
            for (int i = 0, size = tile(row, from); i < size; i++) {
                state[places[i] + SUM] += push * cells[DualCells.X + i];
            }
        }
    }

    private void scatter(double gain, double push) {
        Dual.SWEEPS.step(cells, count, gain, push);
        double weightSum = lanes.weightSum();
        double[] state = this.state, cells = this.cells;
        int[] places = this.places;
        for (int i = 0, size = count; i < size; i++) {
            // Reading the last and the first number first lets C2 drop the range checks of those between.
            int at = places[i];
            double mark = state[at + MARK], sum = state[at + SUM], root = state[at + ROOT];
            double theta = cells[DualCells.THETA + i], total = Fma.of(weightSum - mark, theta, state[at + TOTAL]);
            double newRoot = cells[DualCells.NEW_ROOT + i], change = cells[DualCells.CHANGE + i];
            if (root > cells[DualCells.ROOT + i]) {
                // An earlier entry had this index too.
                double x = cells[DualCells.X + i];
                newRoot = Math.sqrt(root * root + (gain * x) * (gain * x));
                change = (newRoot - root) * theta + push * x;
            }
            state[at + SUM] = sum + change;
            state[at + ROOT] = newRoot;
            state[at + TOTAL] = total;
            state[at + MARK] = weightSum;
        }
    }
}
