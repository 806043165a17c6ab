package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Steps of softmax regression: 20 classes on rows like those of news20, and 10 on rows like MNIST's. */
public class SoftmaxBenchmark extends Suite {
    private static final String SPARSE = "sparse-stream-double-logistic-62061",
            DENSE = "dense-cache-double-logistic-784";

    /** They lend their rows; the labels are the benchmark's own. */
    static final List<Cell> CELLS = Stream.of(SPARSE, SPARSE + "-step", DENSE, DENSE + "-step")
            .map(Cell::parse)
            .toList();

    @Param({SPARSE, DENSE})
    String cell;

    @Param({"lockstep", "scalar"})
    String contender;

    /** Whether BLAS finds a class's weights side by side, or else a feature's. Either may be the faster. */
    @Param("byFeature")
    String matrix;

    private SoftmaxContender work;

    @Setup
    public void warm() {
        Cell whole = Cell.parse(cell);
        SoftmaxContender small = SoftmaxContender.of(whole.small(), Baseline.of(contender), matrix);
        settle(small::pass);
        work = SoftmaxContender.of(whole, Baseline.of(contender), matrix);
    }

    @Benchmark
    public void pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        work.pass();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
    }

    static List<Baseline> rivals(Cell cell) {
        return cell.sparse()
                ? List.of(Baseline.SCALAR)
                : List.of(Baseline.NETLIB_VECTOR, Baseline.OPENBLAS, Baseline.F2J);
    }
}
