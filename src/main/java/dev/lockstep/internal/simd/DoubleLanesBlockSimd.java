package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.COEFFS;
import static dev.lockstep.internal.simd.Lanes.ON_V;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The sweep of one group of {@link Lanes} over four dense rows at a time, which cuts the weights' memory traffic to a
 * quarter.
 * Smaller tiles, and unrolling over the features, were no faster.
 */
final class DoubleLanesBlockSimd extends DoubleLanesBlock {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /**
     * Over a range of features, applies the updates of the rows at {@code rows[0..3]}, and takes ⟨x, v⟩ for those at
     * {@code rows[4..7]}. The features' vectors are contiguous from {@code w[start]}.
     */
    @Override
    public void updateAndDot(double[] x, int[] rows, int from, int to, double[] w, int start, double[] s, int size) {
        // If c were a plain load, C2 would load each x and broadcast it in a second instruction, which takes a vector
        // unit.
        DoubleVector none = EXACT.cast(zero(S));
        DoubleVector c0 = fromArray(S, s, COEFFS).add(none), e0 = fromArray(S, s, COEFFS + WIDTH);
        DoubleVector c1 = fromArray(S, s, COEFFS + 2 * WIDTH).add(none), e1 = fromArray(S, s, COEFFS + 3 * WIDTH);
        DoubleVector c2 = fromArray(S, s, COEFFS + 4 * WIDTH).add(none), e2 = fromArray(S, s, COEFFS + 5 * WIDTH);
        DoubleVector c3 = fromArray(S, s, COEFFS + 6 * WIDTH).add(none), e3 = fromArray(S, s, COEFFS + 7 * WIDTH);
        int done0 = rows[0], done1 = rows[1], done2 = rows[2], done3 = rows[3];
        int next0 = rows[4], next1 = rows[5], next2 = rows[6], next3 = rows[7];
        DoubleVector d0 = zero(S), d1 = zero(S), d2 = zero(S), d3 = zero(S);
        if (from > 0) {
            d0 = fromArray(S, s, ON_V);
            d1 = fromArray(S, s, ON_V + WIDTH);
            d2 = fromArray(S, s, ON_V + 2 * WIDTH);
            d3 = fromArray(S, s, ON_V + 3 * WIDTH);
        }
        // Packed and full groups each have their own loop, so that the stride is a constant. In a packed group, c
        // holds e too.
        for (int j = from; j < to && size < WIDTH; j++) {
            DoubleVector wj = EXACT.cast(broadcast(S, x[done0 + j])).fma(c0, fromArray(S, w, start + j * WIDTH));
            wj = EXACT.cast(broadcast(S, x[done1 + j])).fma(c1, wj);
            wj = EXACT.cast(broadcast(S, x[done2 + j])).fma(c2, wj);
            wj = EXACT.cast(broadcast(S, x[done3 + j])).fma(c3, wj);
            d0 = EXACT.cast(broadcast(S, x[next0 + j])).fma(wj, d0);
            d1 = EXACT.cast(broadcast(S, x[next1 + j])).fma(wj, d1);
            d2 = EXACT.cast(broadcast(S, x[next2 + j])).fma(wj, d2);
            d3 = EXACT.cast(broadcast(S, x[next3 + j])).fma(wj, d3);
            EXACT.cast(wj).intoArray(w, start + j * WIDTH);
        }
        for (int j = size < WIDTH ? to : from; j < to; j++) {
            int at = start + j * 2 * WIDTH;
            DoubleVector x0 = EXACT.cast(broadcast(S, x[done0 + j])), x1 = EXACT.cast(broadcast(S, x[done1 + j]));
            DoubleVector x2 = EXACT.cast(broadcast(S, x[done2 + j])), x3 = EXACT.cast(broadcast(S, x[done3 + j]));
            DoubleVector vj = x3.fma(c3, x2.fma(c2, x1.fma(c1, x0.fma(c0, fromArray(S, w, at)))));
            DoubleVector uj = x3.fma(e3, x2.fma(e2, x1.fma(e1, x0.fma(e0, fromArray(S, w, at + WIDTH)))));
            d0 = EXACT.cast(broadcast(S, x[next0 + j])).fma(vj, d0);
            d1 = EXACT.cast(broadcast(S, x[next1 + j])).fma(vj, d1);
            d2 = EXACT.cast(broadcast(S, x[next2 + j])).fma(vj, d2);
            d3 = EXACT.cast(broadcast(S, x[next3 + j])).fma(vj, d3);
            EXACT.cast(vj).intoArray(w, at);
            EXACT.cast(uj).intoArray(w, at + WIDTH);
        }
        EXACT.cast(d0).intoArray(s, ON_V);
        EXACT.cast(d1).intoArray(s, ON_V + WIDTH);
        EXACT.cast(d2).intoArray(s, ON_V + 2 * WIDTH);
        EXACT.cast(d3).intoArray(s, ON_V + 3 * WIDTH);
    }
}
