package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DualCells.CHANGE;
import static dev.lockstep.internal.simd.DualCells.NEW_ROOT;
import static dev.lockstep.internal.simd.DualCells.ROOT;
import static dev.lockstep.internal.simd.DualCells.SUM;
import static dev.lockstep.internal.simd.DualCells.THETA;
import static dev.lockstep.internal.simd.DualCells.X;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Dual averaging for a single lane, vectorized across a row's entries. A feature stores γs and √n, so reading its
 * weight takes one division, and stepping it one square root. Nothing here branches on a weight: whether L1 has zeroed
 * it is unpredictable, and is known only after a cache miss.
 * Compacting the row before the gather, and loading its cache lines first, were no faster.
 */
final class DualSimd extends Dual {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length();

    /** Sets θ = soft(γs, threshold) / (base + √n) for the first {@code count} {@link DualCells}, and returns ⟨x, θ⟩. */
    @Override
    public double read(double[] cells, int count, double threshold, double base) {
        // The last vector extends into stale cells, which must not count.
        EXACT.cast(zero(S)).intoArray(cells, X + count);
        DoubleVector thresholds = EXACT.cast(broadcast(S, threshold)), least = EXACT.cast(broadcast(S, 2 * base));
        DoubleVector dot = zero(S);
        for (int i = 0; i < count; i += L) {
            DoubleVector sum = fromArray(S, cells, SUM + i), root = fromArray(S, cells, ROOT + i);
            // This is twice the soft-thresholded sum, and exactly 0 inside the threshold. Java's min and max would
            // take five instructions each.
            DoubleVector over = sum.sub(thresholds), under = sum.add(thresholds);
            DoubleVector twice = over.add(over.abs()).add(under.sub(under.abs()));
            DoubleVector theta = twice.div(root.add(root).add(least));
            dot = fromArray(S, cells, X + i).fma(theta, dot);
            EXACT.cast(theta).intoArray(cells, THETA + i);
        }
        DoubleVector lanes = EXACT.cast(dot);
        return sumLanes(lanes);
    }

    /**
     * Steps the cells that {@link #read} has filled. n grows by (gain·x)². γs changes by the amount that keeps θ the
     * same under the new n, plus push·x.
     */
    @Override
    public void step(double[] cells, int count, double gain, double push) {
        DoubleVector gains = EXACT.cast(broadcast(S, gain)), pushes = EXACT.cast(broadcast(S, push));
        for (int i = 0; i < count; i += L) {
            DoubleVector x = fromArray(S, cells, X + i), root = fromArray(S, cells, ROOT + i);
            DoubleVector gradient = x.mul(gains), squares = gradient.fma(gradient, root.mul(root));
            DoubleVector newRoot = squares.sqrt(), rise = newRoot.sub(root);
            DoubleVector change = fromArray(S, cells, THETA + i).fma(rise, x.mul(pushes));
            EXACT.cast(newRoot).intoArray(cells, NEW_ROOT + i);
            EXACT.cast(change).intoArray(cells, CHANGE + i);
        }
    }
}
