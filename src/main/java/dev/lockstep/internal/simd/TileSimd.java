package dev.lockstep.internal.simd;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Sweeps over a tile of eight vectors. No sum crosses lanes, so the results have the same bits at every width. */
final class TileSimd extends Tile {
    /** The doubles in a tile. Eight accumulators saturate two multiply-add units with a latency of four cycles. */
    public static final int SPAN = 8 * Lanes.WIDTH;

    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);
    private static final int L = S.length();

    /** Adding this and taking it off again rounds to an integer. */
    private static final DoubleVector ROUNDER = all(0x1.8p52), QUARTER = all(0.25);

    /**
     * The coefficients of the odd powers in sin 2πu, from the 15th down, for |u| up to ¼. They are Taylor's series,
     * economised by Chebyshev polynomials to within 10⁻¹⁶.
     */
    private static final double[] SINE = {
        -0.6909330342703184,
        3.8169967608105932,
        -15.094471554054136,
        42.05868830240238,
        -76.70585964739314,
        81.60524927502529,
        -41.34170224039508,
        6.28318530717958
    };

    private static DoubleVector all(double value) {
        return broadcast(S, value);
    }

    /**
     * Writes the tile at {@code start[startAt]} plus, for each entry e of a range, {@code values[e]} times the table's
     * tile at {@code offsets[e]}.
     */
    @Override
    public void combine(
            int[] offsets,
            double[] values,
            int from,
            int to,
            double[] table,
            int tableAt,
            double[] start,
            int startAt,
            double[] out,
            int outAt) {
        DoubleVector s0 = fromArray(S, start, startAt), s1 = fromArray(S, start, startAt + L);
        DoubleVector s2 = fromArray(S, start, startAt + 2 * L), s3 = fromArray(S, start, startAt + 3 * L);
        DoubleVector s4 = fromArray(S, start, startAt + 4 * L), s5 = fromArray(S, start, startAt + 5 * L);
        DoubleVector s6 = fromArray(S, start, startAt + 6 * L), s7 = fromArray(S, start, startAt + 7 * L);
        for (int e = from; e < to; e++) {
            int at = tableAt + offsets[e];
            DoubleVector x = broadcast(S, values[e]);
            s0 = fromArray(S, table, at).fma(x, s0);
            s1 = fromArray(S, table, at + L).fma(x, s1);
            s2 = fromArray(S, table, at + 2 * L).fma(x, s2);
            s3 = fromArray(S, table, at + 3 * L).fma(x, s3);
            s4 = fromArray(S, table, at + 4 * L).fma(x, s4);
            s5 = fromArray(S, table, at + 5 * L).fma(x, s5);
            s6 = fromArray(S, table, at + 6 * L).fma(x, s6);
            s7 = fromArray(S, table, at + 7 * L).fma(x, s7);
        }
        EXACT.cast(s0).intoArray(out, outAt);
        EXACT.cast(s1).intoArray(out, outAt + L);
        EXACT.cast(s2).intoArray(out, outAt + 2 * L);
        EXACT.cast(s3).intoArray(out, outAt + 3 * L);
        EXACT.cast(s4).intoArray(out, outAt + 4 * L);
        EXACT.cast(s5).intoArray(out, outAt + 5 * L);
        EXACT.cast(s6).intoArray(out, outAt + 6 * L);
        EXACT.cast(s7).intoArray(out, outAt + 7 * L);
    }

    /**
     * Replaces each t of a tile by size·cos 2πt. With angles in turns, range reduction is exact for |t| under 2⁵¹.
     * Lane-wise {@code COS} would change its bits once C2 has compiled it, and from one JDK to the next.
     */
    @Override
    public void cosines(double[] turns, int at, double size) {
        DoubleVector sizes = EXACT.cast(broadcast(S, size));
        // A cosine is one long dependency chain, so four are interleaved to keep the units busy.
        for (int i = at; i < at + SPAN; i += 4 * L) {
            DoubleVector a = fromArray(S, turns, i), b = fromArray(S, turns, i + L);
            DoubleVector c = fromArray(S, turns, i + 2 * L), d = fromArray(S, turns, i + 3 * L);
            a = a.sub(a.add(ROUNDER).sub(ROUNDER));
            b = b.sub(b.add(ROUNDER).sub(ROUNDER));
            c = c.sub(c.add(ROUNDER).sub(ROUNDER));
            d = d.sub(d.add(ROUNDER).sub(ROUNDER));
            a = QUARTER.sub(a.abs());
            b = QUARTER.sub(b.abs());
            c = QUARTER.sub(c.abs());
            d = QUARTER.sub(d.abs());
            DoubleVector a2 = a.mul(a), b2 = b.mul(b), c2 = c.mul(c), d2 = d.mul(d);
            DoubleVector pa = EXACT.cast(broadcast(S, SINE[0])), pb = pa, pc = pa, pd = pa;
            // C2 does not know the class of a vector that a loop carries, so no method is called on one.
            for (int k = 1; k < SINE.length; k++) {
                DoubleVector term = broadcast(S, SINE[k]);
                pa = a2.fma(pa, term);
                pb = b2.fma(pb, term);
                pc = c2.fma(pc, term);
                pd = d2.fma(pd, term);
            }
            EXACT.cast(a.mul(sizes).mul(pa)).intoArray(turns, i);
            EXACT.cast(b.mul(sizes).mul(pb)).intoArray(turns, i + L);
            EXACT.cast(c.mul(sizes).mul(pc)).intoArray(turns, i + 2 * L);
            EXACT.cast(d.mul(sizes).mul(pd)).intoArray(turns, i + 3 * L);
        }
    }
}
