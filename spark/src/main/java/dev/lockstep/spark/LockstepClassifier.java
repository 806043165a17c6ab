package dev.lockstep.spark;

import org.apache.spark.ml.classification.ProbabilisticClassifier;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/**
 * Fits logistic regression to two classes, or softmax regression to up to 10,000. The label's metadata gives their number, or else the
 * largest label does. See {@link LockstepParams}.
 *
 * <p>{@code fit} reads the data once and caches a packed copy while it trains. A null, a NaN, a bad label or vectors of
 * different sizes make it throw {@link IllegalArgumentException}.
 */
public final class LockstepClassifier
        extends ProbabilisticClassifier<Vector, LockstepClassifier, LockstepClassificationModel>
        implements LockstepParams<LockstepClassifier>, HasWeightCol, DefaultParamsWritable {
    private static final long serialVersionUID = 1;
    static final int CHAINS = 3;

    /** Identifies this stage. */
    private final Uid uid;

    /** Makes one with the default params. */
    public LockstepClassifier() {
        this(Identifiable.randomUID("lockstepClassifier"));
    }

    /** Makes one under this name, as Spark does to copy or load it. */
    public LockstepClassifier(String uid) {
        this(Uid.beforeConstruction(uid));
    }

    private LockstepClassifier(Uid uid) {
        this.uid = uid;
        FitParams.setDefaults(this, CHAINS);
    }

    /** Returns the reader of saved estimators. */
    public static MLReader<LockstepClassifier> read() {
        return Persistence.estimatorReader(LockstepClassifier.class);
    }

    /** Returns the estimator that was saved at this path. */
    public static LockstepClassifier load(String path) {
        return read().load(path);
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
    public LockstepClassificationModel train(Dataset<?> data) {
        return new LockstepClassificationModel(uid(), ClassifierFit.of(this, data));
    }

    @Override
    public LockstepClassifier copy(ParamMap extra) {
        return defaultCopy(extra);
    }

    @Override
    public MLWriter write() {
        return Persistence.writer(this, null);
    }
}
