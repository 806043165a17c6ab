package dev.lockstep.spark;

import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.RegressionModel;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;

/**
 * What a {@link LockstepRegressor} fits. A prediction takes O(entries), and any thread may make one. A null, a NaN or a
 * vector of the wrong size makes it throw {@link IllegalArgumentException}.
 */
public final class LockstepRegressionModel extends RegressionModel<Vector, LockstepRegressionModel>
        implements LockstepParams<LockstepRegressionModel>, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    /** This stage's name. */
    private final Uid uid;
    /** Its weights. */
    private final ModelData trained;

    /** Makes an empty model, as Spark does to load its params. Use {@link #load} instead. */
    public LockstepRegressionModel(String uid) {
        this(uid, ModelData.NOTHING);
    }

    LockstepRegressionModel(String uid, ModelData trained) {
        this(Uid.announce(uid), trained);
    }

    private LockstepRegressionModel(Uid uid, ModelData trained) {
        this.uid = uid;
        this.trained = trained;
        FitParams.setDefaults(this, LockstepRegressor.CHAINS);
    }

    /** Returns the reader of saved models. */
    public static MLReader<LockstepRegressionModel> read() {
        return ModelData.reader(
                LockstepRegressionModel.class,
                (empty, trained) ->
                        empty.copyValues(new LockstepRegressionModel(empty.uid(), trained), ParamMap.empty()));
    }

    /** Returns the model that was saved at this path. */
    public static LockstepRegressionModel load(String path) {
        return read().load(path);
    }

    /** Returns the weights, in the rows' own units. */
    public Vector coefficients() {
        return trained.only().coefficients();
    }

    /** Returns the intercept. */
    public double intercept() {
        return trained.only().intercept();
    }

    /** Returns the back ends on which the executors trained, such as {@code vector, 256 bits, FMA}. */
    public String backend() {
        return trained.backend();
    }

    @Override
    public String uid() {
        return Uid.nameOf(uid);
    }

    @Override
    public int numFeatures() {
        return coefficients().size();
    }

    @Override
    public double predict(Vector features) {
        return trained.only().score(features);
    }

    @Override
    public LockstepRegressionModel copy(ParamMap extra) {
        return copyValues(new LockstepRegressionModel(uid(), trained), extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return trained.writer(DefaultParamsWritable.super.write());
    }
}
