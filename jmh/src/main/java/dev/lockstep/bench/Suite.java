package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import dev.lockstep.kernel.Backend;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The settings that the suites share. Forks are short and many, because forks differ more than iterations do. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 150, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 150, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
        value = 5,
        jvmArgsPrepend = {"--add-modules=jdk.incubator.vector", "-Xms1g", "-Xmx2g"})
public abstract class Suite {
    @SuppressWarnings("UnusedVariable") // It only takes room.
    private static byte[] padding = {};

    /** Tells a regression check which back end a fork really ran. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Probe {
        public long vectorIterations;
    }

    /** An exact count of the bytes allocated inside the timed calls; JMH's GC profiler adds its own. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Allocation {
        public long allocatedBytes;
    }

    @TearDown(Level.Iteration)
    public void noteBackend(Probe probe) {
        probe.vectorIterations = Backend.current().isVector() ? 1 : 0;
    }

    /** Where a small array starts in a cache line sets the cost of its vector stores. This makes each fork draw the place of the next anew. */
    static void shiftHeap() {
        padding = new byte[ThreadLocalRandom.current().nextInt(64)];
    }

    /** Warms up for as long as the JIT needs, which no fixed time does on a busy machine. */
    protected static void settle(Runnable work) {
        if (!Jit.settle(Jit.PATIENCE, work)) {
            throw new IllegalStateException("still allocating after the warm-up: a JIT cliff");
        }
    }
}
