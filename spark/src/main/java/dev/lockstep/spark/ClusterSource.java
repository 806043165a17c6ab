package dev.lockstep.spark;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Preparation;
import dev.lockstep.internal.train.Round;
import dev.lockstep.internal.train.Scaling;
import dev.lockstep.internal.train.Source;
import dev.lockstep.internal.train.Split;
import dev.lockstep.internal.train.Survey;
import dev.lockstep.kernel.Backend;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;

/** Shards that are cached on executors, as the training loop's source. The driver only merges. */
final class ClusterSource implements Source, AutoCloseable {
    /** A shard's engine, and the back ends that made it. */
    private static final class State implements Serializable {
        private static final long serialVersionUID = 1;

        final byte[] checkpoint;
        final TreeSet<String> backends = new TreeSet<>();

        State(Engine engine) {
            checkpoint = CheckpointFile.write(engine);
        }

        Engine engine() throws IOException {
            return CheckpointFile.read(checkpoint, null, false);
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
    private final boolean intercept;
    private final JavaRDD<Block> shards;
    private final Census census;
    private final Survey survey;

    /** Runs two jobs: one deals the rows and counts them, and one scales them. */
    ClusterSource(JavaRDD<Block> dealt, Options options, Preparation preparation) throws IOException {
        intercept = options.intercept;
        try {
            census = Tree.reduce(cached(dealt).map(Census::new), Census::merge).orElseThrow(Preparation::noRows);
            if (options.loss.isClassification()) {
                census.requireTwoClasses();
            }
            Broadcast<Scaling> scaling = shared(dealt, preparation.settle(census.columns));
            shards = cached(dealt.map(rows -> scaling.value().apply(rows, Precision.DOUBLE, scaling.value().features)));
            boolean withIntercept = options.intercept;
            double norms = Tree.reduce(
                            shards.map(rows -> Arrays.stream(
                                            Norms.of(rows, withIntercept).ofRow())
                                    .sum()),
                            Double::sum)
                    .orElseThrow();
            dealt.unpersist(false);
            survey = new Survey(
                    scaling.value().features, norms > 0 ? norms / (double) size() : 1, Double.POSITIVE_INFINITY, 1);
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
    public double shardSize(Split split) {
        return census.shardSize();
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public Survey survey() {
        return survey;
    }

    @Override
    public Engine train(Supplier<Engine> start, Split split, Round round, Watcher watcher) throws IOException {
        Broadcast<State> common = shared(shards, new State(start.get()));
        boolean withIntercept = intercept;
        JavaRDD<State> states = shards.mapPartitionsWithIndex(
                (shard, blocks) -> (blocks.hasNext()
                                ? List.of(trainShard(common.value(), blocks.next(), round, shard, withIntercept))
                                : List.<State>of())
                        .iterator(),
                false);
        State merged = Tree.reduce(states, State::merge).orElseThrow();
        backends.addAll(merged.backends);
        Engine engine = merged.engine();
        watcher.trained(engine, (long) ((round.to() - round.from()) * (double) size()));
        return engine;
    }

    private static State trainShard(State start, Block rows, Round round, int shard, boolean intercept)
            throws IOException {
        Norms norms = round.order() == Order.NORM ? Norms.of(rows, intercept) : null;
        Feeder feeder = new Feeder(rows, IntStream.range(0, rows.size()).toArray(), round.order(), norms);
        State end = new State(round.train(Copies.fork(start.engine()), feeder, shard));
        end.backends.add(Backend.current().toString());
        return end;
    }

    @Override
    public List<Block> judges(Split split) {
        return List.of();
    }

    /** The back ends on which the executors have trained. */
    String backends() {
        return String.join("; ", backends);
    }

    private JavaRDD<Block> cached(JavaRDD<Block> blocks) {
        cleanUp.add(() -> blocks.unpersist(false));
        return blocks.persist(StorageLevel.MEMORY_AND_DISK());
    }

    private <T> Broadcast<T> shared(JavaRDD<Block> readers, T value) {
        Broadcast<T> broadcast =
                JavaSparkContext.fromSparkContext(readers.context()).broadcast(value);
        cleanUp.add(() -> broadcast.unpersist(false));
        return broadcast;
    }

    @Override
    public void close() {
        cleanUp.forEach(Runnable::run);
    }
}
