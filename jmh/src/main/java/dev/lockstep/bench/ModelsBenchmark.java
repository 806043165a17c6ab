package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One step at a time of many small models: on one {@code StepKernel}, with an {@code Sgd} each, and in two plain loops. */
public class ModelsBenchmark extends Suite {
    static final List<Integer> FEATURES = List.of(8, 32), MODELS = List.of(100, 20_000);
    static final List<Baseline> CONTENDERS =
            List.of(Baseline.KERNEL, Baseline.LOCKSTEP, Baseline.SCALAR, Baseline.TEXTBOOK);

    @Param({"8", "32"})
    int d;

    @Param({"100", "20000"})
    int models;

    @Param({"kernel", "lockstep", "scalar", "textbook"})
    String contender;

    private ManyModels work;

    @Setup
    public void prepare() {
        work = ManyModels.of(Baseline.of(contender), d, models);
        settle(work::pass);
    }

    @Benchmark
    public void pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        work.pass();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
    }
}
