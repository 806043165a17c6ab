package dev.lockstep.internal;

import static dev.lockstep.internal.Groups.PAD;
import static dev.lockstep.internal.Scalars.C;
import static dev.lockstep.internal.Scalars.DOTS;
import static dev.lockstep.internal.Scalars.E;
import static dev.lockstep.internal.Scalars.ROOM;

import org.jspecify.annotations.Nullable;

/**
 * Sweeps over one of a bank's {@link Groups}, in scalar code, where a group is one chain. In each, {@code w} is the group's array, {@code first} is
 * its first chain, and {@code s} holds the {@link Scalars}. Null indices mean a dense row.
 */
public class DoubleLanes {
    /** The fastest form that this JVM can run. */
    public static final DoubleLanes SWEEPS = Twins.choose(DoubleLanes.class, DoubleLanes::new);

    DoubleLanes() {}

    /**
     * Writes the chains' ⟨x, v⟩ to {@code s[out..]}, or with a shift of the group's size their ⟨x, u⟩. Returns false when an
     * index is out of range.
     */
    public boolean dot(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            Groups layout,
            double[] w,
            int shift,
            double[] s,
            int out) {
        int features = layout.features(w);
        double sum = 0;
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            if (j < 0 || j >= features) {
                return false;
            }
            sum += x[i] * w[PAD + 2 * j + shift];
        }
        s[out] = sum;
        return true;
    }

    /** Does v += c·x and u += e·x with the first row of {@code C} and {@code E}. The indices must be in range. */
    public void update(
            int @Nullable [] indices, double[] x, int from, int to, Groups layout, double[] w, int first, double[] s) {
        double c = s[C + first];
        double e = s[E + first];
        for (int i = from; i < to; i++) {
            int at = PAD + 2 * (indices == null ? i - from : indices[i]);
            w[at] += c * x[i];
            w[at + 1] += e * x[i];
        }
    }

    /**
     * Over a range of features, applies the dense rows that start at {@code rows[0..3]}, and sets {@code DOTS} for those
     * at {@code rows[4..7]}.
     */
    public void updateAndDot(
            double[] x, int[] rows, int from, int to, Groups layout, double[] w, int first, double[] s) {
        for (int row = 0; row < 4; row++) {
            double c = s[C + row * ROOM + first];
            double e = s[E + row * ROOM + first];
            for (int j = from; j < to; j++) {
                w[PAD + 2 * j] += c * x[rows[row] + j];
                w[PAD + 2 * j + 1] += e * x[rows[row] + j];
            }
        }
        for (int row = 0; row < 4; row++) {
            double dot = 0;
            for (int j = from; j < to; j++) {
                dot += x[rows[4 + row] + j] * w[PAD + 2 * j];
            }
            s[DOTS + row * ROOM + first] = dot;
        }
    }
}
