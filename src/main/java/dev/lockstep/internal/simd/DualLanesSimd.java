package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DualCells.X;
import static dev.lockstep.internal.simd.Lanes.BIAS;
import static dev.lockstep.internal.simd.Lanes.BIAS_ROOT;
import static dev.lockstep.internal.simd.Lanes.BIAS_SUM;
import static dev.lockstep.internal.simd.Lanes.DERIVATIVE;
import static dev.lockstep.internal.simd.Lanes.L2;
import static dev.lockstep.internal.simd.Lanes.ON_V;
import static dev.lockstep.internal.simd.Lanes.STEP;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The arithmetic of {@link Dual}, vectorized across a bank's chains, for one group of {@link Lanes}, whose scalars are
 * {@code s}. At each entry's offset, {@code w} has one vector each of γs, √n, the average's total, and Σp when the
 * feature was last read.
 */
final class DualLanesSimd extends DualLanes {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /** Adds ⟨x, θ⟩ after k steps to {@code ON_V}. */
    @Override
    public void addDot(int[] places, double[] cells, int count, double[] w, double[] s, double k, double l1) {
        DoubleVector gammaK = fromArray(S, s, STEP).mul(broadcast(S, k)), threshold = gammaK.mul(broadcast(S, l1));
        DoubleVector base = fromArray(S, s, L2).fma(gammaK, broadcast(S, 1.0)), dot = fromArray(S, s, ON_V);
        for (int i = 0; i < count; i++) {
            DoubleVector sum = fromArray(S, w, places[i]), over = sum.sub(threshold), under = sum.add(threshold);
            DoubleVector twice = over.add(over.abs()).add(under.sub(under.abs()));
            DoubleVector h = fromArray(S, w, places[i] + WIDTH).add(base), theta = twice.div(h.add(h));
            dot = broadcast(S, cells[X + i]).fma(theta, dot);
        }
        EXACT.cast(dot).intoArray(s, ON_V);
    }

    /**
     * Brings θ's total in the average up to date with Σp, and adds (gain·ℓ′·x)² to n. That leaves θ unchanged, so an
     * index may repeat.
     */
    @Override
    public void accumulate(
            int[] places,
            double[] cells,
            int count,
            double[] w,
            double[] s,
            double k,
            double l1,
            double gain,
            double p) {
        DoubleVector gammaK = fromArray(S, s, STEP).mul(broadcast(S, k)), threshold = gammaK.mul(broadcast(S, l1));
        DoubleVector base = fromArray(S, s, L2).fma(gammaK, broadcast(S, 1.0)), now = broadcast(S, p);
        DoubleVector gains = fromArray(S, s, DERIVATIVE).mul(broadcast(S, gain));
        for (int i = 0; i < count; i++) {
            int at = places[i];
            DoubleVector sum = fromArray(S, w, at), root = fromArray(S, w, at + WIDTH);
            DoubleVector over = sum.sub(threshold), under = sum.add(threshold), h = root.add(base);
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

    /** Does γs −= γ·weight·ℓ′·x. */
    @Override
    public void push(int[] places, double[] cells, int count, double[] w, double[] s, double weight) {
        DoubleVector push = fromArray(S, s, STEP).mul(broadcast(S, -weight)).mul(fromArray(S, s, DERIVATIVE));
        for (int i = 0; i < count; i++) {
            int at = places[i];
            EXACT.cast(broadcast(S, cells[X + i]).fma(push, fromArray(S, w, at)))
                    .intoArray(w, at);
        }
    }

    /**
     * Steps the intercept, and adds it to the average with the weight p. {@code feature} is the row's weight, or 0
     * without an intercept. With no penalty s equals hb, so the step is b −= γg/h. A single lane runs the scalar form
     * of this.
     */
    @Override
    public void moveIntercept(double[] s, double feature, double adaptive, double p) {
        DoubleVector g = fromArray(S, s, DERIVATIVE).mul(broadcast(S, feature)), root = fromArray(S, s, BIAS_ROOT);
        DoubleVector gradient = g.mul(broadcast(S, adaptive)), squares = gradient.fma(gradient, root.mul(root));
        DoubleVector newRoot = squares.sqrt(), h = newRoot.add(broadcast(S, 1.0));
        DoubleVector bias =
                fromArray(S, s, BIAS).sub(fromArray(S, s, STEP).mul(g).div(h));
        EXACT.cast(newRoot).intoArray(s, BIAS_ROOT);
        EXACT.cast(bias).intoArray(s, BIAS);
        EXACT.cast(broadcast(S, p).fma(bias, fromArray(S, s, BIAS_SUM))).intoArray(s, BIAS_SUM);
    }
}
