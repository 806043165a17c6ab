package dev.lockstep.internal.simd;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The loop over short dense rows that lie end to end. It has only vector forms, one for each length and loss. */
public abstract class DoubleDenseLag {
    /** The most vectors of v that leave registers for the rest of the step. */
    private static final int MOST_HELD = Platform.current().vectorRegisters() / 4;

    private static final int SHORT_RUNS = 6000, SHORT_RUN = 8, LONG_RUN = 256;

    private int runs;

    record Shape(int vectors, Slope slope) {}

    /** Returns the form for these weights, if they fit the registers. With weights in memory, lagging lost to pairs. */
    public static Optional<DoubleDenseLag> of(DoubleDenseWeights weights, Slope slope) {
        return weights.inVectors && weights.vectors() <= MOST_HELD
                ? Optional.of(Clones.of(DoubleDenseLag.class, new Shape(weights.vectors(), slope)))
                : Optional.empty();
    }

    /**
     * Steps through routine rows at one step size, and returns the first that it left. The last that stepped is still owed
     * its update. It reads the row before the first, which must be finite, and the one at {@code to}.
     *
     * @param dot the first row's product with v
     */
    public final int train(
            double[] x,
            @Wide double[] labels,
            @Wide double @Nullable [] rowWeights,
            int row,
            int to,
            double dot,
            DoubleDenseWeights weights,
            @Wide double[] s) {
        int sums = weights.vAt - DoubleDenseWeights.SUMS;
        Arrays.fill(weights.v, sums, sums + 2 * DoubleDenseWeights.L, 0);
        weights.v[sums] = dot;
        s[Lanes.SLOPE] = s[Lanes.C] = s[Lanes.E] = 0;
        s[Lanes.OLD_BIAS] = s[Lanes.BIAS];
        for (int end = row; row == end && row < to; row = run(x, labels, rowWeights, row, end, weights, s)) {
            end = row + Math.min(to - row, nextRun());
        }
        return row;
    }

    /**
     * HotSpot compiles a method whole after thousands of calls, and a long loop before that on its own, which boxes. So the
     * first runs are short. Threads may race on the count, as no result depends on where a run ends.
     */
    private int nextRun() {
        if (runs >= SHORT_RUNS) {
            return LONG_RUN;
        }
        runs++;
        return SHORT_RUN;
    }

    /** Goes on from where the last run ended, to the bit. */
    abstract int run(
            double[] x,
            @Wide double[] labels,
            @Wide double @Nullable [] rowWeights,
            int row,
            int to,
            DoubleDenseWeights weights,
            @Wide double[] s);
}
