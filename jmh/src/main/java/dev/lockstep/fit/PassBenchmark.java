package dev.lockstep.fit;

import dev.lockstep.bench.Host;
import dev.lockstep.bench.Suite;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One of the trainer's passes over real data from {@code LOCKSTEP_DATA}. It sits in the trainer's package to reach it. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class PassBenchmark extends Suite {
    @Param({"covtype.libsvm.binary.xz", "news20.gz"})
    String data;

    @Param({"GIVEN", "SHUFFLE"})
    Order order;

    private Sgd sgd;
    private Feeder feeder;
    private Feeder.Sink sink;

    @Setup
    public void prepare() throws IOException {
        Options options = new Options(Loss.logistic());
        options.order = order;
        options.positive = OptionalDouble.of(2);
        Problem problem = new Problem(Host.read(data), options);
        sgd = Sgd.builder(problem.rows.features())
                .stepSize(StepSize.constant(0.5 / problem.curvature()))
                .build();
        feeder = problem.feeder(problem.members, new SplittableRandom(1));
        sink = sgd::train;
        settle(this::pass);
    }

    @Benchmark
    public void pass() {
        feeder.pass(sink);
    }
}
