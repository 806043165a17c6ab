package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Scalars;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;

/** A lane of plain SGD, which stores its v, u and total as they are. */
class LazyLaneState extends LaneState {
    private final int first, stride, gap, lane, lanes;
    final double[] totals;

    /** v and u are in one of these. */
    private double[] w = {};

    private float[] floatW = {};
    private int tail = Integer.MAX_VALUE, shift;
    private boolean isFloat;

    /** Feature j's v is at first + j·stride, and its u is {@code gap} further on. Its total is at lane + j·lanes. */
    LazyLaneState(int first, int stride, int gap, double[] totals, int lane, int lanes) {
        this.first = first;
        this.stride = stride;
        this.gap = gap;
        this.totals = totals;
        this.lane = lane;
        this.lanes = lanes;
    }

    LazyLaneState in(double[] weights) {
        w = weights;
        return this;
    }

    LazyLaneState in(float[] weights) {
        floatW = weights;
        isFloat = true;
        return this;
    }

    /** Moves the features from {@code from} on by an offset, for the last slot of {@link DoubleDenseRow}. */
    LazyLaneState shifted(int from, int by) {
        tail = from;
        shift = by;
        return this;
    }

    private int at(int j) {
        return first + j * stride + (j < tail ? 0 : shift);
    }

    @Override
    public double v(int j) {
        return isFloat ? floatW[at(j)] : w[at(j)];
    }

    @Override
    public double u(int j) {
        return isFloat ? floatW[at(j) + gap] : w[at(j) + gap];
    }

    @Override
    public double total(int j) {
        return totals[j * lanes + lane];
    }

    void set(int j, double newV, double newU, double newTotal) {
        int at = at(j);
        if (isFloat) {
            floatW[at] = (float) newV;
            floatW[at + gap] = (float) newU;
        } else {
            w[at] = newV;
            w[at + gap] = newU;
        }
        totals[j * lanes + lane] = newTotal;
    }

    /** Does v += c·x and u += P·(c·x). In that order the product stays finite where e = c·P would overflow. */
    void add(RowView row, double c, double mass) {
        for (int at = row.from; at < row.to; at++) {
            int j = row.column(at);
            set(j, v(j) + c * row.value(at), u(j) + mass * (c * row.value(at)), total(j));
        }
    }

    private double estimate(int j, ScalarSnapshot then) {
        return then.average(v(j), u(j), total(j));
    }

    @Override
    public boolean addEstimates(int from, int to, ScalarSnapshot then, double share, double[] out, int shift) {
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
    public void copy(int j, LaneState from) {
        set(j, from.v(j), from.u(j), from.total(j));
    }

    @Override
    public void blend(int j, ScalarSnapshot ours, LaneState other, ScalarSnapshot theirs, double part) {
        double rest = 1 - part, mean = rest * estimate(j, ours) + part * ((LazyLaneState) other).estimate(j, theirs);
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
            double total = Scalars.flush(factor * (total(j) + (mass * v(j) - u(j))), Double.MIN_NORMAL);
            set(j, Scalars.flush(sigma * v(j), isFloat ? Float.MIN_NORMAL : Double.MIN_NORMAL), 0, total);
        }
    }
}
