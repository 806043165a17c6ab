package dev.lockstep.bench;

import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.kernel.FloatKernels;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Each public primitive, on arrays in L1: dense rows of 1,000 values, and sparse ones of 75 among 1,000. */
public class PrimitivesBenchmark extends Suite {
    /** Fields, so that C2 cannot fold the lengths into the sweeps. */
    int length = 1000;

    int count = 75;

    @Param({"double", "float"})
    String precision;

    private boolean wide;
    private final double[] x =
            new SplittableRandom(1).doubles(2L * length, -1, 1).toArray();
    private final double[] v = new double[length];
    private final double[] u = new double[length];
    private final float[] floatX = new float[x.length];
    private final float[] floatV = new float[length];
    private final float[] floatU = new float[length];
    private final int[] indices =
            new SplittableRandom(2).ints(2L * count, 0, length).toArray();
    private final double[] pairs = new double[2 * length];

    @Setup
    public void prepare() {
        wide = precision.equals("double");
        for (int i = 0; i < x.length; i++) {
            floatX[i] = (float) x[i];
        }
        settle(() -> {
            dot();
            update();
            updateAndDot();
            sparseUpdateAndDot();
        });
    }

    @Benchmark
    public double dot() {
        return wide ? DoubleKernels.dot(x, 0, v, 0, length) : FloatKernels.dot(floatX, 0, floatV, 0, length);
    }

    @Benchmark
    public void update() {
        if (wide) {
            DoubleKernels.update(x, 0, 1, 2, v, u, 0, length);
        } else {
            FloatKernels.update(floatX, 0, 1, 2, floatV, floatU, 0, length);
        }
    }

    @Benchmark
    public double updateAndDot() {
        return wide
                ? DoubleKernels.updateAndDot(x, 0, 1, 2, x, length, v, u, 0, length)
                : FloatKernels.updateAndDot(floatX, 0, 1, 2, floatX, length, floatV, floatU, 0, length);
    }

    @Benchmark
    public double sparseDot() {
        return wide
                ? DoubleKernels.sparseDot(indices, x, 0, count, pairs)
                : FloatKernels.sparseDot(indices, floatX, 0, count, pairs);
    }

    @Benchmark
    public void sparseUpdate() {
        if (wide) {
            DoubleKernels.sparseUpdate(indices, x, 0, count, 1, 2, pairs);
        } else {
            FloatKernels.sparseUpdate(indices, floatX, 0, count, 1, 2, pairs);
        }
    }

    @Benchmark
    public double sparseUpdateAndDot() {
        return wide
                ? DoubleKernels.sparseUpdateAndDot(indices, x, 0, count, 1, 2, count, count, pairs)
                : FloatKernels.sparseUpdateAndDot(indices, floatX, 0, count, 1, 2, count, count, pairs);
    }
}
