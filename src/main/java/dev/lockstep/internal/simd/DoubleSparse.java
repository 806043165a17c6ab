package dev.lockstep.internal.simd;

/**
 * Sweeps over sparse rows. Feature j keeps v at {@code pairs[2j]} and u beside it, so the update finds in cache the
 * lines that the dot product fetched. Entries are visited in order, which sums a repeated index correctly.
 */
public class DoubleSparse {
    /** The fastest form that this JVM can run. */
    public static final DoubleSparse SWEEPS = Platform.current().bits() == 128
            ? Twins.choose(DoubleSparse.class, new DoubleSparse())
            : new DoubleSparse();

    /** Returns ⟨x, v⟩, or NaN when an index is out of range. Scalar on both back ends: gathers were no faster. */
    public final double dot(int[] indices, double[] x, int from, int to, double[] pairs) {
        int features = pairs.length >> 1;
        double s0 = 0, s1 = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            if (j < 0 || j >= features) {
                return Double.NaN;
            }
            // The two sums take turns, which halves the chain of adds without a remainder loop.
            double sum = Fma.of(x[i], pairs[2 * j], s1);
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    /** Returns ⟨x, w⟩ for a model's weights, which are zero past their end. A negative index gives NaN. */
    public static double score(int[] indices, double[] x, int from, int to, double[] w) {
        double s0 = 0, s1 = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            double sum = Fma.of(x[i], j >= 0 && j < w.length ? w[j] : j < 0 ? Double.NaN : 0, s1);
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    /** Leaves ⟨x, v⟩, ⟨x, u⟩ and ⟨x, t⟩ in a lone lane's scalars; the first is NaN when an index is out of range. */
    public final void dot3(int[] indices, double[] x, int from, int to, double[] pairs, double[] t, double[] s) {
        double xv = 0, xu = 0, xt = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            if (j < 0 || j >= t.length) {
                xv = Double.NaN;
                break;
            }
            xv += x[i] * pairs[2 * j];
            xu += x[i] * pairs[2 * j + 1];
            xt += x[i] * t[j];
        }
        s[Lanes.ON_V] = xv;
        s[Lanes.ON_U] = xu;
        s[Lanes.ON_TOTAL] = xt;
    }

    /** Does v += c·x and u += e·x. The indices must be in range. */
    public void update(int[] indices, double[] x, int from, int to, double c, double e, double[] pairs) {
        for (int i = from; i < to; i++) {
            int at = 2 * indices[i];
            double xi = x[i];
            double v = Fma.of(c, xi, pairs[at]);
            pairs[at + 1] = Fma.of(e, xi, pairs[at + 1]);
            pairs[at] = v;
        }
    }
}
