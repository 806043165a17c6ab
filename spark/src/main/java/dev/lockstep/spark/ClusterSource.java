package dev.lockstep.spark;

import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.train.Arrangement;
import dev.lockstep.internal.train.Preparation;
import dev.lockstep.internal.train.Round;
import dev.lockstep.internal.train.Sampling;
import dev.lockstep.internal.train.Shard;
import dev.lockstep.internal.train.Source;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import org.apache.spark.SparkException;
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
            return CheckpointFile.read(checkpoint, null, kind);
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
    private final JavaRDD<Block> dealt;
    private final Census census;
    private @Nullable JavaRDD<Shard> shards;

    /** Runs the job that deals the rows and counts them. */
    ClusterSource(JavaRDD<Block> dealt, Plan plan, Preparation preparation) {

        this.dealt = cached(dealt);
        try {
            census = reduce(dealt.map(Census::new), Census::merge);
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
        Broadcast<ColumnStatistics> all = shared(census.columns);
        return reduce(
                numbered((shard, rows) -> how.draw(rows, shard, all.value()).copy()), Sample::merge);
    }

    @Override
    public void arrange(Arrangement how) {
        Broadcast<Arrangement> common = shared(how);
        shards = cached(numbered((shard, rows) -> common.value().pack(rows, shard)));
    }

    @Override
    public Engine train(Run run, Round round) throws IOException {
        Broadcast<State> start = shared(new State(run.start()));
        run.count(round.steps(size()));
        State merged = overShards(
                shard -> {
                    State end = new State(shard.train(Copies.fork(start.value().engine()), round));
                    end.backends.add(Backend.current().toString());
                    return end;
                },
                State::merge);
        start.unpersist(false);
        backends.addAll(merged.backends);
        Engine engine = merged.engine();
        run.trained(engine);
        return engine;
    }

    @Override
    public Measure measure(Models model, Round.Part part) {
        Broadcast<Models> common = shared(model);
        String loss = lossName;
        Measure measure = overShards(shard -> shard.measure(common.value(), Loss.named(loss), part), Measure::merge);
        common.unpersist(false);
        return measure;
    }

    /** The back ends on which the executors have trained. */
    String backends() {
        return String.join("; ", backends);
    }

    private <T> JavaRDD<T> numbered(Function2<Integer, Block, T> task) {
        boolean many = classes > 2;
        return dealt.map(rows -> many ? numberedFromZero(rows) : rows)
                .mapPartitionsWithIndex(
                        (shard, blocks) ->
                                (blocks.hasNext() ? List.of(task.call(shard, blocks.next())) : List.<T>of()).iterator(),
                        false);
    }

    private static Block numberedFromZero(Block rows) {
        return rows.with(
                Arrays.stream(rows.labels).map(label -> Math.max(0, label)).toArray(), rows.weights);
    }

    /** The first such job packs the shards, after which the dealt rows can go. */
    private <T> T overShards(Function<Shard, T> task, Tree.Merger<T> merge) {
        T merged = reduce(Objects.requireNonNull(shards).map(task), merge);
        dealt.unpersist(false);
        return merged;
    }

    /** Spark wraps what a task throws, which would bury the cause. */
    private static <T> T reduce(JavaRDD<T> items, Tree.Merger<T> merge) {
        try {
            return Tree.reduce(items, merge).orElseThrow(Preparation::noRows);
        } catch (Exception e) {
            Throwable cause = e instanceof SparkException ? e.getCause() : e;
            if (cause instanceof IllegalArgumentException || cause instanceof DivergenceException) {
                throw (RuntimeException) cause;
            }
            throw new IllegalStateException("training failed: " + e.getMessage(), e);
        }
    }

    private <T> JavaRDD<T> cached(JavaRDD<T> items) {
        cleanUp.add(() -> items.unpersist(false));
        return items.persist(StorageLevel.MEMORY_AND_DISK());
    }

    private <T> Broadcast<T> shared(T value) {
        Broadcast<T> broadcast =
                JavaSparkContext.fromSparkContext(dealt.context()).broadcast(value);
        cleanUp.add(() -> broadcast.unpersist(false));
        return broadcast;
    }

    @Override
    public void close() {
        cleanUp.forEach(Runnable::run);
    }
}
