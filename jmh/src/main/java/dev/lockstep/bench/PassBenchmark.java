package dev.lockstep.bench;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One of the trainer's passes, over rows that it has packed, of real data from {@code LOCKSTEP_DATA}. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class PassBenchmark extends Suite {
    @Param({Corpus.COVERTYPE, Corpus.NEWS})
    String data;

    @Param({"GIVEN", "SHUFFLE"})
    Order order;

    private final SplittableRandom random = new SplittableRandom(1);
    private int size;
    private Feeder feeder;
    private Feeder.Sink sink;

    @Setup
    public void prepare() throws IOException {
        Block read = Internals.of(Corpus.of(data).train());
        Scaling scaling = new Scaling(true, 0).settle(new ColumnStatistics(read, Columns.of(read)), true);
        size = read.size();
        Block rows = scaling.apply(
                read, read.pick(Feeder.permutation(size, random)), Precision.DOUBLE, scaling.features, true);
        Norms norms = new Norms(rows, true);
        Rule rule = new PlainRule(Loss.logistic(), List.of(new StepAndPenalty(0.5 / norms.mean, 0)), false);
        Averaging uniform = new Averaging(Averaging.Kind.UNIFORM, 1, 0);
        sink = new Engine(
                new Settings(rule, null, new Decay(0, 1), uniform, true, Precision.DOUBLE, Settings.Start.ZERO, null),
                rows.features)::train;
        feeder = new Feeder(rows, 0, size, order, norms);
        // A shuffled pass allocates its permutation, so the steps settle in the given order.
        settle(() -> sink.accept(rows, 0, size));
    }

    @Benchmark
    public void pass() {
        feeder.pass(random, 0, size, sink);
    }
}
