package dev.lockstep.internal;

/** Sweeps over dense double rows, in scalar code. {@link DoubleDenseSimd} overrides each with its vector twin. */
public class DoubleDense {
    /** The fastest form that this JVM can run. */
    public static final DoubleDense SWEEPS = Twins.choose(DoubleDense.class, DoubleDense::new);

    /**
     * The most elements that a caller hands to one sweep. HotSpot wants hundreds of calls before it compiles a method
     * whole, and until then runs its loop from a boxing stub; tiles bring those calls within the first long rows.
     */
    public static final int TILE = 4096;

    /** The length of the {@code sums} array: three vectors of the widest shape. */
    public static final int SUMS = 3 * 64;

    /** The size of an element. */
    public static final int BYTES = Double.BYTES;

    DoubleDense() {}

    /** Returns ⟨x, v⟩ over n elements. */
    public double dot(double[] x, int xAt, double[] v, int vAt, int n) {
        // Four sums hide the latency of the adder.
        double s0 = 0;
        double s1 = 0;
        double s2 = 0;
        double s3 = 0;
        int i = 0;
        for (; i < n - 3; i += 4) {
            s0 += x[xAt + i] * v[vAt + i];
            s1 += x[xAt + i + 1] * v[vAt + i + 1];
            s2 += x[xAt + i + 2] * v[vAt + i + 2];
            s3 += x[xAt + i + 3] * v[vAt + i + 3];
        }
        for (; i < n; i++) {
            s0 += x[xAt + i] * v[vAt + i];
        }
        return (s0 + s1) + (s2 + s3);
    }

    /** Returns ⟨x, v⟩ over all of a short v, with less to set up than {@link #dot}. It may write to {@code sums}. */
    public double shortDot(double[] x, int xAt, double[] v, double[] sums) {
        return dot(x, xAt, v, 0, v.length);
    }

    /** Leaves ⟨x, v⟩, ⟨x, u⟩ and ⟨x, t⟩ in {@code sums[0..2]}. */
    public void dot3(double[] x, int xAt, double[] v, double[] u, double[] t, int vAt, int n, double[] sums) {
        sums[0] = dot(x, xAt, v, vAt, n);
        sums[1] = dot(x, xAt, u, vAt, n);
        sums[2] = dot(x, xAt, t, vAt, n);
    }

    /** Does v += c·x and u += e·x. */
    public void update(double[] x, int xAt, double c, double e, double[] v, double[] u, int vAt, int n) {
        for (int i = 0; i < n; i++) {
            double xi = x[xAt + i];
            v[vAt + i] += c * xi;
            u[vAt + i] += e * xi;
        }
    }

    /** Updates with x, and returns the dot product of the new v with the next row. */
    public double updateAndDot(
            double[] x,
            int xAt,
            double c,
            double e,
            double[] next,
            int nextAt,
            double[] v,
            double[] u,
            int vAt,
            int n) {
        update(x, xAt, c, e, v, u, vAt, n);
        return dot(next, nextAt, v, vAt, n);
    }

    /**
     * Updates with the rows of x at a and b, and prepares the rows at p and q. Returns ⟨p, v⟩, and leaves ⟨q, v⟩ and
     * ⟨p, q⟩ in {@code sums[0]} and {@code sums[1]}: q's product with the weights after p's step follows from those.
     * The rows are as long as v, which is at most a tile.
     */
    public double updateAndDotPair(
            double[] x,
            int a,
            int b,
            int p,
            int q,
            double ca,
            double ea,
            double cb,
            double eb,
            double[] v,
            double[] u,
            double[] sums) {
        int n = v.length;
        double pv = 0;
        double qv = 0;
        double pq = 0;
        for (int i = 0; i < n; i++) {
            double xa = x[a + i];
            double xb = x[b + i];
            double xp = x[p + i];
            double xq = x[q + i];
            double vi = v[i] + ca * xa + cb * xb;
            v[i] = vi;
            u[i] += ea * xa + eb * xb;
            pv += xp * vi;
            qv += xq * vi;
            pq += xp * xq;
        }
        sums[0] = qv;
        sums[1] = pq;
        return pv;
    }
}
