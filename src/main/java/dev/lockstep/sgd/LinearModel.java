package dev.lockstep.sgd;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Predictors;
import dev.lockstep.internal.engine.Schema;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.format.ModelSection;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/**
 * Weights θ and an intercept b, which score a row as ⟨θ, x⟩ + b. Immutable, so any thread may use it.
 *
 * <p>Predictions take O(values in the row) and do not allocate, but for a few hundred bytes when a thread first scores
 * a dense block, and its scratch space for {@linkplain Rows buffers}. A sparse index past the model's features counts
 * as a zero weight. A negative index, a value that is not finite or a dense row of the wrong length throws
 * {@link RefusedRowException}.
 *
 * <p>The model of a self-tuning optimizer clamps each value as that optimizer did, and takes NaN as
 * {@linkplain Sgd.Builder#missingValues missing} if it did. That makes it slower, and three times as large. {@code
 * LinearModel.of(model.weights(), model.intercept())} leaves the clamps out. If an index repeats in a row, the
 * optimizer clamps the sum of its values, and the model each value.
 *
 * <p>Entry j of a dense row is feature j. A model that a {@code Trainer} has fitted to sparse rows with no feature 0,
 * such as those of a one-based LIBSVM file, refuses dense rows until {@link #withDenseRows} has said where they start.
 *
 * <p>Past 4,096 features, a model of which at most an eighth of the weights are non-zero holds only those, in memory
 * and on disk.
 */
public final class LinearModel {
    static {
        Internals.OF_MODEL.share(wrapper -> wrapper.model);
        Internals.NEW_MODEL.share(LinearModel::new);
    }

    final Predictor model;

    LinearModel(Predictor model) {
        this.model = model;
    }

    /**
     * Returns a model with a copy of the weights.
     *
     * @throws IllegalArgumentException if a number is not finite
     */
    public static LinearModel of(double[] weights, double intercept) {
        return new LinearModel(Predictors.of(Model.checked(Require.given("weights", weights), intercept), Schema.NONE));
    }

    /**
     * Reads the model of any file that a {@code LinearModel}, an {@link Sgd} or a {@code Fit} has saved.
     *
     * @throws ModelFormatException if the file is no model, is damaged, or has a newer format
     */
    public static LinearModel load(Path path) throws IOException {
        return of(ModelFile.read(path));
    }

    /** As {@link #load(Path)}, from a stream. It reads one model and no further, and leaves the stream open. */
    public static LinearModel load(InputStream in) throws IOException {
        return of(ModelFile.read(in));
    }

    private static LinearModel of(ModelFile file) throws ModelFormatException {
        return new LinearModel(CheckpointFile.readModels(file, false).get(0));
    }

    /** Writes the model, of up to 2 GiB. A crash leaves the file as it was, or else whole. */
    public void save(Path path) throws IOException {
        writer().save(path);
    }

    /** Writes the same bytes to a stream, which it flushes and leaves open. */
    public void save(OutputStream out) throws IOException {
        writer().save(out);
    }

    private SectionWriter writer() {
        return new SectionWriter(out -> ModelSection.write(model, out));
    }

    /**
     * Returns this model for dense rows of {@code length} values, whose first is feature 0 or 1. Any that lie past the
     * model's features count as zero weights. Sparse rows and the weights keep their numbers. The new model's file
     * remembers this. Takes O(features).
     *
     * @throws IllegalArgumentException unless firstFeature is 0 or 1, or if such rows leave out a feature that has a
     *     weight
     */
    public LinearModel withDenseRows(int firstFeature, int length) {
        return new LinearModel(Predictors.withDenseRows(model, firstFeature, length));
    }

    /** Returns the number of weights. */
    public int features() {
        return model.features;
    }

    /** Returns the number of weights that are not 0, without the intercept. Takes O(weights held). */
    public int nonZeros() {
        return (int) model.held().filter(j -> model.weight(j) != 0).count();
    }

    /** Returns the features whose weights are not 0, ascending, in a new array. */
    public int[] nonZeroFeatures() {
        return model.held().filter(j -> model.weight(j) != 0).toArray();
    }

    /** Returns how names were hashed to the features, if its optimizer was built on a {@link Hashing}. */
    public Optional<Hashing> hashing() {
        return Optional.ofNullable(model.schema.hashing());
    }

