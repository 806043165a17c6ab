package dev.lockstep.bench;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/** One pass of a new learner over the {@link Clicks}, a call an event. They are hashed beforehand. */
@BenchmarkMode(Mode.SingleShotTime)
@OperationsPerInvocation(Clicks.EVENTS)
@Warmup(iterations = 1)
@Measurement(iterations = 2)
@Fork(
        value = 5,
        jvmArgsPrepend = {"--add-modules=jdk.incubator.vector", "-Xms2g", "-Xmx2g"})
public class ClickBenchmark extends Suite {
    @Param({ClickLearner.OURS, "ftrl", "ftrlBranchless", ClickLearner.PLAIN})
    String learner;

    private Clicks clicks;
    private ClickLearner fresh;

    @Setup
    public void generate() {
        clicks = new Clicks(Clicks.EVENTS, 1);
    }

    @Setup(Level.Iteration)
    public void forget() {
        fresh = ClickLearner.named(learner);
    }

    @Benchmark
    public double pass() {
        return fresh.pass(clicks, 0, Clicks.EVENTS);
    }
}
