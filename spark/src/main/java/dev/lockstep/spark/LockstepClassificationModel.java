package dev.lockstep.spark;

import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import java.util.Arrays;
import org.apache.spark.ml.classification.ProbabilisticClassificationModel;
import org.apache.spark.ml.linalg.DenseMatrix;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import scala.Tuple3;

/**
 * The model that a {@link LockstepClassifier} fits. A prediction takes O(entries), and any thread may make one. A null, a NaN or a
 * vector of the wrong size makes it throw {@link IllegalArgumentException}.
 */
public final class LockstepClassificationModel
        extends ProbabilisticClassificationModel<Vector, LockstepClassificationModel>
        implements LockstepParams<LockstepClassificationModel>, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    /** Identifies this stage. */
    private final Uid uid;
    /** Holds the coefficients. */
    private final ModelData data;

    /** Makes an empty model, as Spark does to load its params. Use {@link #load} instead. */
    public LockstepClassificationModel(String uid) {
        this(uid, ModelData.EMPTY);
    }

    LockstepClassificationModel(String uid, ModelData data) {
        this(Uid.beforeConstruction(uid), data);
    }

    private LockstepClassificationModel(Uid uid, ModelData data) {
        this.uid = uid;
        this.data = data;
        FitParams.setDefaults(this, LockstepClassifier.CHAINS);
    }

    /** Returns the reader of saved models. */
    public static MLReader<LockstepClassificationModel> read() {
        return Persistence.modelReader(
                LockstepClassificationModel.class,
                (empty, data) ->
                        empty.copyValues(new LockstepClassificationModel(empty.uid(), data), ParamMap.empty()));
    }

    /** Returns the model that was saved at this path. */
    public static LockstepClassificationModel load(String path) {
        return read().load(path);
    }

    /** Returns the weights of a model of two classes, in the rows' own units. With more it throws {@link IllegalStateException}. */
    public Vector coefficients() {
        return data.only().coefficients();
    }

    /** Returns the intercept, likewise. */
    public double intercept() {
        return data.only().intercept();
    }

    /** Returns the weights with a row for each class, or just one row for two classes. */
    public Matrix coefficientMatrix() {
        double[] byRow = data.outputs().stream()
                .flatMapToDouble(output -> Arrays.stream(output.coefficients().toArray()))
                .toArray();
        return new DenseMatrix(data.outputs().size(), numFeatures(), byRow, true);
    }

    /** Returns the intercept of each of those rows. */
    public Vector interceptVector() {
        return Vectors.dense(
                data.outputs().stream().mapToDouble(ModelData.Output::intercept).toArray());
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
        return data.outputs().get(0).coefficients().size();
    }

    @Override
    public int numClasses() {
        return Math.max(2, data.outputs().size());
    }

    @Override
    public Vector predictRaw(Vector features) {
        if (numClasses() > 2) {
            return Vectors.dense(data.outputs().stream()
                    .mapToDouble(output -> output.score(features))
                    .toArray());
        }
        double score = data.only().score(features);
        return Vectors.dense(-score, score);
    }

    @Override
    public Vector raw2probabilityInPlace(Vector raw) {
        double[] values = raw.toArray();
        if (values.length > 2) {
            SoftmaxLoss.normalise(values, 0, values.length, 0);
        } else {
            Arrays.setAll(values, i -> 1 / (1 + Math.exp(-values[i])));
        }
        return raw;
    }

    @Override
    public LockstepClassificationModel copy(ParamMap extra) {
        return copyValues(new LockstepClassificationModel(uid(), data), extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return Persistence.writer(this, data);
    }

    /** Is for Spark's own use. The two base classes declare it with types that Java can only reconcile when raw. */
    @Override
    @SuppressWarnings({"rawtypes", "unchecked"})
    public Tuple3 findSummaryModel() {
        return super.findSummaryModel();
    }
}
