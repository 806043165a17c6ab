package dev.lockstep.bench;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.prepare.Feeder;
import dev.lockstep.prepare.Norms;
import dev.lockstep.prepare.Scaling;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One of the trainer's passes over real data from {@code LOCKSTEP_DATA}.  */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class PassBenchmark extends Suite {
    @Param({"covtype.libsvm.binary.xz", "news20.gz"})
    String data;

    @Param({"GIVEN", "SHUFFLE"})
    Order order;

    private final SplittableRandom random = new SplittableRandom(1);
    private Sgd sgd;
    private Feeder feeder;
    private Feeder.Sink sink;

    @Setup
    public void prepare() throws IOException {
        Rows read = Host.read(data);
        Scaling scaling = new Scaling(read, true, true);
        Rows rows = scaling.apply(
                read,
                IntStream.range(0, read.size())
                        .mapToDouble(row -> read.label(row) == 2 ? 1 : -1)
                        .toArray(),
                Precision.DOUBLE,
                scaling.features());
        sgd = Sgd.builder(rows.features())
                .stepSize(StepSize.constant(0.5 / Norms.of(rows, true).mean()))
                .build();
        feeder = new Feeder(rows, IntStream.range(0, rows.size()).toArray(), order, null);
        sink = sgd::train;
        settle(this::pass);
    }

    @Benchmark
    public void pass() {
        feeder.pass(random, sink);
    }
}
