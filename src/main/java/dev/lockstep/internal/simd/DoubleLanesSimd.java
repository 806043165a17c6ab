package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.COEFFS;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * Sweeps over one group of {@link Lanes}, whose scalars are {@code s}. For each feature, {@code w} has the group's v
 * and then its u. Each value of a row is broadcast, so there is no tail and no horizontal sum. Null indices mean a
 * dense row.
 */
final class DoubleLanesSimd extends DoubleLanes {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /**
     * Softmax runs as {@link Clones}, whose dot product takes up to this many groups at once. With a loop between one
     * entry's cache lines, far fewer misses overlapped.
     */
    public static final int MOST_GROUPS = 6;

    private static final int GROUPS = Clones.count(MethodHandles.lookup()), GAP = 2 * WIDTH;

    /**
     * With 512-bit vectors, u has cache lines of its own. A clone loads from them in place of a prefetch, so that their
     * misses overlap those of v.
     */
    private static final int PREFETCHED = WIDTH == 8 ? GROUPS : 0;

    /**
     * Writes to {@code groups[g][out]} the row's dot product with the vectors that start at
     * {@code w[start + j * stride]} for feature j, or NaN if an index is out of range. A clone does the same for the
     * following groups.
     */
    @Override
    public void dot(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            int features,
            double[][] groups,
            int g,
            int out) {
        DoubleVector s0 = zero(S), other = s0, s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0;
        double loaded = 0;
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            if (j < 0 || j >= features) {
                Arrays.fill(groups[g], out, out + WIDTH, Double.NaN);
                return;
            }
            // C2 unswitches the loop on this test, so for a bank the stride is a constant and needs no register.
            int at = start + (stride == GAP ? j * GAP : j * stride);
            for (int k = 0; k < PREFETCHED; k++) {
                loaded += w[at + k * GAP + WIDTH];
            }
            // The first group has two alternating accumulators, to hide the latency of the multiply-add.
            DoubleVector xi = broadcast(S, x[i]), sum = fromArray(S, w, at).fma(xi, other);
            other = s0;
            s0 = sum;
            s1 = GROUPS > 1 ? fromArray(S, w, at + GAP).fma(xi, s1) : s1;
            s2 = GROUPS > 2 ? fromArray(S, w, at + 2 * GAP).fma(xi, s2) : s2;
            s3 = GROUPS > 3 ? fromArray(S, w, at + 3 * GAP).fma(xi, s3) : s3;
            s4 = GROUPS > 4 ? fromArray(S, w, at + 4 * GAP).fma(xi, s4) : s4;
            s5 = GROUPS > 5 ? fromArray(S, w, at + 5 * GAP).fma(xi, s5) : s5;
        }
        double[] s = groups[g];
        EXACT.cast(EXACT.cast(s0).add(other)).intoArray(s, out);
        if (GROUPS > 1) {
            // This keeps C2 from dropping the loads. Classes never go in blocks, so nothing reads a second row's slot.
            s[Lanes.ON_V + WIDTH] = loaded;
            s = groups[g + 1];
            EXACT.cast(s1).intoArray(s, out);
        }
        if (GROUPS > 2) {
            s = groups[g + 2];
            EXACT.cast(s2).intoArray(s, out);
        }
        if (GROUPS > 3) {
            s = groups[g + 3];
            EXACT.cast(s3).intoArray(s, out);
        }
        if (GROUPS > 4) {
            s = groups[g + 4];
            EXACT.cast(s4).intoArray(s, out);
        }
        if (GROUPS > 5) {
            s = groups[g + 5];
            EXACT.cast(s5).intoArray(s, out);
        }
    }

    /**
     * Does v += c·x and u += e·x, with the coefficients in the first row's slot, for a group of this size. The indices
     * must be in range.
     */
    @Override
    public void update(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            double[] s,
            int size) {
        DoubleVector c = fromArray(S, s, COEFFS);
        if (size < WIDTH) {
            // In a packed group, c holds e too.
            for (int i = from; i < to; i++) {
                int at = start + WIDTH * (indices == null ? i - from : indices[i]);
                EXACT.cast(EXACT.cast(broadcast(S, x[i])).fma(c, fromArray(S, w, at)))
                        .intoArray(w, at);
            }
            return;
        }
        // JDK 17 boxes a vector that is loaded for a loop which never runs.
        DoubleVector e = fromArray(S, s, COEFFS + WIDTH);
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i], at = start + (stride == GAP ? j * GAP : j * stride);
            DoubleVector xi = EXACT.cast(broadcast(S, x[i])), ui = xi.fma(e, fromArray(S, w, at + WIDTH));
            EXACT.cast(xi.fma(c, fromArray(S, w, at))).intoArray(w, at);
            EXACT.cast(ui).intoArray(w, at + WIDTH);
        }
    }
}
