package dev.lockstep.bench;

import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Optimizer;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One pass of several chains over a cell's rows: together in a bank, or one after another. */
public class BankBenchmark extends Suite {
    static final List<Cell> CELLS = Stream.of(
                    "dense-cache-double-logistic-54",
                    "dense-stream-double-logistic-1000",
                    "sparse-stream-double-logistic-47236")
            .map(Cell::parse)
            .toList();

    @Param({"dense-cache-double-logistic-54", "dense-stream-double-logistic-1000", "sparse-stream-double-logistic-47236"
    })
    String cell;

    @Param({"3", "8"})
    int chains;

    @Param({"bank", "separate"})
    String form;

    private Workload work;
    private Optimizer[] optimizers;

    @Setup
    public void prepare() {
        work = new Workload(Cell.parse(cell).small());
        optimizers = build();
        settle(this::pass);
        work = new Workload(Cell.parse(cell));
        optimizers = build();
    }

    private Optimizer[] build() {
        List<StepSize> steps = IntStream.range(0, chains)
                .mapToObj(k -> StepSize.constant(Math.scalb(work.step, -k)))
                .toList();
        if (form.equals("separate")) {
            return steps.stream()
                    .map(step -> work.optimizer().stepSize(step).build())
                    .toArray(Optimizer[]::new);
        }
        List<Chain> bank = steps.stream().map(step -> new Chain(step, 0)).toList();
        return new Optimizer[] {Sgd.builder(work.cell.features()).buildBank(bank)};
    }

    @Benchmark
    public void pass() {
        work.advance();
        for (Optimizer optimizer : optimizers) {
            optimizer.train(work.labelled());
        }
    }
}
