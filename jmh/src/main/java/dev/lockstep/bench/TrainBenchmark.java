package dev.lockstep.bench;

import static java.util.Objects.requireNonNull;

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
@Warmup(iterations = 4)
@Measurement(iterations = 4)
@Fork(
        value = 3,
        jvmArgsPrepend = {"--add-modules=jdk.incubator.vector", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
public class TrainBenchmark extends Suite {
    @Param(Corpus.COVERTYPE)
    String data;

    @Param({"1", "2"})
    int threads;

    private Corpus corpus;
    private ExecutorService executor;
    private @Nullable Fit fit;

    @Setup
    public void prepare() throws IOException {
        corpus = Corpus.of(data);
        executor = Executors.newFixedThreadPool(threads);
    }

    @Benchmark
    public void pass() {
        fit = Trainer.logistic().threads(threads, executor).train(corpus.train());
    }

    @Benchmark
    public void twentyPasses() {
        fit = Trainer.logistic().passes(20).threads(threads, executor).train(corpus.train());
    }

    @TearDown
    public void checkLoss() {
        executor.shutdown();
        corpus.check(requireNonNull(fit));
    }
}
