package dev.lockstep.bench;

import dev.lockstep.internal.simd.Jit;
import dev.lockstep.sgd.Sgd;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One pass of {@code predictThenStep}: self-tuning, at a fixed step, and by recursive least squares. */
public class OnlineBenchmark extends Suite {
    static final String TUNED = "selfTuning", FIXED = "fixed", LEAST_SQUARES = "leastSquares";

    static final List<Cell> CELLS = Stream.of(
                    "dense-cache-double-logistic-54",
                    "dense-cache-double-squared-54",
                    "sparse-stream-double-logistic-123",
                    "sparse-stream-double-logistic-47236",
                    "sparse-stream-double-logistic-1048576")
            .map(name -> Cell.parse(name + Use.PREDICT_THEN_STEP.suffix))
            .toList();

    static final Cell WIDE = Cell.parse("dense-cache-double-squared-256-predictThenStep");

    @Param("dense-cache-double-logistic-54-predictThenStep")
    String cell;

    @Param({TUNED, FIXED})
    String learner;

    private Workload work;
    private Runnable pass;

    @Setup
    public void prepare() {
        work = new Workload(Cell.parse(cell));
        pass = passOn(work);
        Workload small = work.cell.streamed() ? new Workload(work.cell.small()) : work;
        Runnable rehearsal = passOn(small);
        settle(() -> {
            small.advance();
            rehearsal.run();
        });
        pass.run();
    }

    private Runnable passOn(Workload rows) {
        int d = rows.cell.features();
        if (learner.equals(LEAST_SQUARES)) {
            LeastSquares rival = new LeastSquares(d, 0.999, 1);
            double[] scores = rows.newScores();
            return () -> {
                for (int i = 0; i < scores.length; i++) {
                    scores[i] = rival.predictThenStep(rows.values, i * d, rows.labels()[i]);
                }
            };
        }
        Sgd sgd = (learner.equals(TUNED) ? Sgd.builder(d).loss(rows.loss()) : rows.optimizer()).build();
        return new LockstepContender(rows, sgd)::pass;
    }

    @Benchmark
    public void pass(Allocation allocation) {
        long before = Jit.allocatedBytes();
        work.advance();
        pass.run();
        allocation.allocatedBytes += Jit.allocatedBytes() - before;
    }
}
