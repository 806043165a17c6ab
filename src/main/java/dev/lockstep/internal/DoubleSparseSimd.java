package dev.lockstep.internal;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Updates a feature's v and u with one 128-bit multiply-add and one store. */
final class DoubleSparseSimd extends DoubleSparse {
    private static final VectorSpecies<Double> PAIR = DoubleVector.SPECIES_128;

    @Override
    public void update(int[] indices, double[] x, int from, int to, double c, double e, double[] pairs) {
        DoubleVector ce = broadcast(PAIR, c).withLane(1, e);
        for (int i = from; i < to; i++) {
            int at = 2 * indices[i];
            double xi = x[i];
            broadcast(PAIR, xi).fma(ce, fromArray(PAIR, pairs, at)).intoArray(pairs, at);
        }
    }
}
