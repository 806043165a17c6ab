package dev.lockstep.sgd;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.rows.RowCheck;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Online averaged SGD on softmax regression, with the classes side by side in the vector lanes. With p the softmax of
 * the scores z_c = ⟨θ_c, x⟩ + b_c, each class takes the step of an {@link Sgd} with g_c = w·(p_c − [c = y]). Labels are
 * the classes' numbers, from 0. {@link Sgd.Builder#buildSoftmax} makes one.
 *
 * <p>See {@link Optimizer} for costs and threads, and {@link Sgd} for overflow; hand other threads a {@link #model} or
 * the {@link #publisher}. A class number out of range throws {@link RefusedRowException} as a label, and otherwise
 * {@link IndexOutOfBoundsException}.
 */
public final class Softmax extends Optimizer {
    static {
        Internals.NEW_SOFTMAX.share(Softmax::new);
    }

    private double[] ownScores;
    private @Nullable SoftmaxPublisher publisher;

    Softmax(Learner learner) {
        super(learner);
        ownScores = new double[classes()];
    }

    /**
     * Reads what {@link #save(Path)} wrote.
     *
     * @throws ModelFormatException if the file is no checkpoint of a softmax, is damaged, or has a newer format
     */
    public static Softmax load(Path path) throws IOException {
        return new Softmax(CheckpointFile.read(ModelFile.read(path), null, CheckpointFile.Kind.SOFTMAX));
    }

    /** As {@link #load(Path)}, from a stream. It reads one checkpoint and no further, and leaves the stream open. */
    public static Softmax load(InputStream in) throws IOException {
        return new Softmax(CheckpointFile.read(ModelFile.read(in), null, CheckpointFile.Kind.SOFTMAX));
    }

    /** As {@link #load(Path)}, for what {@link #toBytes} returned. */
    public static Softmax fromBytes(byte[] bytes) throws ModelFormatException {
        return new Softmax(CheckpointFile.read(bytes, null, CheckpointFile.Kind.SOFTMAX));
    }

    /** Returns the number of classes. */
    public int classes() {
        return learner.classes();
    }

    /**
     * Grows to more classes, for a label that has just come up. The new ones start at zero, and have been so throughout
     * the average; {@link #restartAverage} forgets that. Allocates new weights.
     *
     * @throws IllegalArgumentException if that is fewer classes than now, or more than {@link Sgd.Builder#buildSoftmax}
     *     allows
     */
    public void widenClasses(int classes) {
        Require.that(classes >= classes(), "classes", classes, "at least " + classes());
        learner.widen(features(), classes);
        ownScores = new double[classes];
    }

    /** Learns from a dense row. */
    public void step(double[] x, int label) {
        learner.step(null, Require.given("x", x), label);
    }

    /** Learns from a sparse row, whose indices may come in any order and repeat. */
    public void step(int[] indices, double[] values, int label) {
        RowCheck.sameLength(indices, values);
        learner.step(indices, values, label);
    }

    /** Learns from the row in view. */
    public void step(Row row) {
        learner.step(Row.viewOf(row));
    }

    /** Returns the class that the estimate scores highest, the first if several tie. It changes nothing. */
    public int predictClass(Row row) {
        scoresInto(row, ownScores);
        return SoftmaxLoss.top(ownScores, 0, ownScores.length);
    }

    /**
     * Writes the estimate's score for each class, and changes nothing.
     *
     * @throws IllegalArgumentException unless the buffer has one element for each class
     */
    public void scoresInto(Row row, double[] scores) {
        learner.predictAll(Row.viewOf(row), Require.buffer("scores", scores, classes(), "classes"));
    }

    /** As {@link #scoresInto}, for the classes' probabilities. */
    public void probabilitiesInto(Row row, double[] probabilities) {
        scoresInto(row, Require.given("probabilities", probabilities));
        SoftmaxLoss.normalise(probabilities, 0, probabilities.length, 0);
    }

    /** As {@link Sgd#copyEstimateInto}, for one class. */
    public double copyEstimateInto(int classIndex, double[] weights) {
        return learner.copyEstimate(Objects.checkIndex(classIndex, classes()), weights);
    }

    /** As {@link Sgd#copyIterateInto}, for one class. */
    public double copyIterateInto(int classIndex, double[] weights) {
        return learner.copyIterate(Objects.checkIndex(classIndex, classes()), weights);
    }

    /** Returns a snapshot of the estimate, in O(features) for each class. */
    public SoftmaxModel model() {
        return SoftmaxModel.wrap(learner.models());
    }

    /** As {@link Sgd#publisher}. */
    public SoftmaxPublisher publisher() {
        if (publisher == null) {
            publisher = new SoftmaxPublisher(this);
        }
        return publisher;
    }

    /**
     * Continues at another step size, from the same iterate and average. A decay counts the steps that have been taken.
     * Takes O(features), and allocates new weights.
     *
     * @throws IllegalArgumentException if the builder would refuse it beside the other options
     * @throws IllegalStateException if this optimizer tunes itself
     */
    public void setStepSize(StepSize stepSize) {
        learner.setStep(Require.given("stepSize", stepSize).initial(), stepSize.decay);
    }

    /**
     * Returns how it has done lately, for a service to log and to alert on.
     *
     * @throws IllegalStateException if it was given a step size
     */
    public Progress progress() {
        return Progress.of(learner);
    }

    @Override
    public Softmax fork() {
        return new Softmax(learner.fork());
    }
}
