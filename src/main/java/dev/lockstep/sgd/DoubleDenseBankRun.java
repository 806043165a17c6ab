package dev.lockstep.sgd;

import static dev.lockstep.internal.DoubleDense.TILE;
import static dev.lockstep.internal.DoubleDenseQuad.ROWS;
import static dev.lockstep.internal.Scalars.C;
import static dev.lockstep.internal.Scalars.DOTS;
import static dev.lockstep.internal.Scalars.E;
import static dev.lockstep.internal.Scalars.ROOM;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.DoubleDenseQuad;
import dev.lockstep.internal.DoubleLanes;
import dev.lockstep.internal.Scalars;
import dev.lockstep.internal.Wide;
import java.util.Arrays;

/**
 * A bank's fused step on many dense double rows, in the exact blocks of {@link DoubleDenseRun}. The products between
 * rows serve all the chains.
 */
final class DoubleDenseBankRun {
    private final int[] starts = new int[2 * ROWS];
    private final double[] sums = new double[DoubleDenseQuad.SUMS];
    private final @Wide double[] earlierTiles = new @Wide double[ROWS * ROOM];

    /** See {@link Engine#run}. The row before {@code row} has stepped, and is owed its update. */
    int run(LanesEngine bank, Rows rows, double[] x, int row, int to) {
        int n = bank.features;
        int owed = 1;
        Arrays.fill(starts, (row - 1) * n);
        try {
            while (row < to) {
                for (int slot = 0; slot < ROWS; slot++) {
                    starts[ROWS + slot] = Math.min(row + slot, to - 1) * n;
                }
                sweep(bank, x, owed);
                owed = 0;
                for (int at = 0; owed < ROWS && row < to; at += ROWS - owed) {
                    if (!bank.tryStep(owed, at, rows.label(row), rows.weight(row))) {
                        return row;
                    }
                    starts[owed++] = row++ * n;
                }
            }
        } finally {
            if (owed > 0) {
                sweep(bank, x, owed);
            }
        }
        return row;
    }

    /** Applies the rows that are owed, and prepares the next four. */
    private void sweep(LanesEngine bank, double[] x, int owed) {
        for (int slot = owed; slot < ROWS; slot++) {
            starts[slot] = starts[0];
            Arrays.fill(bank.scalars, C + slot * ROOM, C + slot * ROOM + Scalars.CHAINS, 0);
            Arrays.fill(bank.scalars, E + slot * ROOM, E + slot * ROOM + Scalars.CHAINS, 0);
        }
        sweepTile(bank, x, 0);
        for (int i = 0; i < DoubleDenseQuad.PRODUCTS - ROWS; i++) {
            bank.products[i] = sums[i];
        }
        for (int at = TILE; at < bank.features; at += TILE) {
            System.arraycopy(bank.scalars, DOTS, earlierTiles, 0, earlierTiles.length);
            sweepTile(bank, x, at);
            for (int i = 0; i < earlierTiles.length; i++) {
                bank.scalars[DOTS + i] += earlierTiles[i];
            }
            for (int i = 0; i < DoubleDenseQuad.PRODUCTS - ROWS; i++) {
                bank.products[i] += sums[i];
            }
        }
    }

    /** The first group's sweep hides the wait for memory; the others, and the products, find the tile in cache. */
    private void sweepTile(LanesEngine bank, double[] x, int at) {
        int n = Math.min(TILE, bank.features - at);
        for (int group = 0; group < bank.groups.length; group++) {
            DoubleLanes.SWEEPS.updateAndDot(
                    x, starts, at, at + n, bank.layout, bank.groups[group], group * bank.layout.size(), bank.scalars);
        }
        DoubleDenseQuad.SWEEPS.products(x, starts[4] + at, starts[5] + at, starts[6] + at, starts[7] + at, n, sums);
    }
}
