package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.sgd.Loss;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.regression.Regressor;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/**
 * Linear regression, by the squared or the Huber loss. See {@link LockstepParams}.
 *
 * <p>{@code fit} reads the data once and caches a packed copy while it trains. A null, a NaN, a bad label or vectors of
 * different sizes make it throw {@link IllegalArgumentException}.
 */
public final class LockstepRegressor extends Regressor<Vector, LockstepRegressor, LockstepRegressionModel>
        implements LockstepParams<LockstepRegressor>, HasWeightCol, DefaultParamsWritable {
    private static final long serialVersionUID = 1;
    static final int CHAINS = 1;

    /** Identifies this stage. */
    private final Uid uid;

    /** Makes one with the default params. */
    public LockstepRegressor() {
        this(Identifiable.randomUID("lockstepRegressor"));
    }

    /** Makes one under this name, as Spark does to copy or load it. */
    public LockstepRegressor(String uid) {
        this(Uid.beforeConstruction(uid));
    }

    private LockstepRegressor(Uid uid) {
        this.uid = uid;
        FitParams.setDefaults(this, CHAINS);
        setDefault(loss(), "squared");
    }

    /** Returns the reader of saved estimators. */
    public static MLReader<LockstepRegressor> read() {
        return ModelData.paramsReader();
    }

    /** Returns the estimator that was saved at this path. */
    public static LockstepRegressor load(String path) {
        return read().load(path);
    }

    /** The loss: {@code squared}, the default, {@code huber} or, for example, {@code huber(0.5)}. */
    public Param<String> loss() {
        return new Param<>(uid(), "loss", "squared, huber or huber(DELTA)", String.class);
    }

    /** Sets {@link #loss}, which {@code fit} checks. */
    public LockstepRegressor setLoss(String value) {
        return FitParams.set(this, loss(), value);
    }

    private String regressionLoss() {
        String name = getOrDefault(loss());
        Require.that(!Loss.named(name).isClassification(), "the loss", name, "squared, huber or huber(DELTA)");
        return name;
    }

    @Override
    public String uid() {
        return Uid.nameOf(uid);
    }

    @Override
    public Param<String> weightCol() {
        return LockstepParams.super.weightCol();
    }

    /** Does nothing. Scala initialises a trait's field through this, and {@link #weightCol} needs none. */
    @Override
    public void org$apache$spark$ml$param$shared$HasWeightCol$_setter_$weightCol_$eq(Param<String> param) {}

    @Override
    public StructType transformSchema(StructType schema) {
        return SparkTrainer.transformSchema(this, schema, super::transformSchema);
    }

    @Override
    public LockstepRegressionModel train(Dataset<?> data) {
        return new LockstepRegressionModel(uid(), SparkTrainer.fit(this, regressionLoss(), data));
    }

    @Override
    public LockstepRegressor copy(ParamMap extra) {
        return defaultCopy(extra);
    }
}
