package dev.lockstep.sgd;

import static dev.lockstep.internal.DoubleDenseQuad.ROWS;
import static dev.lockstep.sgd.DoubleDenseWeights.narrow;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.DoubleDense;
import dev.lockstep.internal.DoubleDenseQuad;
import dev.lockstep.internal.Wide;
import dev.lockstep.kernel.DoubleKernels;
import java.util.Arrays;

/**
 * The fused step on many dense double rows. One sweep applies a block's updates while it takes the next block's
 * products. A row meets the updates of those before it in its block through its products with them, so the iterates are
 * exactly those of plain SGD, for a half or a quarter of the weight traffic.
 *
 * <p>Steps that were counted get their update in a {@code finally}, even if a user's loss throws. A row is applied only
 * once it has stepped, as even zero times a NaN would spoil the weights.
 */
final class DoubleDenseRun {
    /** A larger array of rows comes from memory or the last cache level, so the prefetcher sets the pace. */
    static final int STREAMED_VALUES = (4 << 20) / DoubleDense.BYTES;

    /** Up to here two streamed rows lie close enough to read as one stream. */
    private static final int SHORT_ROW = 512 / DoubleDense.BYTES;

    /** From here on a streamed row spans a page or more, and four of them make four good streams. */
    private static final int LONG_ROW = 6000 / DoubleDense.BYTES;

    /** In cache, fours pay only once v, u and the rows outgrow L1. */
    private static final int LONG_CACHED_ROW = 16_384 / DoubleDense.BYTES;

    private final double[] v;
    private final double[] u;
    private final double[] sums = new double[DoubleDenseQuad.SUMS];
    private final int[] starts = new int[2 * ROWS];
    private final double[] moves = new double[2 * ROWS];

    DoubleDenseRun(double[] v, double[] u) {
        this.v = v;
        this.u = u;
    }

    /** See {@link Engine#run}. */
    int run(SoloEngine chain, Rows rows, double[] x, int from, int to) {
        double dot = DoubleKernels.dot(x, rows.offset(from), v, 0, v.length);
        if (!chain.tryStep(chain.score(dot), rows, from)) {
            return from;
        }
        boolean streamed = x.length > STREAMED_VALUES;
        if (v.length >= (streamed ? LONG_ROW : LONG_CACHED_ROW)) {
            return inFours(chain, rows, x, from + 1, to);
        }
        return streamed && v.length > SHORT_ROW
                ? singly(chain, rows, x, from + 1, to)
                : inPairs(chain, rows, x, from + 1, to);
    }

    /** One linear read. In each of these loops the row before {@code row} has stepped, and is owed its update. */
    private int singly(SoloEngine chain, Rows rows, double[] x, int row, int to) {
        int n = v.length;
        for (; row < to; row++) {
            double dot = DoubleDense.SWEEPS.updateAndDot(
                    x, (row - 1) * n, narrow(chain.c), narrow(chain.e), x, row * n, v, u, 0, n);
            if (!chain.tryStep(chain.score(dot), rows, row)) {
                return row;
            }
        }
        DoubleDense.SWEEPS.update(x, (row - 1) * n, narrow(chain.c), narrow(chain.e), v, u, 0, n);
        return row;
    }

    /** Applies rows a and b while it prepares p and q. */
    private int inPairs(SoloEngine chain, Rows rows, double[] x, int row, int to) {
        int n = v.length;
        int a = (row - 1) * n, b = a;
        double ca = narrow(chain.c), ea = narrow(chain.e), cb = 0, eb = 0;
        try {
            while (row < to) {
                int p = row * n, q = row + 1 < to ? p + n : p;
                double pv = DoubleDense.SWEEPS.updateAndDotPair(x, a, b, p, q, ca, ea, cb, eb, v, u, sums);
                ca = ea = cb = eb = 0;
                if (!chain.tryStep(chain.score(pv), rows, row)) {
                    break;
                }
                a = p;
                ca = narrow(chain.c);
                ea = narrow(chain.e);
                if (++row == to || !chain.tryStep(chain.scoreAfterStep(sums[0], sums[1]), rows, row)) {
                    break;
                }
                b = q;
                cb = narrow(chain.c);
                eb = narrow(chain.e);
                row++;
            }
        } finally {
            DoubleDense.SWEEPS.updateAndDotPair(x, a, b, a, b, ca, ea, cb, eb, v, u, sums);
        }
        return row;
    }

    private int inFours(SoloEngine chain, Rows rows, double[] x, int row, int to) {
        int n = v.length;
        Arrays.fill(starts, (row - 1) * n);
        owe(0, row - 1, chain);
        try {
            while (row < to) {
                starts[ROWS] = row * n;
                starts[ROWS + 1] = Math.min(row + 1, to - 1) * n;
                starts[ROWS + 2] = Math.min(row + 2, to - 1) * n;
                starts[ROWS + 3] = Math.min(row + 3, to - 1) * n;
                sweepFour(x);
                // The products with v of the rows still waiting move up as each row steps.
                @Wide double score = chain.score(sums[0]), second = sums[1], third = sums[2], fourth = sums[3];
                int slot = 0;
                for (int at = ROWS; slot < ROWS && row < to; at += ROWS - ++slot) {
                    if (!chain.tryStep(score, rows, row)) {
                        return row;
                    }
                    owe(slot, row++, chain);
                    score = chain.scoreAfterStep(second, sums[at]);
                    second = third + chain.c * sums[at + 1];
                    third = fourth + chain.c * sums[at + 2];
                }
            }
        } finally {
            sweepFour(x);
        }
        return row;
    }

    private void owe(int slot, int row, SoloEngine chain) {
        starts[slot] = row * v.length;
        moves[2 * slot] = narrow(chain.c);
        moves[2 * slot + 1] = narrow(chain.e);
    }

    private void sweepFour(double[] x) {
        DoubleDenseQuad.SWEEPS.updateAndDot(x, starts, moves, v, u, sums);
        Arrays.fill(moves, 0, 2 * ROWS, 0);
    }
}
