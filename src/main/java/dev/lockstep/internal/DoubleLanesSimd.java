package dev.lockstep.internal;

import static dev.lockstep.internal.Groups.LANES;
import static dev.lockstep.internal.Groups.PAD;
import static dev.lockstep.internal.Scalars.C;
import static dev.lockstep.internal.Scalars.DOTS;
import static dev.lockstep.internal.Scalars.E;
import static dev.lockstep.internal.Scalars.ROOM;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * A group's chains side by side in the lanes: each value of a row is broadcast, and there is no tail and no sum across
 * lanes.  A packed vector's halves are joined by a blend, as multiplying by a mask would spread a NaN.
 */
final class DoubleLanesSimd extends DoubleLanes {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.shape());
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final VectorMask<Double> U_HALF = VectorMask.fromLong(S, -1L << (LANES / 2));

    @Override
    public boolean dot(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            Groups layout,
            double[] w,
            int shift,
            double[] s,
            int out) {
        int features = layout.features(w), stride = 2 * layout.size();
        DoubleVector s0 = zero(S), s1 = zero(S);
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            if (j < 0 || j >= features) {
                return false;
            }
            DoubleVector wj = fromArray(S, w, PAD + shift + j * stride);
            DoubleVector sum = broadcast(S, x[i]).fma(wj, s1);
            s1 = s0;
            s0 = sum;
        }
        if (layout.isPacked()) {
            EXACT.cast(s0.add(s1).blend(zero(S), U_HALF)).intoArray(s, out);
        } else {
            EXACT.cast(s0.add(s1)).intoArray(s, out);
        }
        return true;
    }

    @Override
    public void update(
            int @Nullable [] indices, double[] x, int from, int to, Groups layout, double[] w, int first, double[] s) {
        DoubleVector c = fromArray(S, s, C + first);
        if (layout.isPacked()) {
            DoubleVector ce = c.blend(fromArray(S, s, E - LANES / 2), U_HALF);
            for (int i = from; i < to; i++) {
                int at = PAD + LANES * (indices == null ? i - from : indices[i]);
                EXACT.cast(broadcast(S, x[i]).fma(ce, fromArray(S, w, at))).intoArray(w, at);
            }
            return;
        }
        DoubleVector e = fromArray(S, s, E + first);
        for (int i = from; i < to; i++) {
            int at = PAD + 2 * LANES * (indices == null ? i - from : indices[i]);
            DoubleVector xi = broadcast(S, x[i]);
            DoubleVector ui = xi.fma(e, fromArray(S, w, at + LANES));
            EXACT.cast(xi.fma(c, fromArray(S, w, at))).intoArray(w, at);
            EXACT.cast(ui).intoArray(w, at + LANES);
        }
    }

    @Override
    public void updateAndDot(
            double[] x, int[] rows, int from, int to, Groups layout, double[] w, int first, double[] s) {
        if (layout.isPacked()) {
            sweepPacked(x, rows, from, to, w, s);
        } else {
            sweep(x, rows, from, to, w, first, s);
        }
    }

    private static void sweepPacked(double[] x, int[] rows, int from, int to, double[] w, double[] s) {
        int e = E - LANES / 2;
        DoubleVector m0 = fromArray(S, s, C).blend(fromArray(S, s, e), U_HALF);
        DoubleVector m1 = fromArray(S, s, C + ROOM).blend(fromArray(S, s, e + ROOM), U_HALF);
        DoubleVector m2 = fromArray(S, s, C + 2 * ROOM).blend(fromArray(S, s, e + 2 * ROOM), U_HALF);
        DoubleVector m3 = fromArray(S, s, C + 3 * ROOM).blend(fromArray(S, s, e + 3 * ROOM), U_HALF);
        int done0 = rows[0], done1 = rows[1], done2 = rows[2], done3 = rows[3];
        int next0 = rows[4], next1 = rows[5], next2 = rows[6], next3 = rows[7];
        DoubleVector d0 = zero(S), d1 = zero(S), d2 = zero(S), d3 = zero(S);
        for (int j = from; j < to; j++) {
            DoubleVector wj = fromArray(S, w, PAD + j * LANES);
            wj = broadcast(S, x[done0 + j]).fma(m0, wj);
            wj = broadcast(S, x[done1 + j]).fma(m1, wj);
            wj = broadcast(S, x[done2 + j]).fma(m2, wj);
            wj = broadcast(S, x[done3 + j]).fma(m3, wj);
            d0 = broadcast(S, x[next0 + j]).fma(wj, d0);
            d1 = broadcast(S, x[next1 + j]).fma(wj, d1);
            d2 = broadcast(S, x[next2 + j]).fma(wj, d2);
            d3 = broadcast(S, x[next3 + j]).fma(wj, d3);
            EXACT.cast(wj).intoArray(w, PAD + j * LANES);
        }
        EXACT.cast(d0.blend(zero(S), U_HALF)).intoArray(s, DOTS);
        EXACT.cast(d1.blend(zero(S), U_HALF)).intoArray(s, DOTS + ROOM);
        EXACT.cast(d2.blend(zero(S), U_HALF)).intoArray(s, DOTS + 2 * ROOM);
        EXACT.cast(d3.blend(zero(S), U_HALF)).intoArray(s, DOTS + 3 * ROOM);
    }

    private static void sweep(double[] x, int[] rows, int from, int to, double[] w, int first, double[] s) {
        int c = C + first, e = E + first;
        DoubleVector c0 = fromArray(S, s, c), e0 = fromArray(S, s, e);
        DoubleVector c1 = fromArray(S, s, c + ROOM), e1 = fromArray(S, s, e + ROOM);
        DoubleVector c2 = fromArray(S, s, c + 2 * ROOM), e2 = fromArray(S, s, e + 2 * ROOM);
        DoubleVector c3 = fromArray(S, s, c + 3 * ROOM), e3 = fromArray(S, s, e + 3 * ROOM);
        int done0 = rows[0], done1 = rows[1], done2 = rows[2], done3 = rows[3];
        int next0 = rows[4], next1 = rows[5], next2 = rows[6], next3 = rows[7];
        DoubleVector d0 = zero(S), d1 = zero(S), d2 = zero(S), d3 = zero(S);
        for (int j = from; j < to; j++) {
            int at = PAD + j * 2 * LANES;
            DoubleVector x0 = broadcast(S, x[done0 + j]), x1 = broadcast(S, x[done1 + j]);
            DoubleVector x2 = broadcast(S, x[done2 + j]), x3 = broadcast(S, x[done3 + j]);
            DoubleVector vj = x3.fma(c3, x2.fma(c2, x1.fma(c1, x0.fma(c0, fromArray(S, w, at)))));
            DoubleVector uj = x3.fma(e3, x2.fma(e2, x1.fma(e1, x0.fma(e0, fromArray(S, w, at + LANES)))));
            d0 = broadcast(S, x[next0 + j]).fma(vj, d0);
            d1 = broadcast(S, x[next1 + j]).fma(vj, d1);
            d2 = broadcast(S, x[next2 + j]).fma(vj, d2);
            d3 = broadcast(S, x[next3 + j]).fma(vj, d3);
            EXACT.cast(vj).intoArray(w, at);
            EXACT.cast(uj).intoArray(w, at + LANES);
        }
        EXACT.cast(d0).intoArray(s, DOTS + first);
        EXACT.cast(d1).intoArray(s, DOTS + first + ROOM);
        EXACT.cast(d2).intoArray(s, DOTS + first + 2 * ROOM);
        EXACT.cast(d3).intoArray(s, DOTS + first + 3 * ROOM);
    }
}
