package dev.lockstep.internal.engine.layout;

/** One lane's v, u and total, feature by feature, wherever its layout keeps them. All that is rare goes through this. */
public final class Strip {
    private final int first, stride, gap, lane, lanes;
    private final double[] totals;
    private double[] v = {}, u = {};
    private float[] floatV = {}, floatU = {};
    private int tail = Integer.MAX_VALUE, shift;
    boolean isFloat;

    /** Feature j's v is at first + j·stride, and its u a gap further. The lanes' totals lie side by side. */
    Strip(int first, int stride, int gap, double[] totals, int lane, int lanes) {
        this.first = first;
        this.stride = stride;
        this.gap = gap;
        this.totals = totals;
        this.lane = lane;
        this.lanes = lanes;
    }

    Strip in(double[] vs, double[] us) {
        v = vs;
        u = us;
        return this;
    }

    Strip in(float[] vs, float[] us) {
        floatV = vs;
        floatU = us;
        isFloat = true;
        return this;
    }

    /** The features from {@code from} on lie so much further. */
    Strip shifted(int from, int by) {
        tail = from;
        shift = by;
        return this;
    }

    private int at(int j) {
        return first + j * stride + (j < tail ? 0 : shift);
    }

    public double v(int j) {
        return isFloat ? floatV[at(j)] : v[at(j)];
    }

    public double u(int j) {
        return isFloat ? floatU[at(j) + gap] : u[at(j) + gap];
    }

    public double total(int j) {
        return totals[j * lanes + lane];
    }

    public void set(int j, double newV, double newU, double newTotal) {
        int at = at(j);
        if (isFloat) {
            floatV[at] = (float) newV;
            floatU[at + gap] = (float) newU;
        } else {
            v[at] = newV;
            u[at + gap] = newU;
        }
        totals[j * lanes + lane] = newTotal;
    }

    /** The fold: moves Pv − u into the total, which it then scales by the factor, and multiplies σ into v. */
    void fold(int from, int to, double sigma, double mass, double factor) {
        for (int j = from; j < to; j++) {
            double total = flush(factor * (total(j) + (mass * v(j) - u(j))), Double.MIN_NORMAL);
            set(j, flush(sigma * v(j), isFloat ? Float.MIN_NORMAL : Double.MIN_NORMAL), 0, total);
        }
    }

    /** Weights that only decay would turn subnormal, which is slow on many CPUs. */
    static double flush(double value, double least) {
        return Math.abs(value) < least ? 0 : value;
    }
}
