package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.DualCells.TILE;

import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DualCells;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;
import java.util.List;

/**
 * The state of dual averaging, with a feature's four numbers adjacent. Every kind of row is split into tiles of
 * non-zero entries.
 */
abstract class DualLayout extends Layout {
    private static final List<Integer> SCALARS = List.of(Lanes.BIAS, Lanes.BIAS_SUM, Lanes.BIAS_ROOT);

    final double l1;

    /** 1 if the steps are adaptive, and otherwise 0. */
    final double adaptive;

    /** One for each group of lanes. */
    final double[][] states;

    /** The present tile: the offsets of its entries' features in a state, and their {@link DualCells}. */
    final int[] places = new int[TILE];

    final double[] cells = new double[DualCells.LENGTH];

    private final int stride;

    DualLayout(Stepper stepper, int features, DualAveraging dual, int groupSize) {
        super(stepper, features);
        l1 = dual.l1();
        adaptive = dual.adaptive() ? 1 : 0;
        stride = DualLaneState.NUMBERS * groupSize;
        states = new double[lanes.groups.length][Lanes.PAD + features * stride];
        for (int k = 0; k < lanes.count; k++) {
            laneStates[k] =
                    new DualLaneState(stepper, k, l1, states[k / groupSize], Lanes.PAD + k % groupSize, groupSize);
        }
    }

    /** Steps on a valid row whose dot products and derivatives have been set. */
    abstract void move(RowView row);

    /** Loads the tile that starts at an entry. Returns its size, or −1 if an index is out of range. */
    final int tile(RowView row, int from) {
        int[] indices = row.indices, places = this.places;
        double[] doubles = row.doubles, cells = this.cells;
        float[] floats = row.floats;
        int count = 0;
        for (int i = from, to = from + Math.min(TILE, row.to - from); i < to; i++) {
            int j = indices == null ? i - row.from : indices[i];
            if (j < 0 || j >= features) {
                return -1;
            }
            double x = doubles != null ? doubles[i] : floats != null ? floats[i] : 1;
            places[count] = Lanes.PAD + j * stride;
            cells[DualCells.X + count] = x;
            // A zero does not read its weight, so the next entry takes its cell.
            count += x != 0 ? 1 : 0;
        }
        return count;
    }

    /** Where the next tile starts. */
    static int next(RowView row, int from) {
        return from + Math.min(TILE, row.to - from);
    }

    @Override
    public final void stepSlowly(RowView row) {
        stepper.setDerivatives(row.label);
        dot(row);
        move(row);
    }

    @Override
    public final void stepChanged(double before) {
        for (int j = 0; j < features; j++) {
            ((DualLaneState) laneStates[0]).stepChanged(j, before);
        }
    }

    @Override
    public final List<Integer> scalars() {
        return SCALARS;
    }

    @Override
    public final void copy(Layout from) {
        for (int g = 0; g < states.length; g++) {
            System.arraycopy(((DualLayout) from).states[g], 0, states[g], 0, states[g].length);
        }
    }

    @Override
    public final void totalsChanged() {
        // Stale cells are masked by multiplying them by 0, which would not clear an infinity.
        Arrays.fill(cells, 0);
    }
}
