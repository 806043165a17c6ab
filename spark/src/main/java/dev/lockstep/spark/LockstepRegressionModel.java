package dev.lockstep.spark;

import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.RegressionModel;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;

/**
 * The model that a {@link LockstepRegressor} fits. A prediction takes O(entries), and any thread may make one. A null, a NaN or a
 * vector of the wrong size makes it throw {@link IllegalArgumentException}.
 */
public final class LockstepRegressionModel extends RegressionModel<Vector, LockstepRegressionModel>
        implements LockstepParams<LockstepRegressionModel>, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    /** Identifies this stage. */
    private final Uid uid;
    /** Holds the coefficients. */
    private final ModelData data;

    /** Makes an empty model, as Spark does to load its params. Use {@link #load} instead. */
    public LockstepRegressionModel(String uid) {
        this(uid, ModelData.EMPTY);
    }

    LockstepRegressionModel(String uid, ModelData data) {
        this(Uid.beforeConstruction(uid), data);
    }

    private LockstepRegressionModel(Uid uid, ModelData data) {
        this.uid = uid;
        this.data = data;
        FitParams.setDefaults(this, LockstepRegressor.CHAINS);
    }

    /** Returns the reader of saved models. */
    public static MLReader<LockstepRegressionModel> read() {
        return Persistence.modelReader(
                LockstepRegressionModel.class,
                (empty, data) -> empty.copyValues(new LockstepRegressionModel(empty.uid(), data), ParamMap.empty()));
    }

    /** Returns the model that was saved at this path. */
    public static LockstepRegressionModel load(String path) {
        return read().load(path);
    }

    /** Returns the weights, in the rows' own units. */
    public Vector coefficients() {
        return data.only().coefficients();
    }

    /** Returns the intercept. */
    public double intercept() {
        return data.only().intercept();
    }

    /** Returns the back ends on which the executors trained, such as {@code vector, 256 bits, FMA}. */
    public String backend() {
        return data.backend();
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
        return data.only().score(features);
    }

    @Override
    public LockstepRegressionModel copy(ParamMap extra) {
        return copyValues(new LockstepRegressionModel(uid(), data), extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return Persistence.writer(this, data);
    }
}
