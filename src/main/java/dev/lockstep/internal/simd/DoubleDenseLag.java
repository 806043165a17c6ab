package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/** The loop over short dense rows that lie end to end. It has only vector forms, one for each length and loss. */
public abstract class DoubleDenseLag {
    /** The most rows for one call. HotSpot compiles a method whole after hundreds of calls, and a long loop before that on its own, which boxes. */
    public static final int RUN = 128;

    record Shape(int features, Slope slope, boolean shrinks) {}

    /** Returns the form for rows of n values, if v leaves registers for the rest of the step. With v in memory, lagging lost to pairs. */
    public static @Nullable DoubleDenseLag of(int n, Slope slope, ChainStep step) {
        int vectors = DoubleDenseRow.stride(n) / DoubleDenseRow.L;
        boolean fits =
                DoubleDenseRow.isInVectors(n) && vectors <= Platform.current().vectorRegisters() / 4;
        return fits ? Clones.of(DoubleDenseLag.class, new Shape(n, slope, step.l2 > 0)) : null;
    }

    /**
     * Steps through routine rows at a constant step size, and returns the first that it left, which may be one for the blow-up monitor. It
     * reads the row before the first, which must be finite, and the one at {@code to}. The last row that stepped is still owed its
     * update, whose c and e it leaves in s from {@code out} on.
     *
     * @param dot the first row's product with v
     */
    public abstract int run(
            double[] x,
            @Wide double[] labels,
            @Wide double @Nullable [] rowWeights,
            int row,
            int to,
            @Wide double dot,
            double[] w,
            int vAt,
            @Wide double[] s,
            int at,
            int out,
            ChainStep step);
}
