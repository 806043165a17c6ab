package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import dev.lockstep.internal.train.Arrangement;
import dev.lockstep.internal.train.Preparation;
import dev.lockstep.internal.train.Round;
import dev.lockstep.internal.train.Sampling;
import dev.lockstep.internal.train.Shard;
import dev.lockstep.internal.train.Source;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/** Shards that are cached on executors, as the training loop's source. The driver only merges. */
final class ClusterSource implements Source, AutoCloseable {
    /** A shard's engine, and the back ends that made it. */
    private static final class State implements Serializable {
        private static final long serialVersionUID = 1;

        final byte[] checkpoint;
        final CheckpointFile.Kind kind;
        final TreeSet<String> backends = new TreeSet<>();

        State(Engine engine) {
            checkpoint = CheckpointFile.of(engine).toBytes();
            kind = CheckpointFile.Kind.of(engine.settings.rule());
        }

        Engine engine() throws IOException {
            return CheckpointFile.readEngine(new ModelFile("a shard", checkpoint), null, kind);
        }

        State merge(State other) throws IOException {
            State merged = new State(Merge.all(List.of(engine(), other.engine())));
            merged.backends.addAll(backends);
            merged.backends.addAll(other.backends);
            return merged;
        }
    }

    private final List<Runnable> cleanUp = new ArrayList<>();
    private final TreeSet<String> backends = new TreeSet<>();
    private final String lossName;
    private final int classes;
    private final JavaRDD<Parcel<Block>> dealt;
    private final Census census;
    private final double meanWeight;
    private @Nullable JavaRDD<Parcel<Shard>> shards;

    /** Runs the job that deals the rows and counts them. */
    ClusterSource(JavaRDD<Block> dealt, Plan plan, Preparation preparation) {

        this.dealt = cached(dealt);
        try {
            census = reduce(this.dealt.map(rows -> new Census(rows.content)), Census::merge);
            meanWeight = census.columns.meanWeight();
            Require.that(Double.isFinite(meanWeight), "the sum of the weights", meanWeight, "finite");
            census.columns.normaliseWeights();
            classes = plan.loss().isClassification() ? census.classes() : 0;
            if (classes > 2) {
                preparation.takeClasses(classes);
            }
            lossName = classes > 2 ? Loss.softmax().toString() : plan.lossName();
            preparation.scaleFor(census.columns);
        } catch (Exception e) {
            close();
            throw e;
        }
    }

    @Override
    public long size() {
        return census.columns.rows;
    }

    @Override
    public int shards() {
        return census.shards;
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public ColumnStatistics statistics() {
        return census.columns;
    }

    @Override
    public Sample sample(Sampling how) {

        return reduce(numbered((shard, rows) -> how.draw(rows, shard).copy()), Sample::merge);
    }

    @Override
    public void arrange(Arrangement how) {
        Broadcast<Parcel<Arrangement>> common = shared(how);
        shards = cached(numbered((shard, rows) -> common.value().content.pack(rows, shard)));
    }

    @Override
    public Learner train(Supplier<Learner> first, Round round, ObjLongConsumer<Learner> listener) {
        Broadcast<Parcel<State>> start = shared(new State(FixedStep.engineOf(first.get())));
        State merged = overShards(
                shard -> {
                    State end = new State(
                            shard.train(Copies.fork(start.value().content.engine()), round));
                    end.backends.add(Backend.current().toString());
                    return end;
                },
                State::merge);
        start.unpersist(false);
        backends.addAll(merged.backends);
        Learner learner = new FixedStep(Jobs.run(merged::engine));
        listener.accept(learner, round.steps(size()));
        return learner;
    }

    @Override
    public Measure measure(Models model, Round.Part part, Detail detail) {
        Broadcast<Parcel<Models>> common = shared(model);
        String loss = lossName;
        Measure measure = overShards(
                shard -> shard.measure(common.value().content, Loss.named(loss), part, detail), Measure::merge);
        common.unpersist(false);
        return measure;
    }

    /** The back ends on which the executors have trained. */
    String backends() {
        return String.join("; ", backends);
    }

    private <T> JavaRDD<T> numbered(Function2<Integer, Block, T> task) {
        boolean many = classes > 2;
        double mean = meanWeight;
        return dealt.map(rows -> normalised(rows.content, mean))
                .map(rows -> many ? numberedFromZero(rows) : rows)
                .mapPartitionsWithIndex(
                        (shard, blocks) ->
                                (blocks.hasNext() ? List.of(task.call(shard, blocks.next())) : List.<T>of()).iterator(),
                        false);
    }

    /** As in Spark's own estimators, the loss is a weighted mean, so the unit of the weights does not move the penalty. */
    private static Block normalised(Block rows, double meanWeight) {
        return meanWeight == 1
                ? rows
                : rows.with(
                        rows.labels,
                        IntStream.range(0, rows.size())
                                .mapToDouble(row -> rows.weight(row) / meanWeight)
                                .toArray());
    }

    private static Block numberedFromZero(Block rows) {
        return rows.with(
                Arrays.stream(rows.labels).map(label -> Math.max(0, label)).toArray(), rows.weights);
    }

    /** The first such job packs the shards, after which the dealt rows can go. */
    private <T> T overShards(Function<Shard, T> task, Tree.Merger<T> merge) {
        T merged = reduce(Objects.requireNonNull(shards).map(shard -> task.call(shard.content)), merge);
        dealt.unpersist(false);
        return merged;
    }

    private static <T> T reduce(JavaRDD<T> items, Tree.Merger<T> merge) {
        return Jobs.run(() -> Tree.reduce(items, merge).orElseThrow(Preparation::noRows));
    }

    private <T> JavaRDD<Parcel<T>> cached(JavaRDD<T> items) {
        JavaRDD<Parcel<T>> parcels = items.map(Parcel::new);
        cleanUp.add(() -> parcels.unpersist(false));
        return parcels.persist(StorageLevel.MEMORY_AND_DISK());
    }

    private <T> Broadcast<Parcel<T>> shared(T value) {
        Broadcast<Parcel<T>> broadcast =
                JavaSparkContext.fromSparkContext(dealt.context()).broadcast(new Parcel<>(value));
        cleanUp.add(() -> broadcast.unpersist(false));
        return broadcast;
    }

    @Override
    public void close() {
        cleanUp.forEach(Runnable::run);
    }
}
