package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Accelerated steps beside plain ones, on the same rows. */
public class AcceleratedBenchmark extends Suite {
    static final String ACCELERATED = "accelerated", PLAIN = "plain";

    static final List<Cell> CELLS = Stream.of(
                    "dense-cache-double-squared-16",
                    "dense-cache-double-squared-50",
                    "dense-cache-double-squared-1000",
                    "sparse-stream-double-squared-47236")
            .flatMap(name -> Stream.of(name, name + Use.STEP.suffix))
            .map(Cell::parse)
            .toList();

    @Param("dense-cache-double-squared-50")
    String cell;

    @Param({ACCELERATED, PLAIN})
    String rule;

    private Workload work;
    private Contender running;

    @Setup
    public void warm() {
        work = new Workload(Cell.parse(cell));
        running = on(work);
        Workload small = new Workload(work.cell.small());
        Contender rehearsal = on(small);
        settle(() -> {
            small.advance();
            rehearsal.pass();
        });
    }

    private Contender on(Workload rows) {
        return new LockstepContender(
                rows, rows.optimizer().accelerated(rule.equals(ACCELERATED)).build());
    }

    @Benchmark
    public void pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        work.advance();
        running.pass();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
    }
}
