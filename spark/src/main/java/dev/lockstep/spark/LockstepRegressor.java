package dev.lockstep.spark;

import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.regression.Regressor;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/**
 * Fits linear regression, by the squared or the Huber loss. See {@link LockstepParams}.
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
        setDefault(loss(), "squaredError");
        setDefault(epsilon(), 1.35);
    }

    /** Returns the reader of saved estimators. */
    public static MLReader<LockstepRegressor> read() {
        return Persistence.estimatorReader(LockstepRegressor.class);
    }

    /** Returns the estimator that was saved at this path. */
    public static LockstepRegressor load(String path) {
        return read().load(path);
    }

    /** The loss: {@code squaredError}, the default; {@code huber}, which estimates a scale as Spark's does; or a fixed threshold, as in {@code huber(0.5)}. */
    public Param<String> loss() {
        return new Param<>(uid(), "loss", RegressorFit.LOSSES, String.class);
    }

    /** The threshold of {@code huber}, as a multiple of the estimated scale. It must be over 1, and is 1.35 by default. */
    public DoubleParam epsilon() {
        return new DoubleParam(
                this,
                "epsilon",
                "the threshold of huber, in scales",
                ParamValidators.inRange(1, Double.MAX_VALUE, false, true));
    }

    /** Sets {@link #loss}, which {@code fit} checks. */
    public LockstepRegressor setLoss(String value) {
        return FitParams.set(this, loss(), value);
    }

    /** Sets {@link #epsilon}. */
    public LockstepRegressor setEpsilon(double value) {
        return FitParams.set(this, epsilon(), value);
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
        return Sharding.transformSchema(this, schema, super::transformSchema);
    }

    @Override
    public LockstepRegressionModel train(Dataset<?> data) {
        return new LockstepRegressionModel(uid(), RegressorFit.of(this, data));
    }

    @Override
    public LockstepRegressor copy(ParamMap extra) {
        return defaultCopy(extra);
    }

    @Override
    public MLWriter write() {
        return Persistence.writer(this, null);
    }
}
