package dev.lockstep.spark;

import java.util.Arrays;
import org.apache.spark.ml.classification.ProbabilisticClassificationModel;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import scala.Tuple3;

/**
 * What a {@link LockstepClassifier} fits. A prediction takes O(entries), and any thread may make one. A null, a NaN or a
 * vector of the wrong size makes it throw {@link IllegalArgumentException}.
 */
public final class LockstepClassificationModel
        extends ProbabilisticClassificationModel<Vector, LockstepClassificationModel>
        implements LockstepParams<LockstepClassificationModel>, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    /** This stage's name. */
    private final Uid uid;
    /** Its weights. */
    private final Trained trained;

    /** Makes an empty model, as Spark does to load its params. Use {@link #load} instead. */
    public LockstepClassificationModel(String uid) {
        this(uid, Trained.NOTHING);
    }

    LockstepClassificationModel(String uid, Trained trained) {
        this(Uid.announce(uid), trained);
    }

    private LockstepClassificationModel(Uid uid, Trained trained) {
        this.uid = uid;
        this.trained = trained;
        Plan.setDefaults(this, LockstepClassifier.CHAINS);
    }

    /** Returns the reader of saved models. */
    public static MLReader<LockstepClassificationModel> read() {
        return Trained.reader(
                LockstepClassificationModel.class,
                (empty, trained) ->
                        empty.copyValues(new LockstepClassificationModel(empty.uid(), trained), ParamMap.empty()));
    }

    /** Returns the model that was saved at this path. */
    public static LockstepClassificationModel load(String path) {
        return read().load(path);
    }

    /** Returns the weights, in the rows' own units. */
    public Vector coefficients() {
        return trained.coefficients();
    }

    /** Returns the intercept. */
    public double intercept() {
        return trained.intercept();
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
    public int numClasses() {
        return 2;
    }

    @Override
    public Vector predictRaw(Vector features) {
        double score = trained.score(features);
        return Vectors.dense(-score, score);
    }

    @Override
    public Vector raw2probabilityInPlace(Vector raw) {
        double[] values = raw.toArray();
        Arrays.setAll(values, i -> 1 / (1 + Math.exp(-values[i])));
        return raw;
    }

    @Override
    public LockstepClassificationModel copy(ParamMap extra) {
        return copyValues(new LockstepClassificationModel(uid(), trained), extra)
                .setParent(parent());
    }

    @Override
    public MLWriter write() {
        return trained.writer(DefaultParamsWritable.super.write());
    }

    /** Is for Spark's own use. The two base classes declare it with types that Java can only reconcile when raw. */
    @Override
    @SuppressWarnings({"rawtypes", "unchecked"})
    public Tuple3 findSummaryModel() {
        return super.findSummaryModel();
    }
}
