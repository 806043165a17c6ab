package dev.lockstep.spark;

import dev.lockstep.internal.train.Options;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.apache.spark.ml.param.Param;

/** Holds an estimator's params as plain values, which can be sent to the executors. A 0 leaves the choice to the data. */
record FitParams(
        boolean classifies,
        double l1,
        double l2,
        double step,
        int richardson,
        int mostPasses,
        boolean intercept,
        boolean standardization,
        boolean repartition,
        int shards,
        long seed)
        implements Serializable {
    static final int MOST_SHARDS = 100_000;

    static void setDefaults(LockstepParams<?> stage, int richardson) {
        stage.setDefault(stage.weightCol(), "");
        stage.setDefault(stage.regParam(), 0.0);
        stage.setDefault(stage.elasticNetParam(), 0.0);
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

    static FitParams of(LockstepParams<?> stage) {
        double penalty = (double) stage.getOrDefault(stage.regParam());
        double l1 = penalty * (double) stage.getOrDefault(stage.elasticNetParam());
        return new FitParams(
                stage instanceof LockstepClassifier,
                l1,
                penalty - l1,
                (double) stage.getOrDefault(stage.stepSize()),
                l1 > 0 && !stage.isSet(stage.richardson()) ? 1 : (int) stage.getOrDefault(stage.richardson()),
                (int) stage.getOrDefault(stage.maxIter()),
                (boolean) stage.getOrDefault(stage.fitIntercept()),
                (boolean) stage.getOrDefault(stage.standardization()),
                (boolean) stage.getOrDefault(stage.repartition()),
                (int) stage.getOrDefault(stage.numShards()),
                (long) stage.getOrDefault(stage.seed()));
    }

    boolean penalisesStandardised() {
        return standardization && l1 + l2 > 0;
    }

    Options options(Loss loss) {
        Options options = new Options(loss);
        options.l1 = l1;
        options.l2 = l2;
        options.l2Given = true;
        options.step = step > 0 ? OptionalDouble.of(step) : OptionalDouble.empty();
        options.richardson = OptionalInt.of(richardson);
        options.passLimit = mostPasses > 0 ? OptionalInt.of(mostPasses) : OptionalInt.empty();
        // A given step has no convergence check, so it runs up to the limit.
        options.passes = step > 0 ? options.passLimit : OptionalInt.empty();
        options.intercept = intercept;
        options.scale = standardization;
        options.seed = seed;
        return options;
    }
}
