package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DualCells.X;
import static dev.lockstep.internal.simd.Lanes.BIAS;
import static dev.lockstep.internal.simd.Lanes.BIAS_ROOT;
import static dev.lockstep.internal.simd.Lanes.BIAS_SUM;
import static dev.lockstep.internal.simd.Lanes.L2;
import static dev.lockstep.internal.simd.Lanes.ON_V;
import static dev.lockstep.internal.simd.Lanes.SLOPE;
import static dev.lockstep.internal.simd.Lanes.STEP;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The arithmetic of {@link Dual} with a bank's chains in the vectors, for one group of {@link Lanes}, whose scalars are {@code s}.
 * From each entry's place on, {@code w} has a vector each of γs, √n, the average's total, and Σp when it was last read.
 */
final class DualLanesSimd extends DualLanes {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /** Adds ⟨x, θ⟩ after k steps to {@code ON_V}. */
    @Override
    public void addDot(int[] places, double[] cells, int count, double[] w, double[] s, double k, double l1) {
        DoubleVector reach = fromArray(S, s, STEP).mul(broadcast(S, k)), edge = reach.mul(broadcast(S, l1));
        DoubleVector base = fromArray(S, s, L2).fma(reach, broadcast(S, 1.0)), dot = fromArray(S, s, ON_V);
        for (int i = 0; i < count; i++) {
            DoubleVector sum = fromArray(S, w, places[i]), over = sum.sub(edge), under = sum.add(edge);
            DoubleVector twice = over.add(over.abs()).add(under.sub(under.abs()));
            DoubleVector h = fromArray(S, w, places[i] + WIDTH).add(base), theta = twice.div(h.add(h));
            dot = broadcast(S, cells[X + i]).fma(theta, dot);
        }
        EXACT.cast(dot).intoArray(s, ON_V);
    }

    /** Counts θ in the average up to Σp, and grows n by (gain·slope·x)². That leaves θ as it was, so an index may repeat. */
    @Override
    public void settle(
            int[] places,
            double[] cells,
            int count,
            double[] w,
            double[] s,
            double k,
            double l1,
            double gain,
            double p) {
        DoubleVector reach = fromArray(S, s, STEP).mul(broadcast(S, k)), edge = reach.mul(broadcast(S, l1));
        DoubleVector base = fromArray(S, s, L2).fma(reach, broadcast(S, 1.0)), now = broadcast(S, p);
        DoubleVector gains = fromArray(S, s, SLOPE).mul(broadcast(S, gain));
        for (int i = 0; i < count; i++) {
            int at = places[i];
            DoubleVector sum = fromArray(S, w, at), root = fromArray(S, w, at + WIDTH);
            DoubleVector over = sum.sub(edge), under = sum.add(edge), h = root.add(base);
            DoubleVector twice = over.add(over.abs()).add(under.sub(under.abs())), theta = twice.div(h.add(h));
            DoubleVector gradient = broadcast(S, cells[X + i]).mul(gains);
            DoubleVector squares = gradient.fma(gradient, root.mul(root)), newRoot = squares.sqrt();
            DoubleVector rise = newRoot.sub(root), unread = now.sub(fromArray(S, w, at + 3 * WIDTH));
            DoubleVector total = unread.fma(theta, fromArray(S, w, at + 2 * WIDTH));
            EXACT.cast(rise.fma(theta, sum)).intoArray(w, at);
            EXACT.cast(newRoot).intoArray(w, at + WIDTH);
            EXACT.cast(total).intoArray(w, at + 2 * WIDTH);
            EXACT.cast(now).intoArray(w, at + 3 * WIDTH);
        }
    }

    /** Does γs −= γ·weight·slope·x. */
    @Override
    public void push(int[] places, double[] cells, int count, double[] w, double[] s, double weight) {
        DoubleVector push = fromArray(S, s, STEP).mul(broadcast(S, -weight)).mul(fromArray(S, s, SLOPE));
        for (int i = 0; i < count; i++) {
            int at = places[i];
            EXACT.cast(broadcast(S, cells[X + i]).fma(push, fromArray(S, w, at)))
                    .intoArray(w, at);
        }
    }

    /**
     * Steps the intercept, whose feature is the weight or 0, and averages it in with the weight p. With no penalty, s is hb,
     * so the step is b −= g/h. A single lane runs the scalar form of this.
     */
    @Override
    public void moveIntercept(double[] s, double feature, double adaptive, double p) {
        DoubleVector g = fromArray(S, s, SLOPE).mul(broadcast(S, feature)), root = fromArray(S, s, BIAS_ROOT);
        DoubleVector gradient = g.mul(broadcast(S, adaptive)), squares = gradient.fma(gradient, root.mul(root));
        DoubleVector newRoot = squares.sqrt(), h = newRoot.add(broadcast(S, 1.0));
        DoubleVector bias =
                fromArray(S, s, BIAS).sub(fromArray(S, s, STEP).mul(g).div(h));
        EXACT.cast(newRoot).intoArray(s, BIAS_ROOT);
        EXACT.cast(bias).intoArray(s, BIAS);
        EXACT.cast(broadcast(S, p).fma(bias, fromArray(S, s, BIAS_SUM))).intoArray(s, BIAS_SUM);
    }
}