    /** Returns one feature's weight. */
    public double weight(int feature) {
        if (feature < 0 || feature >= model.features) {
            throw new ArrayIndexOutOfBoundsException("feature " + feature + " is none of " + model.features);
        }
        return model.weight(feature);
    }

    /** Returns a new copy of the weights. */
    public double[] weights() {
        return model.toArray();
    }

    /** Returns the intercept, which is 0 if none was fitted. */
    public double intercept() {
        return model.intercept;
    }

    /** Returns the score of a dense row. */
    public double predict(double[] x) {
        return model.score(RowView.ALONE, null, x, null, 0, Require.given("x", x).length);
    }

    /** Returns the score of a sparse row. */
    public double predict(int[] indices, double[] values) {
        RowCheck.sameLength(indices, values);
        return model.score(RowView.ALONE, indices, values, null, 0, values.length);
    }

    /** Returns the score of the row in view. */
    public double predict(Row row) {
        return model.score(Row.viewOf(row));
    }

    /** Returns the score of one row of a block. */
    public double predict(Rows rows, int row) {
        Block block = Internals.of(rows);
        return Scores.of(model, block, Objects.checkIndex(row, block.size()));
    }

    /**
     * Writes the score of row i to {@code scores[i]}: those of single predictions to rounding, faster. The labels and
     * weights are not read. If a row is refused, the scores before it are right, and the rest mean nothing.
     *
     * @throws IndexOutOfBoundsException if the buffer is too short
     */
    public void predictInto(Rows rows, double[] scores) {
        predictInto(rows, 0, Internals.of(rows).size(), scores, 0);
    }

    /**
     * The same for the rows {@code from} up to {@code to}, whose scores start at an offset in the buffer.
     *
     * @throws IndexOutOfBoundsException if that is no range of the rows, or the buffer is too short
     */
    public void predictInto(Rows rows, int from, int to, double[] scores, int offset) {
        Block block = Internals.of(rows);
        Scores.of(model, block, from, to, scores, Scores.shift(block, from, to, scores, offset), false);
    }

    /**
     * Writes the score of candidate i to {@code scores[i]}.
     *
     * @throws IndexOutOfBoundsException if the buffer is too short
     */
    public void predictInto(Candidates candidates, double[] scores) {
        Scores.of(model, model.intercept, Require.given("candidates", candidates).rows, scores, false);
    }

    /** The same for each candidate's {@link #probability}. */
    public void probabilitiesInto(Candidates candidates, double[] probabilities) {
        model.schema.requireProbabilities(false);
        Scores.of(
                model,
                model.intercept,
                Require.given("candidates", candidates).rows,
                Require.given("probabilities", probabilities),
                true);
    }

    /**
     * Returns 1 / (1 + e^(−score)), the probability that the row has the label +1.
     *
     * @throws IllegalStateException if it was trained on another loss than the logistic one, or is one class of a
     *     softmax
     */
    public double probability(Row row) {
        model.schema.requireProbabilities(false);
        return Scores.probability(predict(row));
    }

    /** As {@link #predictInto(Rows, double[])}, for each row's {@link #probability}. */
    public void probabilitiesInto(Rows rows, double[] probabilities) {
        probabilitiesInto(rows, 0, Internals.of(rows).size(), probabilities, 0);
    }

    /** As {@link #predictInto(Rows, int, int, double[], int)}, for each row's {@link #probability}. */
    public void probabilitiesInto(Rows rows, int from, int to, double[] probabilities, int offset) {
        model.schema.requireProbabilities(false);
        Block block = Internals.of(rows);
        int shift = Scores.shift(block, from, to, Require.given("probabilities", probabilities), offset);
        Scores.of(model, block, from, to, probabilities, shift, true);
    }

    /**
     * Returns whether the other is a model with the same bits in its weights and intercept, and the same hashing,
     * clamps and first feature of a dense row.
     */
    @Override
    public boolean equals(Object other) {
        return other instanceof LinearModel that
                && Predictors.haveSameBits(model, that.model)
                && hashing().equals(that.hashing());
    }

    @Override
    public int hashCode() {
        return model.held()
                        .map(j -> (2 * j + 1) * Double.hashCode(model.weight(j)))
                        .sum()
                + Double.hashCode(intercept());
    }

    @Override
    public String toString() {
        return "LinearModel[" + features() + " features, intercept " + intercept() + "]";
    }
}
