package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The kernel's feature map on full rows, beside plain loops with {@code Math.cos} in either order. */
@OperationsPerInvocation(MapBenchmark.ROWS)
public class MapBenchmark extends Suite {
    static final int ROWS = 16, INPUTS = 54, FEATURES = 1024;
    static final List<String> OURS = List.of("block", "single"), LOOPS = List.of("byFeature", "byInput");

    /** The rows' usual distance is 6, so angles are of a few radians, as they are in use. */
    private static final double BANDWIDTH = 3;

    @Param({"block", "single", "byFeature", "byInput"})
    String form;

    private final SplittableRandom random = new SplittableRandom(1);
    private final double[] x = random.doubles(ROWS * INPUTS, -1, 1).toArray(), out = new double[ROWS * FEATURES];
    private final double[] phases = random.doubles(FEATURES, 0, 2 * Math.PI).toArray(), angles = new double[FEATURES];
    private final double[][] ofFeature = frequencies(FEATURES, INPUTS), ofInput = frequencies(INPUTS, FEATURES);
    private final Rows rows = Rows.dense(x, INPUTS, new double[ROWS]);
    private final RbfMap map = RbfMap.of(INPUTS, FEATURES, BANDWIDTH, 0);
    private final Row view = new Row();

    private double[][] frequencies(int lines, int length) {
        double[][] all = new double[lines][length];
        Arrays.stream(all).forEach(line -> Arrays.setAll(line, i -> random.nextGaussian() / BANDWIDTH));
        return all;
    }

    @Setup
    public void warm() {
        settle(this::mapAll);
    }

    @Benchmark
    public double[] pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        mapAll();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
        return out;
    }

    private void mapAll() {
        if (form.equals("block")) {
            map.mapInto(rows, 0, ROWS, out);
            return;
        }
        for (int at = 0; at < x.length; at += INPUTS) {
            switch (form) {
                case "single" -> map.mapInto(view.dense(x, at, INPUTS), out);
                case "byFeature" -> byFeature(at);
                default -> byInput(at);
            }
        }
    }

    private void byFeature(int at) {
        double size = Math.sqrt(2.0 / FEATURES);
        for (int i = 0; i < FEATURES; i++) {
            double[] line = ofFeature[i];
            double angle = phases[i];
            for (int j = 0; j < INPUTS; j++) {
                angle += line[j] * x[at + j];
            }
            out[i] = size * Math.cos(angle);
        }
    }

    /** C2 vectorizes this order's inner loop. */
    private void byInput(int at) {
        System.arraycopy(phases, 0, angles, 0, FEATURES);
        for (int j = 0; j < INPUTS; j++) {
            add(x[at + j], ofInput[j], angles);
        }
        double size = Math.sqrt(2.0 / FEATURES);
        for (int i = 0; i < FEATURES; i++) {
            out[i] = size * Math.cos(angles[i]);
        }
    }

    private static void add(double factor, double[] line, double[] sums) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += factor * line[i];
        }
    }
}
