package dev.lockstep.internal.simd;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Updates a feature's v and u with one multiply-add and one store, where a vector holds just two doubles. Beside wider
 * vectors this would be a second species, which makes C2 box those; it was no faster there than the scalar twin.
 */
final class DoubleSparseSimd extends DoubleSparse {
    private static final VectorSpecies<Double> PAIR = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = PAIR.vectorType().asSubclass(DoubleVector.class);

    @Override
    public void update(int[] indices, double[] x, int from, int to, double c, double e, double[] pairs) {
        DoubleVector ce = EXACT.cast(broadcast(PAIR, c)).withLane(1, e);
        for (int i = from; i < to; i++) {
            int at = 2 * indices[i];
            double xi = x[i];
            EXACT.cast(broadcast(PAIR, xi).fma(ce, fromArray(PAIR, pairs, at))).intoArray(pairs, at);
        }
    }
}
