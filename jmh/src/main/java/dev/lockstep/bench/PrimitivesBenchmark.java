package dev.lockstep.bench;

import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.kernel.FloatKernels;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Each public primitive beside a plain loop, on arrays in L1. A dense row has d values, and a sparse one d entries among 1,000 features. */
public class PrimitivesBenchmark extends Suite {
    static final List<String> DENSE = List.of("dot", "axpy", "update", "updateAndDot"),
            SPARSE = List.of("sparseDot", "sparseUpdate");
    private static final int FEATURES = 1000;

    @Param({"double", "float"})
    String precision;

    @Param({"16", "54", "1000"})
    int d;

    /** Besides these, {@code unfused} runs the two parts of {@code updateAndDot}. */
    @Param({"lockstep", "scalar"})
    String contender;

    private boolean wide, plain, unfused;
    private double[] x, next, v, u;
    private float[] floatX, floatNext, floatV, floatU;
    private int[] indices;
    private final double[] pairs = new double[2 * FEATURES];

    /** Fields, so that C2 cannot fold them into the loops. */
    float c = 1e-3f, e = 2e-3f;

    @Setup
    public void prepare() {
        wide = precision.equals("double");
        plain = contender.equals(Baseline.SCALAR.key);
        unfused = contender.equals(Baseline.UNFUSED.key);
        SplittableRandom random = new SplittableRandom(1);
        x = random.doubles(d, -1, 1).toArray();
        next = random.doubles(d, -1, 1).toArray();
        indices = random.ints(d, 0, FEATURES).toArray();
        shiftHeap();
        v = new double[d];
        u = new double[d];
        floatX = narrow(x);
        floatNext = narrow(next);
        floatV = new float[d];
        floatU = new float[d];
        if (!plain && !(wide ? DoubleKernels.warmUp() : FloatKernels.warmUp())) {
            throw new IllegalStateException("still allocating after the warm-up: a JIT cliff");
        }
    }

    private static float[] narrow(double[] values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }

    @Benchmark
    public double dot() {
        if (plain) {
            return wide ? FourSumContender.dot(next, v) : FourSumContender.dot(floatNext, floatV);
        }
        return wide ? DoubleKernels.dot(next, 0, v, 0, d) : FloatKernels.dot(floatNext, 0, floatV, 0, d);
    }

    @Benchmark
    public void axpy() {
        if (plain && wide) {
            PlainLoops.axpy(x, c, v);
        } else if (plain) {
            PlainLoops.axpy(floatX, c, floatV);
        } else if (wide) {
            DoubleKernels.axpy(x, 0, c, v, 0, d);
        } else {
            FloatKernels.axpy(floatX, 0, c, floatV, 0, d);
        }
    }

    @Benchmark
    public void update() {
        if (plain && wide) {
            FourSumContender.update(x, c, e, v, u);
        } else if (plain) {
            FourSumContender.update(floatX, c, e, floatV, floatU);
        } else if (wide) {
            DoubleKernels.update(x, 0, c, e, v, u, 0, d);
        } else {
            FloatKernels.update(floatX, 0, c, e, floatV, floatU, 0, d);
        }
    }

    @Benchmark
    public double updateAndDot() {
        if (plain || unfused) {
            update();
            return dot();
        }
        return wide
                ? DoubleKernels.updateAndDot(x, 0, c, e, next, 0, v, u, 0, d)
                : FloatKernels.updateAndDot(floatX, 0, c, e, floatNext, 0, floatV, floatU, 0, d);
    }

    @Benchmark
    public double sparseDot() {
        if (plain) {
            return wide ? PlainLoops.sparseDot(indices, x, d, pairs) : PlainLoops.sparseDot(indices, floatX, d, pairs);
        }
        return wide
                ? DoubleKernels.sparseDot(indices, x, 0, d, pairs)
                : FloatKernels.sparseDot(indices, floatX, 0, d, pairs);
    }

    @Benchmark
    public void sparseUpdate() {
        if (plain && wide) {
            PlainLoops.sparseUpdate(indices, x, d, c, e, pairs);
        } else if (plain) {
            PlainLoops.sparseUpdate(indices, floatX, d, c, e, pairs);
        } else if (wide) {
            DoubleKernels.sparseUpdate(indices, x, 0, d, c, e, pairs);
        } else {
            FloatKernels.sparseUpdate(indices, floatX, 0, d, c, e, pairs);
        }
    }
}
