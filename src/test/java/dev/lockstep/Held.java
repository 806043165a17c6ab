package dev.lockstep;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Flat rows copied into the other ways to hold them. */
public final class Held {
    private Held() {}

    public static Rows inArrays(Rows flat) {
        IntStream rows = IntStream.range(0, flat.size());
        Rows held = flat.precision() == Precision.DOUBLE
                ? Rows.dense(
                        rows.mapToObj(i -> Arrays.copyOfRange(flat.doubleValues(), flat.offset(i), flat.offset(i + 1)))
                                .toArray(double[][]::new),
                        labels(flat))
                : Rows.dense(
                        rows.mapToObj(i -> Arrays.copyOfRange(flat.floatValues(), flat.offset(i), flat.offset(i + 1)))
                                .toArray(float[][]::new),
                        labels(flat));
        return weighted(held, flat);
    }

    /** Each buffer is direct and read-only, and starts at position 1. */
    public static Rows inBuffers(Rows flat) {
        int features = flat.features(), entries = flat.offset(flat.size());
        int[] offsets = IntStream.rangeClosed(0, flat.size()).map(flat::offset).toArray();
        IntBuffer indices = flat.isSparse()
                ? bytes(entries, Integer.BYTES)
                        .asIntBuffer()
                        .put(1, flat.indices())
                        .asReadOnlyBuffer()
                        .position(1)
                : null;
        if (flat.isOnes()) {
            return weighted(Rows.ones(offsets, indices, features, labels(flat)), flat);
        }
        if (flat.precision() == Precision.DOUBLE) {
            DoubleBuffer values = bytes(entries, Double.BYTES)
                    .asDoubleBuffer()
                    .put(1, flat.doubleValues())
                    .asReadOnlyBuffer()
                    .position(1);
            return weighted(
                    flat.isSparse()
                            ? Rows.sparse(offsets, indices, values, features, labels(flat))
                            : Rows.dense(values, features, labels(flat)),
                    flat);
        }
        FloatBuffer values = bytes(entries, Float.BYTES)
                .asFloatBuffer()
                .put(1, flat.floatValues())
                .asReadOnlyBuffer()
                .position(1);
        return weighted(
                flat.isSparse()
                        ? Rows.sparse(offsets, indices, values, features, labels(flat))
                        : Rows.dense(values, features, labels(flat)),
                flat);
    }

    private static ByteBuffer bytes(int entries, int each) {
        return ByteBuffer.allocateDirect((entries + 1) * each).order(ByteOrder.nativeOrder());
    }

    private static double[] labels(Rows rows) {
        return IntStream.range(0, rows.size()).mapToDouble(rows::label).toArray();
    }

    private static Rows weighted(Rows held, Rows flat) {
        double[] weights =
                IntStream.range(0, flat.size()).mapToDouble(flat::weight).toArray();
        return Arrays.stream(weights).allMatch(weight -> weight == 1) ? held : held.withWeights(weights);
    }
}
