package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Scales a dense row, and sums its moments. */
final class ScaleSimd extends Scale {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length();

    /**
     * Writes z = (x − centre)·scale, and returns ‖z‖². If any z is past its limit, or NaN, that is not below 10²⁰⁰. Such rows are rare, and a clamp here
     * would cost every row ten instructions a vector.
     */
    @Override
    public double scale(double[] x, int from, int n, double[] centres, double[] scales, double[] limits, double[] z) {
        if (n < L) {
            return super.scale(x, from, n, centres, scales, limits, z);
        }
        int last = n - L, tail = (n - 1) & -L;
        DoubleVector squares = zero(S), excess = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector offset = fromArray(S, x, from + i).sub(fromArray(S, centres, i));
            DoubleVector zi = offset.mul(fromArray(S, scales, i)),
                    over = zi.abs().sub(fromArray(S, limits, i));
            squares = zi.fma(zi, squares);
            excess = over.abs().add(over).add(excess);
            EXACT.cast(zi).intoArray(z, i);
        }
        DoubleVector offset = fromArray(S, x, from + last).sub(fromArray(S, centres, last));
        DoubleVector end = offset.mul(fromArray(S, scales, last)),
                over = end.abs().sub(fromArray(S, limits, last));
        EXACT.cast(end).intoArray(z, last);
        DoubleVector kept = end.mul(fromArray(S, KEEP_LAST, n - tail)),
                all = over.abs().add(over).add(excess);
        DoubleVector sum = broadcast(S, 1e300).fma(all, kept.fma(kept, squares));
        return sumLanes(sum);
    }

    /** Adds z, |z| and z² to the sums. The arrays are whole vectors long, and what lies past the n-th element means nothing. */
    @Override
    public void addMoments(double[] z, int n, double[] sums, double[] magnitudes, double[] squares) {
        for (int i = 0; i < n; i += L) {
            DoubleVector zi = fromArray(S, z, i), sum = zi.add(fromArray(S, sums, i));
            DoubleVector magnitude = zi.abs().add(fromArray(S, magnitudes, i)),
                    square = zi.fma(zi, fromArray(S, squares, i));
            EXACT.cast(sum).intoArray(sums, i);
            EXACT.cast(magnitude).intoArray(magnitudes, i);
            EXACT.cast(square).intoArray(squares, i);
        }
    }
}
