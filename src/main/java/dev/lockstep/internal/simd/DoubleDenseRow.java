package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/**
 * Sweeps over one dense row of n values, which starts at {@code x[at]}. This form takes rows of any length, and the
 * vector forms take rows of up to one tile.
 *
 * <p>v starts at {@code w[vAt]}, with the total one {@link #stride} before it and u one stride after. A row's last
 * vector overlaps the one before it, but in v and u it has a slot of its own, so that no load spans two stores, which
 * would defeat store forwarding. In that slot, the lanes that the two vectors share hold garbage.
 */
public class DoubleDenseRow {
    /** The elements in a vector; 1 on the scalar back end. */
    public static final int L = Math.max(1, Platform.current().bits() / Byte.SIZE / Double.BYTES);

    /** Rows of more vectors than this share one clone, which is not unrolled. */
    public static final int MOST_UNROLLED = 16;

    private static final DoubleDenseRow ANY = new DoubleDenseRow();

    public static DoubleDenseRow of(int n) {
        return isInVectors(n) && n <= DoubleTiles.TILE
                ? Clones.of(DoubleDenseRow.class, Math.min(stride(n) / L, MOST_UNROLLED + 1))
                : ANY;
    }

    public static boolean isInVectors(int n) {
        return L > 1 && n >= L;
    }

    public static int stride(int n) {
        return isInVectors(n) ? (n + L - 1) & -L : n;
    }

    /**
     * Returns the first feature in the last slot. It and all later features are stored stride − n places further on.
     */
    public static int tail(int n) {
        return isInVectors(n) ? (n - 1) & -L : n;
    }

    /**
     * Zeroes the garbage in the shared lanes. They get every update and no fold, so they could overflow, and masking
     * infinity with zero gives NaN.
     */
    public static void clearSharedLanes(double[] w, int vAt, int n) {
        for (int at = vAt + tail(n); at < vAt + tail(n) + stride(n) - n; at++) {
            w[at] = w[at + stride(n)] = 0;
        }
    }

    /** Returns ⟨x, v⟩. */
    public @Wide double dot(double[] x, int at, double[] w, int vAt, int n) {
        double sum = DoubleTiles.dot(x, at, w, vAt, tail(n));
        for (int j = tail(n), shift = stride(n) - n; j < n; j++) {
            sum += x[at + j] * w[vAt + shift + j];
        }
        return sum;
    }

    /** Returns ⟨x, total + Pv − u⟩, and writes ⟨x, v⟩ to {@code out[outAt]} unless that array is null. */
    public @Wide double dotWithSum(
            double[] x, int at, double[] w, int vAt, int n, double mass, @Wide double @Nullable [] out, int outAt) {
        @Wide double onV = dot(x, at, w, vAt, n);
        if (out != null) {
            out[outAt] = onV;
        }
        return DoubleTiles.dot(x, at, w, vAt - stride(n), n) + (mass * onV - dot(x, at, w, vAt + stride(n), n));
    }

    /** Does v += c·x and u += e·x. */
    public void update(double[] x, int at, double c, double e, double[] w, int vAt, int n) {
        DoubleTiles.update(x, at, c, e, w, vAt, w, vAt + stride(n), tail(n));
        for (int j = tail(n), shift = stride(n) - n; j < n; j++) {
            w[vAt + shift + j] += c * x[at + j];
            w[vAt + stride(n) + shift + j] += e * x[at + j];
        }
    }

    /** Returns ⟨x, v + k·q⟩, where the momentum sequence q starts three strides after v. */
    public @Wide double dotWithMomentum(double[] x, int at, double k, double[] w, int vAt, int n) {
        return dot(x, at, w, vAt, n) + k * dot(x, at, w, vAt + 3 * stride(n), n);
    }

    /** As {@link #update}, and also does q += f·x. */
    public void updateWithMomentum(double[] x, int at, double c, double e, double f, double[] w, int vAt, int n) {
        update(x, at, c, e, w, vAt, n);
        update(x, at, f, 0, w, vAt + 3 * stride(n), n);
    }
}
