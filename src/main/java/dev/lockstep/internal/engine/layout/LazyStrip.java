package dev.lockstep.internal.engine.layout;

import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;

/** A lane of plain SGD, which stores its v, u and total as they are. */
class LazyStrip extends Strip {
    private final int first, stride, gap, lane, lanes;
    final double[] totals;
    private double[] v = {}, u = {};
    private float[] floatV = {}, floatU = {};
    private int tail = Integer.MAX_VALUE, shift;
    private boolean isFloat;

    /** Feature j's v is at first + j·stride, and its u a gap further. The lanes' totals lie side by side. */
    LazyStrip(int first, int stride, int gap, double[] totals, int lane, int lanes) {
        this.first = first;
        this.stride = stride;
        this.gap = gap;
        this.totals = totals;
        this.lane = lane;
        this.lanes = lanes;
    }

    LazyStrip in(double[] vs, double[] us) {
        v = vs;
        u = us;
        return this;
    }

    LazyStrip in(float[] vs, float[] us) {
        floatV = vs;
        floatU = us;
        isFloat = true;
        return this;
    }

    /** The features from {@code from} on lie so much further. */
    LazyStrip shifted(int from, int by) {
        tail = from;
        shift = by;
        return this;
    }

    private int at(int j) {
        return first + j * stride + (j < tail ? 0 : shift);
    }

    @Override
    public double v(int j) {
        return isFloat ? floatV[at(j)] : v[at(j)];
    }

    @Override
    public double u(int j) {
        return isFloat ? floatU[at(j) + gap] : u[at(j) + gap];
    }

    @Override
    public double total(int j) {
        return totals[j * lanes + lane];
    }

    void set(int j, double newV, double newU, double newTotal) {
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

    @Override
    boolean isFloat() {
        return isFloat;
    }

    private double estimate(int j, Moment then) {
        return then.average(v(j), u(j), total(j));
    }

    @Override
    public boolean addEstimates(int from, int to, Moment then, double share, double[] out, int shift) {
        boolean finite = true;
        for (int j = from; j < to; j++) {
            double sum = out[j + shift] + share * estimate(j, then);
            finite &= Double.isFinite(sum);
            out[j + shift] = sum;
        }
        return finite;
    }

    @Override
    public void start(int j, double weight) {
        set(j, weight, 0, 0);
    }

    @Override
    public void weigh(int j, double factor) {
        set(j, v(j), times(factor, u(j)), times(factor, total(j)));
    }

    @Override
    public void copy(int j, Strip from) {
        set(j, from.v(j), from.u(j), from.total(j));
    }

    @Override
    public void blend(int j, Moment ours, Strip other, Moment theirs, double part) {
        double rest = 1 - part, mean = rest * estimate(j, ours) + part * ((LazyStrip) other).estimate(j, theirs);
        set(j, rest * v(j) + part * theirs.sigma * other.v(j), 0, mean);
    }

    @Override
    public void write(int j, DoubleConsumer out) {
        out.accept(v(j));
        out.accept(u(j));
        out.accept(total(j));
    }

    @Override
    public void read(int j, DoubleSupplier in) {
        set(j, in.getAsDouble(), in.getAsDouble(), in.getAsDouble());
    }

    /** The fold: moves Pv − u into the total, which it then scales by the factor, and multiplies σ into v. */
    @Override
    void fold(int from, int to, double sigma, double mass, double factor) {
        for (int j = from; j < to; j++) {
            double total = flush(factor * (total(j) + (mass * v(j) - u(j))), Double.MIN_NORMAL);
            set(j, flush(sigma * v(j), isFloat ? Float.MIN_NORMAL : Double.MIN_NORMAL), 0, total);
        }
    }
}
