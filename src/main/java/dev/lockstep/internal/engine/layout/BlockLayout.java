package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.ROWS;

import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;

/**
 * A layout that takes dense rows four at a time. One sweep applies a block's updates while it takes the next block's
 * products. A row meets the updates of those before it in its block through its products with them, so the iterates are
 * exactly those of plain SGD, for a quarter of the weight traffic.
 *
 * <p>Steps that were counted get their update in a {@code finally}, even if a user's loss throws. A row is applied only
 * once it has stepped, as even zero times a NaN would spoil the weights.
 */
abstract class BlockLayout extends Layout {
    /** Where the rows that are owed their update start, and then the next four. */
    final int[] starts = new int[2 * ROWS];

    /** The products between the next four rows. */
    final double[] products = new double[6];

    BlockLayout(Stepper stepper, int features) {
        super(stepper, features);
    }

    /** Applies the lanes' moves for the first four {@link #starts}, and sets ⟨x, v⟩ and the products of the others. */
    abstract void sweepFour(Block rows);

    /** As {@link #run}, but leaves any row of more than the heaviest weight as well. */
    final int inFours(Block rows, int row, int to, RowView view, double heaviest) {
        lanes.first[Lanes.ON_V] = dot(rows.load(row, view));
        if (!stepper.tryStep(0, products, view.label, view.weight)) {
            return row;
        }
        int owed = 1;
        Arrays.fill(starts, rows.from(row++));
        try {
            while (row < to) {
                for (int slot = 0; slot < ROWS; slot++) {
                    starts[ROWS + slot] = rows.from(Math.min(row + slot, to - 1));
                }
                sweep(rows, owed);
                for (owed = 0; owed < ROWS && row < to; starts[owed++] = rows.from(row++)) {
                    double weight = rows.weight(row);
                    if (weight > heaviest || !stepper.tryStep(owed, products, rows.labels[row], weight)) {
                        return row;
                    }
                }
            }
        } finally {
            if (owed > 0) {
                sweep(rows, owed);
            }
        }
        return row;
    }

    private void sweep(Block rows, int owed) {
        for (int group = 0; owed < ROWS && group < lanes.groups.length; group++) {
            Arrays.fill(starts, owed, ROWS, starts[0]);
            Arrays.fill(lanes.groups[group], Lanes.MOVES + 2 * owed * Lanes.WIDTH, lanes.first.length, 0);
        }
        sweepFour(rows);
    }
}
