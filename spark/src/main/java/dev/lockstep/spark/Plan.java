package dev.lockstep.spark;

import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.Serializable;
import org.apache.spark.ml.param.Param;

/** An estimator's params as plain values, which the executors get. A 0 leaves the choice to the data. */
record Plan(
        String lossName,
        double l2,
        double step,
        int richardson,
        int passes,
        boolean intercept,
        boolean scale,
        boolean deal,
        int shards,
        long seed)
        implements Serializable {
    static final int MOST_SHARDS = 100_000;

    /** Small shards get passes enough for this many steps each, within the bounds below. */
    private static final int WANTED_STEPS = 1_500_000;

    private static final int LEAST_PASSES = 2;
    private static final int MOST_PASSES = 100;

    static void setDefaults(LockstepParams<?> stage, int richardson) {
        stage.setDefault(stage.weightCol(), "");
        stage.setDefault(stage.regParam(), 0.0);
        stage.setDefault(stage.stepSize(), 0.0);
        stage.setDefault(stage.richardson(), richardson);
        stage.setDefault(stage.maxIter(), 0);
        stage.setDefault(stage.fitIntercept(), true);
        stage.setDefault(stage.standardization(), true);
        stage.setDefault(stage.repartition(), true);
        stage.setDefault(stage.numShards(), 0);
        stage.setDefault(stage.seed(), 0L);
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // T is the stage's own class.
    static <T extends LockstepParams<T>, V> T set(LockstepParams<T> stage, Param<V> param, V value) {
        return (T) stage.set(param, value);
    }

    static Plan of(LockstepParams<?> stage, String loss) {
        return new Plan(
                loss,
                (double) stage.getOrDefault(stage.regParam()),
                (double) stage.getOrDefault(stage.stepSize()),
                (int) stage.getOrDefault(stage.richardson()),
                (int) stage.getOrDefault(stage.maxIter()),
                (boolean) stage.getOrDefault(stage.fitIntercept()),
                (boolean) stage.getOrDefault(stage.standardization()),
                (boolean) stage.getOrDefault(stage.repartition()),
                (int) stage.getOrDefault(stage.numShards()),
                (long) stage.getOrDefault(stage.seed()));
    }

    Loss loss() {
        return Loss.named(lossName);
    }

    int passes(double rowsPerShard) {
        return passes > 0 ? passes : (int) Math.max(LEAST_PASSES, Math.min(MOST_PASSES, WANTED_STEPS / rowsPerShard));
    }

    /** By default the largest chain's γR² is 4 for logistic regression, and the theory's ¼ for regression. */
    Sgd optimizer(int features, double meanSquaredNorm) {
        double largest = Math.min((loss().isClassification() ? 4 : 0.25) / meanSquaredNorm, 0.5 / (l2 + 0.0));
        return Sgd.builder(features)
                .loss(loss())
                .intercept(intercept)
                .l2(l2)
                .richardson(richardson)
                .stepSize(StepSize.constant(step > 0 ? step : Math.scalb(largest, 1 - richardson)))
                .build();
    }
}
