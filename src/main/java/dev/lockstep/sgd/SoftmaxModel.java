package dev.lockstep.sgd;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.format.ModelSection;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.Block;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * A {@link LinearModel} for each of the classes 0, 1, 2 and so on. The softmax of their scores gives the probabilities.
 * Immutable, so any thread may use it. It takes and refuses rows as they do, and allocates no more, but for 32 KiB when
 * a thread first scores a block.
 */
public final class SoftmaxModel {
    private final List<LinearModel> each;
    private final List<Predictor> predictors;

    SoftmaxModel(List<LinearModel> each) {
        this.each = each;
        predictors = each.stream().map(one -> one.model).toList();
    }

    /**
     * Returns the model whose class c is scored by the c-th of these.
     *
     * @throws IllegalArgumentException unless there are 2 to 10,000, with the same features and hashing
     */
    public static SoftmaxModel of(List<LinearModel> classes) {
        List<LinearModel> each = List.copyOf(Require.given("classes", classes));
        Require.within("the number of classes", each.size(), 2, SoftmaxRule.MOST_CLASSES);
        for (LinearModel model : each) {
            Require.same(
                    "a class's number of features",
                    model.features(),
                    each.get(0).features(),
                    "the first");
            Require.same("a class's hashing", model.hashing(), each.get(0).hashing(), "the first");
        }
        return new SoftmaxModel(each);
    }

    /**
     * Reads the model of any file that a {@code SoftmaxModel}, a {@link Softmax} or a {@code Fit} of softmax has saved.
     * A fit's labels are dropped: class c stands for the c-th smallest.
     *
     * @throws ModelFormatException if the file is no such model, is damaged, or has a newer format
     */
    public static SoftmaxModel load(Path path) throws IOException {
        return of(ModelFile.read(path));
    }

    /** As {@link #load(Path)}, from a stream. It reads one model and no further, and leaves the stream open. */
    public static SoftmaxModel load(InputStream in) throws IOException {
        return of(ModelFile.read(in));
    }

    private static SoftmaxModel of(ModelFile file) throws ModelFormatException {
        return wrap(CheckpointFile.readModels(file, true));
    }

    static SoftmaxModel wrap(List<Predictor> classes) {
        return new SoftmaxModel(classes.stream().map(LinearModel::new).toList());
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
        return new SectionWriter(out -> ModelSection.write(predictors, out));
    }

    /** As {@link LinearModel#withDenseRows}, for every class. */
    public SoftmaxModel withDenseRows(int firstFeature, int length) {
        return new SoftmaxModel(each.stream()
                .map(one -> one.withDenseRows(firstFeature, length))
                .toList());
    }

    /** Returns the number of classes. */
    public int classes() {
        return each.size();
    }

    /** Returns the number of weights that each class has. */
    public int features() {
        return each.get(0).features();
    }

    /**
     * Returns one class's weights and intercept. Only differences between the classes' scores have a meaning, so it
     * gives no probability of its own.
     */
    public LinearModel model(int classIndex) {
        return each.get(Objects.checkIndex(classIndex, each.size()));
    }

    /** Returns the class with the highest score, the first if several tie. */
    public int predictClass(Row row) {
        int top = 0;
        double highest = each.get(0).predict(row);
        for (int c = 1; c < each.size(); c++) {
            double score = each.get(c).predict(row);
            top = score > highest ? c : top;
            highest = Math.max(highest, score);
        }
        return top;
    }

    /**
     * Writes each class's score.
     *
     * @throws IllegalArgumentException unless the buffer has one element for each class
     */
    public void scoresInto(Row row, double[] scores) {
        Require.given("row", row);
        Require.buffer("scores", scores, each.size(), "classes");
        for (int c = 0; c < scores.length; c++) {
            scores[c] = each.get(c).predict(row);
        }
    }

    /**
     * As {@link #scoresInto(Row, double[])}, for the classes' probabilities.
     *
     * @throws IllegalStateException if it was made {@linkplain #of of} models that were trained on a loss that gives
     *     none
     */
    public void probabilitiesInto(Row row, double[] probabilities) {
        requireProbabilities();
        scoresInto(row, Require.given("probabilities", probabilities));
        SoftmaxLoss.normalise(probabilities, 0, probabilities.length, 0);
    }

    /**
     * Writes row i's score for class c to {@code scores[i * classes() + c]}. If a row is refused, the scores mean
     * nothing.
     *
     * @throws IndexOutOfBoundsException if the buffer is too short
     */
    public void scoresInto(Rows rows, double[] scores) {
        Block block = Internals.of(rows);
        Objects.checkFromIndexSize(0, (long) block.size() * each.size(), Require.given("scores", scores).length);
        Scores.ofClasses(predictors, block, 0, block.size(), scores);
    }

    /** As {@link #scoresInto(Rows, double[])}, for the classes' probabilities. */
    public void probabilitiesInto(Rows rows, double[] probabilities) {
        requireProbabilities();
        scoresInto(rows, Require.given("probabilities", probabilities));
        for (int row = 0; row < rows.size(); row++) {
            SoftmaxLoss.normalise(probabilities, row * each.size(), each.size(), 0);
        }
    }

    private void requireProbabilities() {
        for (int c = 0; c < predictors.size(); c++) {
            predictors.get(c).schema.requireProbabilities(true);
        }
    }

    /** Returns whether the other is a model whose classes are {@linkplain LinearModel#equals equal} to these. */
    @Override
    public boolean equals(Object other) {
        return other instanceof SoftmaxModel that && each.equals(that.each);
    }

    @Override
    public int hashCode() {
        return each.hashCode();
    }

    @Override
    public String toString() {
        return "SoftmaxModel[" + classes() + " classes, " + features() + " features]";
    }
}
