package dev.lockstep.kernel;

import static java.util.Objects.checkFromIndexSize;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.OnesSparse;

/**
 * The sparse sweeps of {@link DoubleKernels}, with the same contract, for rows whose values are all 1.
 * {@link DoubleKernels#warmUp} warms these up too.
 */
public final class OnesKernels {
    private OnesKernels() {}

    /** Returns ⟨x, v⟩ for the row of {@code count} indices at {@code offset}. */
    public static double sparseDot(int[] indices, int offset, int count, double[] pairs) {
        checkFromIndexSize(offset, count, Require.given("indices", indices).length);
        double sum =
                OnesSparse.dot(indices, offset, offset + count, Require.given("pairs", pairs), 0, pairs.length / 2);
        if (Double.isNaN(sum)) {
            DoubleKernels.checkIndices(indices, offset, count, pairs);
        }
        return sum;
    }

    /** Does v += c·x and u += e·x for such a row. */
    public static void sparseUpdate(int[] indices, int offset, int count, double c, double e, double[] pairs) {
        checkFromIndexSize(offset, count, Require.given("indices", indices).length);
        DoubleKernels.checkIndices(indices, offset, count, pairs);
        OnesSparse.SWEEPS.update(pairs, 0, indices, offset, offset + count, c, e);
    }
}
