package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Tuning;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/**
 * A bank's layout that never folds, for the self-tuning learner. σ stays 1, as the penalties are applied feature by
 * feature, and so the average is v − u/Σp. Its rows must be valid and in double, and start at offset 0.
 */
public final class TunedLayout extends LanesLayout {
    /** Under L1, each weight's running mean subgradient. */
    private final double[] subgradients;

    public TunedLayout(Stepper stepper, int features, boolean l1) {
        super(stepper, features, Precision.DOUBLE, null, false);
        subgradients = new double[l1 ? length / 2 : 0];
    }

    /** Sets each lane's ⟨x, v⟩ and ⟨x, u⟩, and returns the offset of the latter in a group. */
    public int dots(RowView row) {
        if (size < WIDTH) {
            dot(row);
            return Lanes.ON_V + size;
        }
        if (stride == 2 * WIDTH) {
            for (int g = 0; g < lanes.groups.length; g++) {
                Tuning.SWEEPS.dots(
                        row.indices, requireNonNull(row.doubles), row.to, w, first + g * groupGap, lanes.groups[g]);
            }
        } else {
            dot(row);
            dot(row, first + size, Lanes.ON_U);
        }
        return Lanes.ON_U;
    }

    @Override
    public void update(RowView row) {
        if (row.indices != null || stride != 2 * WIDTH) {
            super.update(row);
            return;
        }
        for (int g = 0; g < lanes.groups.length; g++) {
            Tuning.SWEEPS.update(requireNonNull(row.doubles), row.to, w, first + g * groupGap, lanes.groups[g]);
        }
    }

    /** See {@link Tuning#penalise}. The lanes must not be packed. */
    public void penalise(RowView row, double[] factors, double share, double mass) {
        for (int g = 0; g < lanes.groups.length; g++) {
            Tuning.SWEEPS.penalise(
                    row.indices,
                    factors,
                    row.to,
                    w,
                    first + g * groupGap,
                    stride,
                    subgradients,
                    first,
                    lanes.groups[g],
                    share,
                    mass);
        }
    }

    /** Returns v − share·u: a weight's average if the share is 1/Σp, and its iterate if that is 0. */
    public double weight(int j, int lane, double share) {
        int at = at(j, lane);
        return w[at] - share * w[at + size];
    }

    public void start(int j, int lane, double weight) {
        w[at(j, lane)] = weight;
    }

    /**
     * Converts a feature's weights to new units, by multiplying them by the factor. Its centre has moved by
     * {@code shift} in the old units, which the intercepts make up for.
     */
    public void convert(int j, double shift, double factor) {
        for (int k = 0; k < lanes.count; k++) {
            int at = at(j, k);
            if (shift != 0) {
                lanes.set(Lanes.BIAS, k, lanes.get(Lanes.BIAS, k) + shift * w[at]);
                lanes.set(
                        Lanes.BIAS_SUM,
                        k,
                        lanes.get(Lanes.BIAS_SUM, k) + shift * (lanes.weightSum() * w[at] - w[at + size]));
            }
            w[at] *= factor;
            w[at + size] *= factor;
        }
    }

    /** Replaces each of a lane's numbers, feature by feature, with what the visitor returns. */
    public void visit(int lane, DoubleUnaryOperator visitor) {
        for (int j = 0; j < features; j++) {
            int at = at(j, lane), mean = subgradientAt(j, lane);
            w[at] = visitor.applyAsDouble(w[at]);
            w[at + size] = visitor.applyAsDouble(w[at + size]);
            if (subgradients.length > 0) {
                subgradients[mean] = visitor.applyAsDouble(subgradients[mean]);
            }
        }
    }

    /** Copies a lane's numbers from a layout with no more features. */
    public void copyLane(int lane, TunedLayout from, int fromLane) {
        for (int j = 0; j < from.features; j++) {
            int at = at(j, lane), source = from.at(j, fromLane);
            w[at] = from.w[source];
            w[at + size] = from.w[source + from.size];
            if (subgradients.length > 0) {
                subgradients[subgradientAt(j, lane)] = from.subgradients[from.subgradientAt(j, fromLane)];
            }
        }
    }

    @Override
    public void copy(Layout from) {
        System.arraycopy(((TunedLayout) from).w, ((TunedLayout) from).first, w, first, length);
        System.arraycopy(((TunedLayout) from).subgradients, 0, subgradients, 0, subgradients.length);
    }

    public void clear() {
        Arrays.fill(w, first, first + length, 0);
        Arrays.fill(subgradients, 0);
    }

    /** A packed layout has only one group. */
    private int at(int j, int lane) {
        return first + j * stride + lane / WIDTH * groupGap + lane % WIDTH;
    }

    private int subgradientAt(int j, int lane) {
        return (at(j, lane) - first + lane % WIDTH) / 2;
    }
}
