package dev.lockstep.bench;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** All that {@code train} does with Covertype in memory, the choice of the step included. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 2)
@Fork(
        value = 3,
        jvmArgsPrepend = {"--add-modules=jdk.incubator.vector", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
public class TrainBenchmark extends Suite {
    static final String COVERTYPE = "covtype.libsvm.binary.xz";

    /** The optimum is 0.5134858, so any two runs that pass this lie within 2e-4 of each other. */
    private static final double WORST_LOSS = 0.51368;

    @Param(COVERTYPE)
    String data;

    @Param({"1", "2"})
    int threads;

    private Rows rows;
    private ExecutorService executor;
    private @Nullable Fit fit;

    @Setup
    public void prepare() throws IOException {
        rows = Host.read(data);
        executor = Executors.newFixedThreadPool(threads);
    }

    @Benchmark
    public void pass() {
        fit = Trainer.logistic().threads(threads, executor).train(rows);
    }

    @TearDown
    public void checkLoss() {
        executor.shutdown();
        double loss = requireNonNull(fit).evaluate(rows).loss();
        if (!(loss <= WORST_LOSS)) {
            throw new IllegalStateException("the mean loss on " + threads + " threads is " + loss);
        }
    }
}
