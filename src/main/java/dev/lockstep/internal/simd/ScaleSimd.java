package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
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
     * Writes z = (x − centre)·scale, and returns ‖z‖², or NaN if Σz⁸ exceeds the bound. That sum bounds the largest |z|
     * cheaply, whereas Java's max would take five instructions a vector.
     */
    @Override
    public double scale(double[] x, int from, int n, double[] centres, double[] scales, double bound, double[] z) {
        if (n < L) {
            return super.scale(x, from, n, centres, scales, bound, z);
        }
        int last = n - L, tail = (n - 1) & -L;
        DoubleVector squares = zero(S), eighths = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector offset = fromArray(S, x, from + i).sub(fromArray(S, centres, i));
            DoubleVector zi = offset.mul(fromArray(S, scales, i)), square = zi.mul(zi), fourth = square.mul(square);
            squares = square.add(squares);
            eighths = fourth.fma(fourth, eighths);
            EXACT.cast(zi).intoArray(z, i);
        }
        DoubleVector offset = fromArray(S, x, from + last).sub(fromArray(S, centres, last)),
                end = offset.mul(fromArray(S, scales, last));
        EXACT.cast(end).intoArray(z, last);
        DoubleVector square = end.mul(end).mul(fromArray(S, KEEP_LAST, n - tail)), fourth = square.mul(square);
        DoubleVector allSquares = square.add(squares), allEighths = fourth.fma(fourth, eighths);
        double norm = sumLanes(allSquares), check = sumLanes(allEighths);
        return check <= bound ? norm : Double.NaN;
    }

    /**
     * Adds z, |z| and z² to the sums. The arrays are padded to whole vectors, and elements past the n-th are garbage.
     */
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
