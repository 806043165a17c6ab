package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Predictor;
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
import org.apache.spark.ml.PredictorParams;
import org.apache.spark.sql.Dataset;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/** Gives the training loop the shards that are cached on the executors. The driver only merges their results. */
final class ClusterSource implements Source, AutoCloseable {
    /** Holds a shard's optimizer state and the back ends that trained it. */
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

    final FitParams params;
    final DataSummary summary;
    private final List<Runnable> cleanUp = new ArrayList<>();
    private final TreeSet<String> backends = new TreeSet<>();
    private final JavaRDD<Parcel<Block>> unscaled;
    private final double meanWeight;
    private Loss loss = Loss.squared();
    private boolean keepsUnscaled;
    private @Nullable JavaRDD<Parcel<Shard>> shards;

    /** Runs the job that shuffles the rows and summarises them. */
    static <E extends PredictorParams & LockstepParams<?>> ClusterSource of(E estimator, Dataset<?> data) {
        FitParams params = FitParams.of(estimator);
        String weightCol = estimator.getOrDefault(estimator.weightCol());
        return new ClusterSource(
                Sharding.of(data, estimator.getLabelCol(), weightCol, estimator.getFeaturesCol(), params), params);
    }

    private ClusterSource(JavaRDD<Block> blocks, FitParams params) {
        this.params = params;
        unscaled = cached(blocks);
        try {
            summary = reduce(
                    unscaled.map(rows -> new DataSummary(rows.content, params.penalisesStandardised())),
                    DataSummary::merge);
            meanWeight = summary.columns.meanWeight();
            Require.that(Double.isFinite(meanWeight), "the sum of the weights", meanWeight, "finite");
            summary.columns.normaliseWeights();
            summary.dropConstantColumns();
        } catch (Exception e) {
            close();
            throw e;
        }
    }

    /** Sets the loss of the next run. */
    void setLoss(Loss next) {
        loss = next;
    }

    /** Keeps the unscaled rows cached, for a fit that makes several runs. */
    void keepUnscaledRows() {
        keepsUnscaled = true;
    }

    /** Returns the weighted mean of a model's squared residuals, each clipped at a threshold. */
    double clippedMeanSquare(Predictor model, double threshold) {
        Broadcast<Parcel<Predictor>> common = broadcast(model);
        JavaRDD<Double> sums = mapWithIndex((shard, rows) -> {
            double[] sum = {0};
            Predictor received = common.value().content;
            rows.forEach(row -> {
                double clipped = Math.min(Math.abs(received.score(row) - row.label), threshold);
                sum[0] += row.weight * clipped * clipped;
            });
            return sum[0];
        });
        double total = reduce(sums, Double::sum);
        common.unpersist(false);
        return total / (double) size();
    }

    @Override
    public long size() {
        return summary.columns.rows;
    }

    @Override
    public int shards() {
        return summary.shards;
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public ColumnStatistics statistics() {
        return summary.columns;
    }

    @Override
    public Sample sample(Sampling how) {
        return reduce(mapWithIndex((shard, rows) -> how.draw(rows, shard).copy()), Sample::merge);
    }

    @Override
    public void arrange(Arrangement how) {
        if (shards != null) {
            shards.unpersist(false);
        }
        Broadcast<Parcel<Arrangement>> common = broadcast(how);
        shards = cached(mapWithIndex((shard, rows) -> common.value().content.pack(rows, shard)));
    }

    @Override
    public Learner train(Supplier<Learner> first, Round round, ObjLongConsumer<Learner> listener) {
        Broadcast<Parcel<State>> start = broadcast(new State(FixedStep.engineOf(first.get())));
        State merged = aggregate(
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
        Broadcast<Parcel<Models>> common = broadcast(model);
        String name = loss.toString();
        Measure measure = aggregate(
                shard -> shard.measure(common.value().content, Loss.named(name), part, detail), Measure::merge);
        common.unpersist(false);
        return measure;
    }

    /** Returns the back ends on which the executors have trained. */
    String backends() {
        return String.join("; ", backends);
    }

    private <T> JavaRDD<T> mapWithIndex(Function2<Integer, Block, T> task) {
        boolean softmax = loss.equals(Loss.softmax());
        double mean = meanWeight;
        return unscaled.map(rows -> normalised(rows.content, mean))
                .map(rows -> softmax ? numberedFromZero(rows) : rows)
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

    /** The first such job scales the shards, after which the unscaled rows are no longer needed. */
    private <T> T aggregate(Function<Shard, T> task, TreeReduce.Merger<T> merge) {
        T merged = reduce(Objects.requireNonNull(shards).map(shard -> task.call(shard.content)), merge);
        if (!keepsUnscaled) {
            unscaled.unpersist(false);
        }
        return merged;
    }

    private static <T> T reduce(JavaRDD<T> items, TreeReduce.Merger<T> merge) {
        return Jobs.run(() -> TreeReduce.reduce(items, merge).orElseThrow(Preparation::noRows));
    }

    private <T> JavaRDD<Parcel<T>> cached(JavaRDD<T> items) {
        JavaRDD<Parcel<T>> parcels = items.map(Parcel::new);
        cleanUp.add(() -> parcels.unpersist(false));
        return parcels.persist(StorageLevel.MEMORY_AND_DISK());
    }

    private <T> Broadcast<Parcel<T>> broadcast(T value) {
        Broadcast<Parcel<T>> sent =
                JavaSparkContext.fromSparkContext(unscaled.context()).broadcast(new Parcel<>(value));
        cleanUp.add(() -> sent.unpersist(false));
        return sent;
    }

    @Override
    public void close() {
        cleanUp.forEach(Runnable::run);
    }
}
