package dev.lockstep.internal.simd;

/** Sweeps of one dense row, which starts at {@code at}. This form serves any row; the vector forms, up to a tile. */
public class DoubleDenseRow {
    /** Rows of more vectors share one form. */
    public static final int MOST_UNROLLED = 16;

    private static final DoubleDenseRow ANY = new DoubleDenseRow();

    public static DoubleDenseRow of(DoubleDenseWeights weights) {
        return weights.inVectors && weights.features <= DoubleTiles.TILE
                ? Clones.of(DoubleDenseRow.class, Math.min(weights.vectors(), MOST_UNROLLED + 1))
                : ANY;
    }

    /** Returns ⟨x, v⟩. */
    public @Wide double dot(double[] x, int at, DoubleDenseWeights weights) {
        return dot(x, at, weights, weights.v, weights.vAt);
    }

    /** Leaves ⟨x, v⟩, ⟨x, u⟩ and ⟨x, t⟩ in a lone lane's scalars. */
    public void dot3(double[] x, int at, DoubleDenseWeights weights, double[] t, @Wide double[] s) {
        s[Lanes.ON_V] = dot(x, at, weights);
        s[Lanes.ON_U] = dot(x, at, weights, weights.u, weights.uAt);
        s[Lanes.ON_TOTAL] = DoubleTiles.dot(x, at, t, 0, weights.features);
    }

    private static double dot(double[] x, int at, DoubleDenseWeights weights, double[] w, int wAt) {
        int tail = weights.tail;
        double sum = DoubleTiles.dot(x, at, w, wAt, tail);
        for (int j = tail; j < weights.features; j++) {
            sum += x[at + j] * w[wAt + weights.shared + j];
        }
        return sum;
    }

    /** Updates with one row, and returns the product of the new v with the next, which is in y. */
    public @Wide double updateAndDot(
            double[] x, int at, double c, double e, double[] y, int next, DoubleDenseWeights weights) {
        update(x, at, c, e, weights);
        return dot(y, next, weights);
    }

    /** Returns ⟨x, v + k·q⟩, where q is the v of other weights. */
    public @Wide double dotWithTwin(double[] x, int at, DoubleDenseWeights weights, double k, DoubleDenseWeights twin) {
        return dot(x, at, weights) + k * dot(x, at, twin);
    }

    /** As {@link #update}, and also does q += f·x. */
    public void updateWithTwin(
            double[] x, int at, double c, double e, DoubleDenseWeights weights, double f, DoubleDenseWeights twin) {
        update(x, at, c, e, weights);
        update(x, at, f, 0, twin);
    }

    /** Does v += c·x and u += e·x. Unless the form is a vector one, x must be the row whose product was taken last. */
    public void update(double[] x, int at, double c, double e, DoubleDenseWeights weights) {
        int tail = weights.tail;
        DoubleTiles.update(x, at, c, e, weights.v, weights.vAt, weights.u, weights.uAt, tail);
        for (int j = tail; j < weights.features; j++) {
            weights.v[weights.vAt + weights.shared + j] += c * x[at + j];
            weights.u[weights.uAt + weights.shared + j] += e * x[at + j];
        }
    }
}
