package dev.lockstep.internal.simd;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * Runs only as one of its {@link Clones}. A run's cache lines are asked for back to back, with no loop between them: with one, far
 * fewer misses overlapped, and the step took half as long again.
 */
final class DoubleSparseRunsSimd extends DoubleSparseRuns {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length(), VECTORS = Clones.constant(MethodHandles.lookup(), Integer.class);

    DoubleSparseRunsSimd() {
        super(VECTORS);
    }

    @Override
    public boolean dot(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            int features,
            double[] out,
            int by) {
        DoubleVector s0 = zero(S), s1 = zero(S), s2 = zero(S), s3 = zero(S), s4 = zero(S), s5 = zero(S);
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i], at = start + j * stride;
            if (j < 0 || j >= features) {
                return false;
            }
            DoubleVector xi = broadcast(S, x[i]);
            s0 = fromArray(S, w, at).fma(xi, s0);
            s1 = VECTORS > 1 ? fromArray(S, w, at + L).fma(xi, s1) : s1;
            s2 = VECTORS > 2 ? fromArray(S, w, at + 2 * L).fma(xi, s2) : s2;
            s3 = VECTORS > 3 ? fromArray(S, w, at + 3 * L).fma(xi, s3) : s3;
            s4 = VECTORS > 4 ? fromArray(S, w, at + 4 * L).fma(xi, s4) : s4;
            s5 = VECTORS > 5 ? fromArray(S, w, at + 5 * L).fma(xi, s5) : s5;
        }
        EXACT.cast(s0).intoArray(out, by);
        EXACT.cast(s1).intoArray(out, by + L);
        EXACT.cast(s2).intoArray(out, by + 2 * L);
        EXACT.cast(s3).intoArray(out, by + 3 * L);
        EXACT.cast(s4).intoArray(out, by + 4 * L);
        EXACT.cast(s5).intoArray(out, by + 5 * L);
        return true;
    }

    @Override
    public void add(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            double[] moves,
            int by) {
        DoubleVector c0 = fromArray(S, moves, by), c1 = fromArray(S, moves, by + L);
        DoubleVector c2 = fromArray(S, moves, by + 2 * L), c3 = fromArray(S, moves, by + 3 * L);
        DoubleVector c4 = fromArray(S, moves, by + 4 * L), c5 = fromArray(S, moves, by + 5 * L);
        for (int i = from; i < to; i++) {
            int at = start + stride * (indices == null ? i - from : indices[i]);
            DoubleVector xi = broadcast(S, x[i]);
            EXACT.cast(xi.fma(c0, fromArray(S, w, at))).intoArray(w, at);
            if (VECTORS > 1) {
                EXACT.cast(xi.fma(c1, fromArray(S, w, at + L))).intoArray(w, at + L);
            }
            if (VECTORS > 2) {
                EXACT.cast(xi.fma(c2, fromArray(S, w, at + 2 * L))).intoArray(w, at + 2 * L);
            }
            if (VECTORS > 3) {
                EXACT.cast(xi.fma(c3, fromArray(S, w, at + 3 * L))).intoArray(w, at + 3 * L);
            }
            if (VECTORS > 4) {
                EXACT.cast(xi.fma(c4, fromArray(S, w, at + 4 * L))).intoArray(w, at + 4 * L);
            }
            if (VECTORS > 5) {
                EXACT.cast(xi.fma(c5, fromArray(S, w, at + 5 * L))).intoArray(w, at + 5 * L);
            }
        }
    }
}
