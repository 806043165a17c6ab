package dev.lockstep.bench;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.bridge.Inside;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.train.Scaling;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One of the trainer's passes over real data from {@code LOCKSTEP_DATA}. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class PassBenchmark extends Suite {
    @Param({"covtype.libsvm.binary.xz", "news20.gz"})
    String data;

    @Param({"GIVEN", "SHUFFLE"})
    Order order;

    private final SplittableRandom random = new SplittableRandom(1);
    private Feeder feeder;
    private Feeder.Sink sink;

    @Setup
    public void prepare() throws IOException {
        Rows read = Host.read(data);
        double[] labels = IntStream.range(0, read.size())
                .mapToDouble(row -> read.label(row) == 2 ? 1 : -1)
                .toArray();
        Block labelled = Inside.of(read.withLabels(labels));
        Scaling scaling = new Scaling(labelled, true, true);
        Block rows = scaling.apply(labelled, Precision.DOUBLE, scaling.features);
        Rule rule = new PlainRule(
                Loss.logistic(), List.of(new Pace(0.5 / Norms.of(rows, true).mean(), 0)), false);
        Averaging uniform = new Averaging(Averaging.Kind.UNIFORM, 1, 0);
        sink = new Engine(
                new Settings(rule, new Decay(0, 1), uniform, true, Precision.DOUBLE, Settings.Start.ZERO),
                rows.features)::train;
        feeder = new Feeder(rows, IntStream.range(0, rows.size()).toArray(), order, null);
        settle(this::pass);
    }

    @Benchmark
    public void pass() {
        feeder.pass(random, 0, feeder.members.length, sink);
    }
}
