package dev.lockstep.internal.engine.kernel;

import static dev.lockstep.internal.simd.DoubleTiles.TILE;
import static dev.lockstep.internal.simd.Scalars.MASS;
import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.engine.rule.ChainRule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.simd.ChainStep;
import dev.lockstep.internal.simd.Clones;
import dev.lockstep.internal.simd.DoubleDenseLag;
import dev.lockstep.internal.simd.DoubleDensePair;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.Fma;
import dev.lockstep.internal.simd.LossKind;
import dev.lockstep.internal.simd.Scalars;
import dev.lockstep.internal.simd.Wide;
import org.jspecify.annotations.Nullable;

/**
 * One chain's steps on dense rows. Its weights start at {@code w[vAt]}, laid out as in {@link DoubleDenseRow}, and its
 * scalars at {@code s[at]}.
 */
public final class DoubleDenseLoops {
    /** From these sizes on, a row is long, and a block is too large for the caches. */
    private static final int LONG_ROW = 768, STREAMED_VALUES = (32 << 20) / Double.BYTES;

    public final DoubleDenseRow one;
    public final ChainRule rule;

    private final int n, stride, gapToTotals;
    private final DoubleDensePair pair;
    private final @Nullable DoubleDenseLag lag;

    /**
     * The totals start {@code gapToTotals} before the scalars. Float rows on double weights must not use the lagging
     * loop: with their conversions it hits C2's node limit, and boxes.
     */
    public DoubleDenseLoops(int features, ChainRule rule, int gapToTotals, boolean mayLag) {
        n = features;
        stride = DoubleDenseRow.stride(n);
        this.gapToTotals = gapToTotals;
        this.rule = rule;
        one = DoubleDenseRow.of(n);
        int vectors = stride / DoubleDenseRow.L;
        pair = !DoubleDenseRow.isInVectors(n)
                ? DoubleDensePair.SCALAR
                : vectors <= DoubleDenseRow.MOST_UNROLLED
                        ? Clones.of(DoubleDensePair.class, vectors)
                        : DoubleDensePair.SWEEPS;
        LossKind loss = rule.inlinableLoss();
        lag = mayLag && loss != null ? DoubleDenseLag.of(n, loss, rule) : null;
    }

    /**
     * Takes the fused step, and returns the score before it. Returns NaN, and changes nothing, if the row needs the
     * slow path.
     */
    public @Wide double tryStep(
            double[] x,
            int from,
            @Wide double label,
            @Wide double weight,
            double[] w,
            int vAt,
            @Wide double[] s,
            int at) {
        @Wide double score = ChainStep.score(s, at, one.dot(x, from, w, vAt, n)), mass = s[at + MASS];
        if (!rule.accepts(s, at, score, label, weight)) {
            return Double.NaN;
        }
        @Wide double c = rule.step(s, at, score, label, weight);
        one.update(x, from, narrow(c), narrow(c * mass), w, vAt, n);
        return score;
    }

    private boolean tryStep(double[] x, Block rows, int row, double[] w, int vAt, @Wide double[] s, int at) {
        return !Double.isNaN(tryStep(x, rows.from(row), rows.labels[row], rows.weight(row), w, vAt, s, at));
    }

    /** Whether {@link #run} takes these rows. */
    public static boolean takes(Block rows) {
        return rows.doubles != null && rows.external == null && rows.features > 1;
    }

    /** Steps through fast-path rows, and returns the first row that it did not take. */
    public int run(Block rows, int row, int to, double[] w, int vAt, @Wide double[] s, int at) {
        if (isStreamed(rows)) {
            while (row < to && tryStep(requireNonNull(rows.doubles), rows, row, w, vAt, s, at)) {
                row++;
            }
            return row;
        }
        // A kernel has no scratch space, so the loops borrow the first two totals, which no step reads.
        int spare = at - gapToTotals;
        @Wide double first = s[spare], second = s[spare + 1];
        try {
            double[] x = requireNonNull(rows.doubles);
            return lag != null && rows.isContiguous()
                    ? lagging(lag, x, rows, row, to, w, vAt, s, at)
                    : inPairs(x, rows, row, to, w, vAt, s, at);
        } finally {
            s[spare] = first;
            s[spare + 1] = second;
        }
    }

