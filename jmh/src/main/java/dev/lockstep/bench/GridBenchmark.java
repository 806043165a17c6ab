package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.LinearModel;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One pass over a cell's rows. {@code lockstep bench} divides by the rows; JMH run by hand reports the whole pass. */
public class GridBenchmark extends Suite {
    /** When a method reaches C2, its thread interns the class's string constants, which would count as allocation. */
    private static final int CALLS_TO_REACH_C2 = 10_000;

    @Param("dense-cache-double-logistic-54")
    String cell;

    @Param("lockstep")
    String contender;

    private Workload work;
    private Contender running;

    @Setup
    public void prepare() {
        Baseline baseline = Baseline.of(contender);
        if (baseline == Baseline.SCALAR_BACKEND) {
            System.setProperty("lockstep.backend", "scalar");
            if (Backend.current().isVector()) {
                throw new IllegalStateException("the scalar back end needs a fork of its own");
            }
        }
        if (baseline == Baseline.BUSY_JVM) {
            settle(BusyJvm.work(Cell.parse(cell)));
        }
        work = new Workload(Cell.parse(cell));
        running = baseline.on(work);
        if (baseline == Baseline.TRIBUO) {
            // It never stops allocating, so it gets a second to warm up.
            for (long start = System.nanoTime(); System.nanoTime() - start < 1e9; work.advance()) {
                running.pass();
            }
            return;
        }
        if (baseline == Baseline.SKLEARN) {
            return;
        }
        // Long rows make few calls, so every contender first gets its kernels compiled on short ones.
        Workload small = work.cell.streamed() ? new Workload(work.cell.small()) : work;
        try (Contender rehearsal = baseline.on(small)) {
            AtomicInteger calls = new AtomicInteger();
            Runnable pass = () -> {
                calls.incrementAndGet();
                small.advance();
                rehearsal.pass();
            };
            settle(pass);
            while (baseline.isPrimaryInJava() && calls.get() < CALLS_TO_REACH_C2) {
                pass.run();
            }
        }
        if (work.cell.streamed()) {
            running.pass();
        }
    }

    @Benchmark
    public void pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        work.advance();
        running.pass();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
    }

    @TearDown
    public void checkGradients() {
        LinearModel model = running.estimate();
        running.close();
        if (model != null) {
            work.requireLargeGradients(model);
        }
    }
}
