package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.MOVES;
import static dev.lockstep.internal.simd.Lanes.ON_V;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * Sweeps over one group of {@link Lanes}, whose scalars are {@code s}. For each feature, {@code w} has the group's v and
 * then its u. Each value of a row is broadcast, so there is no tail and no sum across lanes. Null indices mean a dense row.
 */
final class DoubleLanesSimd extends DoubleLanes {
    /** Where feature 0 lies. G1 starts a large array on a region's edge, and its header and this pad fill a line. */
    public static final int PAD = 6;

    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /**
     * Writes to {@code s[out]} the row's product with the vectors that start at {@code w[start + j * stride]} for feature j; NaN
     * when an index is out of range.
     */
    @Override
    public void dot(
            int @Nullable [] indices,
            double[] x,
            int from,
            int to,
            double[] w,
            int start,
            int stride,
            int features,
            double[] s,
            int out) {
        DoubleVector s0 = zero(S), s1 = zero(S);
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            if (j < 0 || j >= features) {
                Arrays.fill(s, out, out + WIDTH, Double.NaN);
                return;
            }
            DoubleVector wj = fromArray(S, w, start + j * stride);
            DoubleVector sum = broadcast(S, x[i]).fma(wj, s1);
            s1 = s0;
            s0 = sum;
        }
        EXACT.cast(s0.add(s1)).intoArray(s, out);
    }

    /** Does v += c·x and u += e·x with the first row's moves. The indices must be in range. */
    @Override
    public void update(int @Nullable [] indices, double[] x, int from, int to, double[] w, double[] s, int size) {
        DoubleVector c = fromArray(S, s, MOVES);
        if (size < WIDTH) {
            for (int i = from; i < to; i++) {
                int at = PAD + WIDTH * (indices == null ? i - from : indices[i]);
                EXACT.cast(broadcast(S, x[i]).fma(c, fromArray(S, w, at))).intoArray(w, at);
            }
            return;
        }
        DoubleVector e = fromArray(S, s, MOVES + WIDTH);
        for (int i = from; i < to; i++) {
            int at = PAD + 2 * WIDTH * (indices == null ? i - from : indices[i]);
            DoubleVector xi = broadcast(S, x[i]);
            DoubleVector ui = xi.fma(e, fromArray(S, w, at + WIDTH));
            EXACT.cast(xi.fma(c, fromArray(S, w, at))).intoArray(w, at);
            EXACT.cast(ui).intoArray(w, at + WIDTH);
        }
    }

    /** Over some features, applies the dense rows at {@code rows[0..3]}, and takes ⟨x, v⟩ of those at {@code rows[4..7]}. */
    @Override
    public void updateAndDot(double[] x, int[] rows, int from, int to, double[] w, double[] s, int size) {
        // Beside a c that is a bare load, C2 would load each x and then broadcast it, which takes a vector unit.
        DoubleVector none = EXACT.cast(zero(S));
        DoubleVector c0 = fromArray(S, s, MOVES).add(none), e0 = fromArray(S, s, MOVES + WIDTH);
        DoubleVector c1 = fromArray(S, s, MOVES + 2 * WIDTH).add(none), e1 = fromArray(S, s, MOVES + 3 * WIDTH);
        DoubleVector c2 = fromArray(S, s, MOVES + 4 * WIDTH).add(none), e2 = fromArray(S, s, MOVES + 5 * WIDTH);
        DoubleVector c3 = fromArray(S, s, MOVES + 6 * WIDTH).add(none), e3 = fromArray(S, s, MOVES + 7 * WIDTH);
        int done0 = rows[0], done1 = rows[1], done2 = rows[2], done3 = rows[3];
        int next0 = rows[4], next1 = rows[5], next2 = rows[6], next3 = rows[7];
        DoubleVector d0 = zero(S), d1 = zero(S), d2 = zero(S), d3 = zero(S);
        if (from > 0) {
            d0 = fromArray(S, s, ON_V);
            d1 = fromArray(S, s, ON_V + WIDTH);
            d2 = fromArray(S, s, ON_V + 2 * WIDTH);
            d3 = fromArray(S, s, ON_V + 3 * WIDTH);
        }
        // Each kind of group has a loop of its own, so that C2 knows its stride. A packed one's c holds its e too.
        for (int j = from; j < to && size < WIDTH; j++) {
            DoubleVector wj = broadcast(S, x[done0 + j]).fma(c0, fromArray(S, w, PAD + j * WIDTH));
            wj = broadcast(S, x[done1 + j]).fma(c1, wj);
            wj = broadcast(S, x[done2 + j]).fma(c2, wj);
            wj = broadcast(S, x[done3 + j]).fma(c3, wj);
            d0 = broadcast(S, x[next0 + j]).fma(wj, d0);
            d1 = broadcast(S, x[next1 + j]).fma(wj, d1);
            d2 = broadcast(S, x[next2 + j]).fma(wj, d2);
            d3 = broadcast(S, x[next3 + j]).fma(wj, d3);
            EXACT.cast(wj).intoArray(w, PAD + j * WIDTH);
        }
        for (int j = size < WIDTH ? to : from; j < to; j++) {
            int at = PAD + j * 2 * WIDTH;
            DoubleVector x0 = broadcast(S, x[done0 + j]), x1 = broadcast(S, x[done1 + j]);
            DoubleVector x2 = broadcast(S, x[done2 + j]), x3 = broadcast(S, x[done3 + j]);
            DoubleVector vj = x3.fma(c3, x2.fma(c2, x1.fma(c1, x0.fma(c0, fromArray(S, w, at)))));
            DoubleVector uj = x3.fma(e3, x2.fma(e2, x1.fma(e1, x0.fma(e0, fromArray(S, w, at + WIDTH)))));
            d0 = broadcast(S, x[next0 + j]).fma(vj, d0);
            d1 = broadcast(S, x[next1 + j]).fma(vj, d1);
            d2 = broadcast(S, x[next2 + j]).fma(vj, d2);
            d3 = broadcast(S, x[next3 + j]).fma(vj, d3);
            EXACT.cast(vj).intoArray(w, at);
            EXACT.cast(uj).intoArray(w, at + WIDTH);
        }
        EXACT.cast(d0).intoArray(s, ON_V);
        EXACT.cast(d1).intoArray(s, ON_V + WIDTH);
        EXACT.cast(d2).intoArray(s, ON_V + 2 * WIDTH);
        EXACT.cast(d3).intoArray(s, ON_V + 3 * WIDTH);
    }
}