    /** With 512-bit vectors, memory sets the pace on long rows, and the prefetcher follows one row at a time better than two. */
    private boolean isStreamed(Block rows) {
        return DoubleDenseRow.L * Double.BYTES == 64
                && n >= LONG_ROW
                && rows.isContiguous()
                && (long) rows.size() * n > STREAMED_VALUES;
    }

    /**
     * The lagging loop reads one row to each side. So it starts after an ordinary step, which proves the previous row
     * finite, and it does not take a block's last row.
     */
    private int lagging(
            DoubleDenseLag lag,
            double[] x,
            Block rows,
            int row,
            int to,
            double[] w,
            int vAt,
            @Wide double[] s,
            int at) {
        int last = Math.min(to, rows.size() - 1), spare = at - gapToTotals;
        while (row < to && tryStep(x, rows, row, w, vAt, s, at)) {
            for (int end = ++row; row == end && row < last; ) {
                end += Math.min(last - row, DoubleDenseLag.RUN);
                row = lag.run(
                        x,
                        rows.labels,
                        rows.weights,
                        row,
                        end,
                        one.dot(x, row * n, w, vAt, n),
                        w,
                        vAt,
                        s,
                        at,
                        spare,
                        rule);
                one.update(x, (row - 1) * n, narrow(s[spare]), narrow(s[spare + 1]), w, vAt, n);
            }
        }
        return row;
    }

    /**
     * One sweep applies the updates of rows a and b while it takes the dot products of the next two, which halves the
     * weights' memory traffic. A row's update is applied only after its scalar step, as even zero times a NaN would
     * corrupt the weights. After that it is always applied, even if a user's loss throws.
     */
    private int inPairs(double[] x, Block rows, int row, int to, double[] w, int vAt, @Wide double[] s, int at) {
        if (row == to || !tryStep(x, rows, row, w, vAt, s, at)) {
            return row;
        }
        int sums = at - gapToTotals, a = rows.from(row++), b = a;
        @Wide double ca = 0, ea = 0, cb = 0, eb = 0;
        try {
            while (row < to) {
                int p = rows.from(row), q = rows.from(Math.min(row + 1, to - 1));
                @Wide double dot = sweep(x, a, b, p, q, ca, ea, cb, eb, w, vAt, s, sums);
                @Wide double score = ChainStep.score(s, at, dot), mass = s[at + MASS];
                ca = ea = cb = eb = 0;
                if (!rule.accepts(s, at, score, rows.labels[row], rows.weight(row))) {
                    break;
                }
                ca = rule.step(s, at, score, rows.labels[row], rows.weight(row));
                ea = ca * mass;
                a = p;
                score = Fma.of(ca, s[at + Scalars.SIGMA] * s[sums + 1], ChainStep.score(s, at, s[sums]));
                mass = s[at + MASS];
                if (++row == to || !rule.accepts(s, at, score, rows.labels[row], rows.weight(row))) {
                    break;
                }
                cb = rule.step(s, at, score, rows.labels[row], rows.weight(row));
                eb = cb * mass;
                b = q;
                row++;
            }
        } finally {
            sweep(x, a, b, a, b, ca, ea, cb, eb, w, vAt, s, sums);
        }
        return row;
    }

    private @Wide double sweep(
            double[] x,
            int a,
            int b,
            int p,
            int q,
            @Wide double ca,
            @Wide double ea,
            @Wide double cb,
            @Wide double eb,
            double[] w,
            int vAt,
            @Wide double[] s,
            int sums) {
        if (n < TILE + DoubleDenseRow.L) {
            return pair.updateAndDot(
                    x, a, b, p, q, narrow(ca), narrow(ea), narrow(cb), narrow(eb), w, vAt, stride, n, s, sums);
        }
        @Wide double pv = 0, qv = 0, pq = 0;
        for (int j = 0, length; j < n; j += length) {
            // The last tile must fill a vector.
            length = n - j < TILE + DoubleDenseRow.L ? n - j : TILE;
            pv += pair.updateAndDot(
                    x,
                    a + j,
                    b + j,
                    p + j,
                    q + j,
                    narrow(ca),
                    narrow(ea),
                    narrow(cb),
                    narrow(eb),
                    w,
                    vAt + j,
                    stride,
                    length,
                    s,
                    sums);
            s[sums] = qv += s[sums];
            s[sums + 1] = pq += s[sums + 1];
        }
        return pv;
    }

    @SuppressWarnings("cast") // Only the float variant needs it.
    public static double narrow(@Wide double value) {
        return (double) value;
    }
}
