package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.DoubleDenseSimd.sumLanes;
import static dev.lockstep.internal.simd.DoubleDenseWeights.SUMS;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Runs only as one of its {@link Clones}. In that for a short row, C2 unrolls the loops and drops their range checks. */
final class DoubleDenseRowSimd extends DoubleDenseRow {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length(), VECTORS = Clones.constant(MethodHandles.lookup(), Integer.class);

    @Override
    public @Wide double dot(double[] x, int at, DoubleDenseWeights weights) {
        double[] w = weights.v;
        int vAt = weights.vAt, tail = tail(weights);
        DoubleVector s0 = zero(S), s1 = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector vi = fromArray(S, w, vAt + i);
            // The two sums take turns, so that each waits for its multiply-add only every other vector.
            DoubleVector sum = fromArray(S, x, at + i).fma(vi, s1);
            s1 = s0;
            s0 = sum;
        }
        DoubleVector xt = fromArray(S, x, at + tail - weights.shared).mul(fromArray(S, w, vAt - L));
        EXACT.cast(fromArray(S, w, vAt + tail).fma(xt, s1).add(s0)).intoArray(w, vAt - SUMS);
        return sumLanes(w, vAt - SUMS);
    }

    @Override
    public void dot3(double[] x, int at, DoubleDenseWeights weights, double[] t, @Wide double[] s) {
        double[] w = weights.v;
        int vAt = weights.vAt, tail = tail(weights), uAt = vAt + tail + L, last = tail - weights.shared;
        DoubleVector xv = zero(S), xu = zero(S), xt = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i);
            xv = fromArray(S, w, vAt + i).fma(xi, xv);
            xu = fromArray(S, w, uAt + i).fma(xi, xu);
            xt = fromArray(S, t, i).fma(xi, xt);
        }
        DoubleVector end = fromArray(S, x, at + last).mul(fromArray(S, w, vAt - L));
        EXACT.cast(fromArray(S, w, vAt + tail).fma(end, xv)).intoArray(w, vAt - SUMS);
        EXACT.cast(fromArray(S, w, uAt + tail).fma(end, xu)).intoArray(w, vAt - SUMS + L);
        EXACT.cast(fromArray(S, t, last).fma(end, xt)).intoArray(w, vAt - SUMS + 2 * L);
        s[Lanes.ON_V] = sumLanes(w, vAt - SUMS);
        s[Lanes.ON_U] = sumLanes(w, vAt - SUMS + L);
        s[Lanes.ON_TOTAL] = sumLanes(w, vAt - SUMS + 2 * L);
    }

    @Override
    public void update(double[] x, int at, double c, double e, DoubleDenseWeights weights) {
        double[] w = weights.v;
        int vAt = weights.vAt, tail = tail(weights), uAt = vAt + tail + L;
        // JDK 25 would repeat a bare broadcast for each vector of an unrolled loop.
        DoubleVector cs = EXACT.cast(broadcast(S, c)).add(EXACT.cast(zero(S)));
        DoubleVector es = EXACT.cast(broadcast(S, e)).add(EXACT.cast(zero(S)));
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i), ui = xi.fma(es, fromArray(S, w, uAt + i));
            EXACT.cast(xi.fma(cs, fromArray(S, w, vAt + i))).intoArray(w, vAt + i);
            EXACT.cast(ui).intoArray(w, uAt + i);
        }
        DoubleVector xt = fromArray(S, x, at + tail - weights.shared), ut = xt.fma(es, fromArray(S, w, uAt + tail));
        EXACT.cast(xt.fma(cs, fromArray(S, w, vAt + tail))).intoArray(w, vAt + tail);
        EXACT.cast(ut).intoArray(w, uAt + tail);
    }

    @Override
    public @Wide double updateAndDot(
            double[] x, int at, double c, double e, double[] y, int next, DoubleDenseWeights weights) {
        double[] w = weights.v;
        int vAt = weights.vAt, tail = tail(weights), uAt = vAt + tail + L, last = tail - weights.shared;
        DoubleVector cs = EXACT.cast(broadcast(S, c)).add(EXACT.cast(zero(S)));
        DoubleVector es = EXACT.cast(broadcast(S, e)).add(EXACT.cast(zero(S)));
        DoubleVector s0 = zero(S), s1 = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i);
            DoubleVector vi = xi.fma(cs, fromArray(S, w, vAt + i)), ui = xi.fma(es, fromArray(S, w, uAt + i));
            DoubleVector sum = fromArray(S, y, next + i).fma(vi, s1);
            s1 = s0;
            s0 = sum;
            EXACT.cast(vi).intoArray(w, vAt + i);
            EXACT.cast(ui).intoArray(w, uAt + i);
        }
        DoubleVector xt = fromArray(S, x, at + last);
        DoubleVector vt = xt.fma(cs, fromArray(S, w, vAt + tail)), ut = xt.fma(es, fromArray(S, w, uAt + tail));
        DoubleVector end = fromArray(S, y, next + last).mul(fromArray(S, w, vAt - L));
        EXACT.cast(end.fma(vt, s1).add(s0)).intoArray(w, vAt - SUMS);
        EXACT.cast(vt).intoArray(w, vAt + tail);
        EXACT.cast(ut).intoArray(w, uAt + tail);
        return sumLanes(w, vAt - SUMS);
    }

    @Override
    public @Wide double dotWithTwin(double[] x, int at, DoubleDenseWeights weights, double k, DoubleDenseWeights twin) {
        double[] w = weights.v, q = twin.v;
        int vAt = weights.vAt, qAt = twin.vAt, tail = tail(weights);
        DoubleVector ks = EXACT.cast(broadcast(S, k)).add(EXACT.cast(zero(S))), s0 = zero(S), s1 = zero(S);
        for (int i = 0; i < tail; i += L) {
            DoubleVector both = fromArray(S, q, qAt + i).fma(ks, fromArray(S, w, vAt + i));
            DoubleVector sum = fromArray(S, x, at + i).fma(both, s1);
            s1 = s0;
            s0 = sum;
        }
        DoubleVector xt = fromArray(S, x, at + tail - weights.shared).mul(fromArray(S, w, vAt - L));
        DoubleVector last = fromArray(S, q, qAt + tail).fma(ks, fromArray(S, w, vAt + tail));
        EXACT.cast(last.fma(xt, s1).add(s0)).intoArray(w, vAt - SUMS);
        return sumLanes(w, vAt - SUMS);
    }

    @Override
    public void updateWithTwin(
            double[] x, int at, double c, double e, DoubleDenseWeights weights, double f, DoubleDenseWeights twin) {
        double[] w = weights.v, q = twin.v;
        int vAt = weights.vAt, qAt = twin.vAt, tail = tail(weights), uAt = vAt + tail + L;
        DoubleVector none = EXACT.cast(zero(S)),
                cs = EXACT.cast(broadcast(S, c)).add(none);
        DoubleVector es = EXACT.cast(broadcast(S, e)).add(none),
                fs = EXACT.cast(broadcast(S, f)).add(none);
        for (int i = 0; i < tail; i += L) {
            DoubleVector xi = fromArray(S, x, at + i), vi = xi.fma(cs, fromArray(S, w, vAt + i));
            DoubleVector ui = xi.fma(es, fromArray(S, w, uAt + i)), qi = xi.fma(fs, fromArray(S, q, qAt + i));
            EXACT.cast(vi).intoArray(w, vAt + i);
            EXACT.cast(qi).intoArray(q, qAt + i);
            EXACT.cast(ui).intoArray(w, uAt + i);
        }
        DoubleVector xt = fromArray(S, x, at + tail - weights.shared), vt = xt.fma(cs, fromArray(S, w, vAt + tail));
        DoubleVector ut = xt.fma(es, fromArray(S, w, uAt + tail)), qt = xt.fma(fs, fromArray(S, q, qAt + tail));
        EXACT.cast(vt).intoArray(w, vAt + tail);
        EXACT.cast(qt).intoArray(q, qAt + tail);
        EXACT.cast(ut).intoArray(w, uAt + tail);
    }

    private static int tail(DoubleDenseWeights weights) {
        return VECTORS <= MOST_UNROLLED ? (VECTORS - 1) * L : weights.tail;
    }
}
