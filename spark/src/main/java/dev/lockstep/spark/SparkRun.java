package dev.lockstep.spark;

import dev.lockstep.data.Precision;
import dev.lockstep.prepare.Norms;
import dev.lockstep.prepare.Scaling;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Sgd;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.PredictorParams;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.storage.StorageLevel;
import org.slf4j.LoggerFactory;

/** The driver's part of a fit, in four jobs: deal and survey, scale, and two rounds of training. It only merges. */
final class SparkRun {
    private final Plan plan;
    private final JavaSparkContext context;
    private final List<Runnable> cleanUp = new ArrayList<>();

    private SparkRun(Plan plan, JavaSparkContext context) {
        this.plan = plan;
        this.context = context;
    }

    static <E extends PredictorParams & LockstepParams<?>> Trained fit(E estimator, String loss, Dataset<?> data) {
        Plan plan = Plan.of(estimator, loss);
        JavaRDD<Block> shards = Sharding.of(
                data,
                estimator.getLabelCol(),
                estimator.getOrDefault(estimator.weightCol()),
                estimator.getFeaturesCol(),
                plan);
        SparkRun run = new SparkRun(plan, JavaSparkContext.fromSparkContext(shards.context()));
        try {
            return run.train(shards);
        } catch (Exception e) {
            // Spark wraps what a task throws, which buries the cause.
            Throwable cause = e instanceof org.apache.spark.SparkException ? e.getCause() : e;
            if (cause instanceof IllegalArgumentException || cause instanceof DivergenceException) {
                throw (RuntimeException) cause;
            }
            throw new IllegalStateException("training failed: " + e.getMessage(), e);
        } finally {
            run.cleanUp.forEach(Runnable::run);
        }
    }

    private Trained train(JavaRDD<Block> dealt) throws Exception {
        Survey survey = Tree.reduce(cached(dealt).map(Survey::new), Survey::merge)
                .orElseThrow(() -> new IllegalArgumentException("there are no rows with a positive weight"));
        if (plan.loss().isClassification()) {
            survey.requireTwoClasses();
        }
        Scaling scaling = Scaling.ofColumns(survey.columns, plan.scale(), plan.intercept());
        JavaRDD<Block> shards = cached(scaled(dealt, shared(scaling)));
        boolean intercept = plan.intercept();
        double squaredNorms = Tree.reduce(
                        shards.map(shard -> Arrays.stream(
                                        Norms.of(shard.rows(), intercept).ofRow())
                                .sum()),
                        Double::sum)
                .orElseThrow();
        dealt.unpersist(false);

        Sgd sgd = plan.optimizer(
                scaling.features(), squaredNorms > 0 ? squaredNorms / (double) survey.columns.rows() : 1);
        int passes = plan.passes(survey.rowsPerShard());
        sgd = Sgd.fromBytes(run(new Round(plan, passes, false), shards, sgd).optimizer, plan.loss());
        sgd.restartAverage();
        Round.State end = run(new Round(plan, passes, true), shards, sgd);

        LinearModel model =
                scaling.restore(Sgd.fromBytes(end.optimizer, plan.loss()).model(), 1);
        String backend = String.join("; ", end.backends);
        if (backend.contains("scalar")) {
            LoggerFactory.getLogger(SparkRun.class)
                    .warn(
                            "Lockstep's executors ran: {}. Add --add-modules=jdk.incubator.vector to spark.executor.extraJavaOptions.",
                            backend);
        }
        return new Trained(Vectors.dense(model.weights()), model.intercept(), backend);
    }

    private static JavaRDD<Block> scaled(JavaRDD<Block> shards, Broadcast<Scaling> scaling) {
        return shards.map(shard -> new Block(
                0,
                scaling.value()
                        .apply(
                                shard.rows(),
                                Block.labelsOf(shard.rows()),
                                Precision.DOUBLE,
                                scaling.value().features())));
    }

    private Round.State run(Round round, JavaRDD<Block> shards, Sgd sgd) throws Exception {
        Broadcast<byte[]> start = shared(sgd.toBytes());
        JavaRDD<Round.State> states = shards.mapPartitionsWithIndex(
                (shard, blocks) -> (blocks.hasNext()
                                ? List.of(round.train(shard, blocks.next().rows(), start.value()))
                                : List.<Round.State>of())
                        .iterator(),
                false);
        return Tree.reduce(states, round::merge).orElseThrow();
    }

    private JavaRDD<Block> cached(JavaRDD<Block> shards) {
        cleanUp.add(() -> shards.unpersist(false));
        return shards.persist(StorageLevel.MEMORY_AND_DISK());
    }

    private <T> Broadcast<T> shared(T value) {
        Broadcast<T> broadcast = context.broadcast(value);
        cleanUp.add(() -> broadcast.unpersist(false));
        return broadcast;
    }
}
