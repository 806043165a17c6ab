package dev.lockstep.internal.simd;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** Updates a feature's v and u with one 128-bit multiply-add and one store. */
final class DoubleSparseSimd extends DoubleSparse {
    private static final VectorSpecies<Double> PAIR =
            VectorSpecies.of(double.class, VectorShape.forBitSize(2 * Double.SIZE));
    private static final Class<? extends DoubleVector> EXACT = PAIR.vectorType().asSubclass(DoubleVector.class);

    private static final DoubleVector FIRST = fromArray(PAIR, new double[] {1, 0}, 0),
            SECOND = fromArray(PAIR, new double[] {0, 1}, 0);

    @Override
    public void update(double[] w, int vAt, int[] indices, double[] x, int from, int to, double c, double e) {
        // Zero times infinity would put NaN in the other lane. We multiply because JDK 17 may box both withLane and a
        // mask of two lanes.
        if (!Double.isFinite(c + e)) {
            super.update(w, vAt, indices, x, from, to, c, e);
            return;
        }
        DoubleVector cs = broadcast(PAIR, c), ce = EXACT.cast(FIRST.fma(cs, SECOND.mul(broadcast(PAIR, e))));
        for (int i = from; i < to; i++) {
            int at = vAt + 2 * indices[i];
            EXACT.cast(EXACT.cast(broadcast(PAIR, x[i])).fma(ce, fromArray(PAIR, w, at)))
                    .intoArray(w, at);
        }
    }
}
