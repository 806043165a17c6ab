package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** What {@code lockstep check} runs by default: one short benchmark, in cache, for each family of kernels. */
public class GateBenchmark extends Suite {
    /** Past this the allocation is no matter of warm-up, and the check should see it. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** Where arrays lie in cache lines, sets and pages moves a time by some percent, so a fork goes round several copies. */
    private static final int COPIES = 7;

    private List<Runnable> copies;
    private int iterations;
    private Runnable work;
    private double sink;

    @Setup
    public void prepare(BenchmarkParams parameters) {
        String method =
                parameters.getBenchmark().substring(parameters.getBenchmark().lastIndexOf('.') + 1);
        copies = Stream.generate(() -> work(method)).limit(COPIES).toList();
        copies.forEach(Runnable::run);
        Jit.settle(PATIENCE, copies.get(0));
    }

    @Setup(Level.Iteration)
    public void nextCopy() {
        work = copies.get(iterations++ % COPIES);
    }

    private Runnable work(String method) {
        return switch (method) {
            case "shortRows" -> training("dense-cache-double-logistic-54", 1);
            case "shortRowsSquared" -> training("dense-cache-double-squared-16", 1);
            case "densePairs" -> training("dense-cache-double-logistic-256", 1);
            case "denseFloat" -> training("dense-cache-float-logistic-1000", 1);
            case "denseFours" -> training("dense-cache-double-logistic-4096", 1);
            case "sparse" -> training("sparse-cache-double-logistic-1024", 1);
            case "denseChains" -> training("dense-cache-double-logistic-54", 3);
            case "sparseChains" -> training("sparse-cache-double-logistic-1024", 3);
            case "singleSteps" -> stepping();
            case "scoring" -> scoring();
            case "l1" ->
                training("sparse-cache-double-logistic-1024", it -> it.l1(1e-5).adaptive(true));
            case "accelerated" -> training("dense-cache-double-squared-50", it -> it.accelerated(true));
            case "denseSoftmax" -> softmax("dense-cache-double-logistic-784");
            case "sparseSoftmax" -> softmax("sparse-cache-double-logistic-1024");
            case "rbfMap" -> mapping();
            default -> primitives();
        };
    }

    private static Runnable training(String cell, int chains) {
        return training(cell, it -> it.richardson(chains));
    }

    private static Runnable training(String cell, UnaryOperator<Sgd.Builder> options) {
        Workload rows = new Workload(Cell.parse(cell));
        Sgd sgd = options.apply(rows.optimizer()).build();
        return () -> {
            rows.advance();
            sgd.train(rows.labelled());
        };
    }

    private Runnable stepping() {
        Workload rows = new Workload(Cell.parse("dense-cache-double-logistic-54"));
        Sgd sgd = rows.optimizer().l2(1e-4).build();
        Row view = new Row();
        return () -> {
            rows.advance();
            for (int row = 0; row < rows.rows.size(); row++) {
                sink += sgd.step(view.dense(rows.rows.doubleValues(), rows.rows.offset(row), sgd.features())
                        .label(rows.labels()[row]));
            }
        };
    }

    private static Runnable scoring() {
        Workload rows = new Workload(Cell.parse("dense-cache-double-logistic-54-score"));
        double[] scores = rows.newScores();
        return () -> rows.planted.predictInto(rows.rows, scores);
    }

    private static Runnable softmax(String cell) {
        return SoftmaxContender.of(Cell.parse(cell), Baseline.LOCKSTEP, SoftmaxContender.BY_FEATURE)::pass;
    }

    private static Runnable mapping() {
        Rows rows = new Workload(Cell.parse("dense-cache-double-logistic-54")).rows;
        RbfMap map = RbfMap.of(rows.features(), MapBenchmark.FEATURES, 1, 0);
        double[] mapped = new double[MapBenchmark.ROWS * map.features()];
        return () -> map.mapInto(rows, 0, MapBenchmark.ROWS, mapped);
    }

    private Runnable primitives() {
        Rows rows = new Workload(Cell.parse("dense-cache-double-logistic-1000")).rows;
        double[] x = rows.doubleValues();
        double[] v = new double[rows.features()];
        double[] u = new double[rows.features()];
        return () -> {
            for (int at = 0; at + v.length < x.length; at += v.length) {
                sink += DoubleKernels.dot(x, at, v, 0, v.length);
                DoubleKernels.update(x, at, 1, 2, v, u, 0, v.length);
                sink += DoubleKernels.updateAndDot(x, at, -1, -2, x, at + v.length, v, u, 0, v.length);
            }
        };
    }

    @Benchmark
    public double densePairs(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double denseFloat(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double denseFours(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double sparse(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double denseChains(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double sparseChains(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double singleSteps(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double publicKernels(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double shortRows(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double shortRowsSquared(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double scoring(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double l1(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double accelerated(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double denseSoftmax(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double sparseSoftmax(Allocation allocation) {
        return run(allocation);
    }

    @Benchmark
    public double rbfMap(Allocation allocation) {
        return run(allocation);
    }

    private double run(Allocation allocation) {
        long before = Jit.allocatedBytes();
        work.run();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
        return sink;
    }
}
