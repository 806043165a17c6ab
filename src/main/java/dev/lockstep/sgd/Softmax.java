package dev.lockstep.sgd;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.rows.RowCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Online averaged SGD on softmax regression, with the classes side by side in the vector lanes. With p the softmax of the scores
 * z_c = ⟨θ_c, x⟩ + b_c, each class takes the step of an {@link Sgd} with g_c = w·(p_c − [c = y]). Labels are the classes' numbers,
 * from 0. {@link Sgd.Builder#buildSoftmax} makes one.
 *
 * <p>See {@link Optimizer} for costs and threads, and {@link Sgd} for overflow; hand other threads a {@link #model}. A number
 * that is no class throws {@link RefusedRowException} as a label, and otherwise {@link IndexOutOfBoundsException}.
 */
public final class Softmax extends Optimizer {
    private double[] ownScores;

    Softmax(Engine engine) {
        super(engine);
        ownScores = new double[classes()];
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws ModelFormatException if the file is no checkpoint of a softmax, is damaged, or has a newer format
     */
    public static Softmax load(Path path) throws IOException {
        return new Softmax(CheckpointFile.read(ModelFile.read(path), null, CheckpointFile.Kind.SOFTMAX));
    }

    /** As {@link #load}, for what {@link #toBytes} returned. */
    public static Softmax fromBytes(byte[] bytes) throws ModelFormatException {
        return new Softmax(CheckpointFile.read(bytes, null, CheckpointFile.Kind.SOFTMAX));
    }

    /** Returns the number of classes. */
    public int classes() {
        return engine.settings.rule().classes();
    }

    /**
     * Grows to more classes, for a label that has just come up. The new ones start at zero, and have been so throughout the
     * average; {@link #restartAverage} forgets that. Allocates new weights.
     *
     * @throws IllegalArgumentException if that is fewer classes than now, or more than {@link Sgd.Builder#buildSoftmax} allows
     */
    public void widenClasses(int classes) {
        Require.that(classes >= classes(), "classes", classes, "at least " + classes());
        engine = Copies.withClasses(engine, classes);
        ownScores = new double[classes];
    }

    /** Learns from a dense row. */
    public void step(double[] x, int label) {
        engine.step(null, Require.given("x", x), label);
    }

    /** Learns from a sparse row, whose indices may come in any order and repeat. */
    public void step(int[] indices, double[] values, int label) {
        RowCheck.sameLength(indices, values);
        engine.step(indices, values, label);
    }

    /** Learns from the row in view. */
    public void step(Row row) {
        engine.step(Row.viewOf(row));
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
        Estimates.predictAll(engine, Row.viewOf(row), Require.buffer("scores", scores, classes(), "classes"));
    }

    /** As {@link #scoresInto}, for the classes' probabilities. */
    public void probabilitiesInto(Row row, double[] probabilities) {
        scoresInto(row, Require.given("probabilities", probabilities));
        SoftmaxLoss.normalise(probabilities, 0, probabilities.length, 0);
    }

    /** As {@link Sgd#copyEstimateInto}, for one class. */
    public double copyEstimateInto(int classIndex, double[] weights) {
        return Estimates.copyEstimate(engine, Objects.checkIndex(classIndex, classes()), weights);
    }

    /** As {@link Sgd#copyIterateInto}, for one class. */
    public double copyIterateInto(int classIndex, double[] weights) {
        return Estimates.copyIterate(engine, Objects.checkIndex(classIndex, classes()), weights);
    }

    /** Returns a snapshot of the estimate, in O(features) for each class. */
    public SoftmaxModel model() {
        return new SoftmaxModel(IntStream.range(0, classes())
                .mapToObj(c -> new LinearModel(Estimates.compact(engine, c)))
                .toList());
    }

    @Override
    public Softmax fork() {
        return new Softmax(Copies.fork(engine));
    }
}
