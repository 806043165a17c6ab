package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.KEEP_LAST;
import static dev.lockstep.internal.simd.LaneSumSimd.sumLanes;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Runs only as one of its {@link Clones}. */
final class DoubleStepSimd extends DoubleStep {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final Shape SHAPE = Clones.constant(MethodHandles.lookup(), Shape.class);
    private static final int N = SHAPE.features(), V_AT = SHAPE.vAt(), SCALARS_AT = SHAPE.scalarsAt();
    private static final int L = S.length(), TAIL = (N - 1) & -L;
    private static final boolean FOUR_SUMS = N > 6 * L;

    private static final LossKind LOSS = SHAPE.loss();
    private static final boolean SIGNS = LOSS.takesSigns(), UNBOUNDED = LOSS == LossKind.SQUARED;

    @Override
    public double tryStep(double[] s, int at, double[] x, int from, double label, double weight, ChainStep step) {
        int vAt = at + V_AT, uAt = vAt + TAIL + L, scalars = at + SCALARS_AT;
        // These loops repeat those of DoubleDenseRow, because C2 does not inline its sweeps.
        DoubleVector s0 = EXACT.cast(zero(S)), s1 = s0, s2 = s0, s3 = s0;
        for (int i = 0; i < TAIL; i += L) {
            DoubleVector vi = fromArray(S, s, vAt + i),
                    sum = fromArray(S, x, from + i).fma(vi, FOUR_SUMS ? s3 : s1);
            s3 = s2;
            s2 = s1;
            s1 = s0;
            s0 = sum;
        }
        DoubleVector end = fromArray(S, x, from + N - L).mul(fromArray(S, KEEP_LAST, N - TAIL));
        DoubleVector dot = fromArray(S, s, vAt + TAIL)
                .fma(end, FOUR_SUMS ? EXACT.cast(s3).add(s2).add(s1) : s1)
                .add(s0);
        double score = ChainStep.score(s, scalars, sumLanes(dot)), mass = s[scalars + Scalars.MASS];
        if ((SIGNS && Math.abs(label) != 1) || !step.fitsFastPath(s, scalars, score, label, weight)) {
            return Double.NaN;
        }
        double derivative = LOSS.derivative(label, score, step.delta);
        if (UNBOUNDED && Math.abs(derivative) > s[scalars + Scalars.DERIVATIVE_LIMIT]) {
            step.observe(s, scalars, derivative, score, label);
        }
        double c = step.move(s, scalars, derivative, weight, step.minusStep, true);
        DoubleVector none = EXACT.cast(zero(S)),
                cs = EXACT.cast(broadcast(S, c)).add(none),
                es = EXACT.cast(broadcast(S, c * mass)).add(none);
        for (int i = 0; i < TAIL; i += L) {
            DoubleVector xi = fromArray(S, x, from + i), ui = xi.fma(es, fromArray(S, s, uAt + i));
            EXACT.cast(xi.fma(cs, fromArray(S, s, vAt + i))).intoArray(s, vAt + i);
            EXACT.cast(ui).intoArray(s, uAt + i);
        }
        DoubleVector xt = fromArray(S, x, from + N - L), ut = xt.fma(es, fromArray(S, s, uAt + TAIL));
        EXACT.cast(xt.fma(cs, fromArray(S, s, vAt + TAIL))).intoArray(s, vAt + TAIL);
        EXACT.cast(ut).intoArray(s, uAt + TAIL);
        return score;
    }
}
