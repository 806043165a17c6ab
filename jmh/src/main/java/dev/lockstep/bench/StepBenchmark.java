package dev.lockstep.bench;

import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One {@code step} call at a time. Lockstep runs with L2, and so with folds; the netlib calls are spared both. */
public class StepBenchmark extends Suite {
    private static final int BURST = 16;

    @Param({"54", "1000"})
    int d;

    @Param("lockstep")
    String contender;

    private final Row view = new Row();
    private Workload work;
    private Sgd sgd;
    private @Nullable LazyContender netlib;
    private int row;

    @Setup
    public void prepare() {
        work = new Workload(new Cell(false, false, false, true, d));
        sgd = work.optimizer().l2(1e-4).build();
        netlib = contender.equals("lockstep")
                ? null
                : (LazyContender) Baseline.of(contender).on(work);
        settle(this::burst);
    }

    @Benchmark
    public double mean() {
        if (++row == work.rows.size()) {
            row = 0;
            work.advance();
        }
        double label = work.labels()[row];
        return netlib != null
                ? netlib.step(row * d, row * d + d, label)
                : sgd.step(view.dense(work.rows.doubleValues(), row * d, d).label(label));
    }

    /** The samples include reading the clock. */
    @Benchmark
    @BenchmarkMode(Mode.SampleTime)
    public double single() {
        return mean();
    }

    @Benchmark
    @BenchmarkMode(Mode.SampleTime)
    public double burst() {
        double sum = 0;
        for (int i = 0; i < BURST; i++) {
            sum += mean();
        }
        return sum;
    }
}
