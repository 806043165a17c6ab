package dev.lockstep.internal.simd;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sweeps over the runs of weights that a row meets. Feature j's starts at {@code w[start + j * stride]}, and a form takes a fixed
 * number of its vectors. Null indices mean a dense row. The buffers must have room for {@link #MOST_VECTORS} whatever the form.
 */
public class DoubleSparseRuns {
    /** A run's vectors, and the row's value, must fit the registers. */
    public static final int MOST_VECTORS = 6;

    /** By the count of vectors. Threads may race to fill it, as the forms have no state that changes. */
    private static final @Nullable DoubleSparseRuns[] FORMS = new DoubleSparseRuns[MOST_VECTORS + 1];

    private final int length;

    DoubleSparseRuns(int vectors) {
        length = vectors * Lanes.WIDTH;
    }

    public static DoubleSparseRuns of(int vectors) {
        DoubleSparseRuns form = FORMS[vectors];
        return form != null ? form : make(vectors);
    }

    private static DoubleSparseRuns make(int vectors) {
        FORMS[vectors] = Platform.current().isVector()
                ? Clones.of(DoubleSparseRuns.class, vectors)
                : new DoubleSparseRuns(vectors);
        return requireNonNull(FORMS[vectors]);
    }

    /** Writes the row's products with the runs from {@code out[by]} on. Returns false if an index is out of range. */
    public boolean dot(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            int features,
            double[] out,
            int by) {
        Arrays.fill(out, by, by + length, 0);
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            if (j < 0 || j >= features) {
                return false;
            }
            for (int k = 0; k < length; k++) {
                out[by + k] += x[i] * w[start + j * stride + k];
            }
        }
        return true;
    }

    /** Adds to the runs the row times the one at {@code moves[by]}. The indices must be in range. */
    public void add(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            double[] moves,
            int by) {
        for (int i = from; i < to; i++) {
            int at = start + stride * (indices == null ? i - from : indices[i]);
            for (int k = 0; k < length; k++) {
                w[at + k] += x[i] * moves[by + k];
            }
        }
    }
}
