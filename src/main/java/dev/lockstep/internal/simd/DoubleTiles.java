package dev.lockstep.internal.simd;

/** The dense sweeps on rows of any length. */
public final class DoubleTiles {
    /**
     * The most elements that a caller passes to one sweep. HotSpot compiles a whole method only after hundreds of
     * calls, and until then runs its loop as an OSR compilation, which boxes. With tiles, the first few long rows make
     * enough calls.
     */
    public static final int TILE = 4096;

    private DoubleTiles() {}

    public static double dot(double[] x, int xAt, double[] v, int vAt, int n) {
        double sum = 0;
        int at = 0;
        for (; n - at > TILE; at += TILE) {
            sum += DoubleDense.SWEEPS.dot(x, xAt + at, v, vAt + at, TILE);
        }
        return unlessNaN(sum + DoubleDense.SWEEPS.dot(x, xAt + at, v, vAt + at, n - at), x, xAt, v, vAt, n);
    }

    /**
     * Recomputes a NaN result in scalar code. A vector sweep masks the shared lanes of its last vector with zeros,
     * which turns an infinity there into NaN.
     */
    public static double unlessNaN(double dot, double[] x, int xAt, double[] v, int vAt, int n) {
        return Double.isNaN(dot) ? DoubleDense.SCALAR.dot(x, xAt, v, vAt, n) : dot;
    }

    public static void axpy(double[] x, int xAt, double c, double[] v, int vAt, int n) {
        for (; n > TILE; xAt += TILE, vAt += TILE, n -= TILE) {
            DoubleDense.SWEEPS.axpy(x, xAt, c, v, vAt, TILE);
        }
        DoubleDense.SWEEPS.axpy(x, xAt, c, v, vAt, n);
    }

    public static void update(
            double[] x, int xAt, double c, double e, double[] v, int vAt, double[] u, int uAt, int n) {
        for (; n > TILE; xAt += TILE, vAt += TILE, uAt += TILE, n -= TILE) {
            DoubleDense.SWEEPS.update(x, xAt, c, e, v, vAt, u, uAt, TILE);
        }
        DoubleDense.SWEEPS.update(x, xAt, c, e, v, vAt, u, uAt, n);
    }
}
