package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/** The loop over short, contiguous dense rows. It has only vector forms, one for each length and loss. */
public abstract class DoubleDenseLag {
    /**
     * The most rows for one call. HotSpot compiles a whole method only after hundreds of calls. Until then a long loop
     * runs as an OSR compilation, which boxes.
     */
    public static final int RUN = 128;

    record Shape(int features, LossKind loss, boolean shrinks) {}

    /**
     * Returns the form for rows of n values, or null if v would leave too few registers for the rest of the step. With
     * v in memory, this loop was slower than {@link DoubleDensePair}.
     */
    public static @Nullable DoubleDenseLag of(int n, LossKind loss, ChainStep step) {
        int vectors = DoubleDenseRow.stride(n) / DoubleDenseRow.L;
        boolean fits =
                DoubleDenseRow.isInVectors(n) && vectors <= Platform.current().vectorRegisters() / 4;
        return fits ? Clones.of(DoubleDenseLag.class, new Shape(n, loss, step.l2 > 0)) : null;
    }

    /**
     * Steps through fast-path rows at a constant step size, and returns the first row that it did not take. It also
     * stops at a row that the blow-up monitor must see. It reads the row before the first, which must be finite, and
     * the row at {@code to}. The update of the last row taken is still pending: its c and e are left in {@code s[out]}
     * and {@code s[out + 1]}.
     *
     * @param dot the first row's dot product with v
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
