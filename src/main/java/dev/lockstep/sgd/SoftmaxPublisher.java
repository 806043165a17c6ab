package dev.lockstep.sgd;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Snapshots;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;

/**
 * A {@link Publisher} for a {@link Softmax}, with the same rules for threads. Each call reads all classes from one
 * snapshot, and takes rows as a {@link SoftmaxModel} does. {@link Softmax#publisher} makes one; a feature takes 16
 * bytes a class, and 32 more if the optimizer tunes itself.
 */
public final class SoftmaxPublisher {
    private final Softmax source;
    private final Snapshots snapshots;

    SoftmaxPublisher(Softmax source) {
        this.source = source;
        snapshots = source.snapshots();
    }

    /**
     * As {@link Publisher#refresh}. Each of the next steps copies 4,096 weights over all classes, and at least 64
     * features.
     */
    public boolean refresh() {
        return snapshots.refresh();
    }

    /** As {@link Publisher#finishRefresh}. */
    public void finishRefresh() {
        source.learner.finishCapture();
    }

    /** Returns the number of steps that led to the present snapshot. */
    public long steps() {
        return snapshots.steps();
    }

    /**
     * Returns the number of classes in the present snapshot. It grows with the first refresh after
     * {@link Softmax#widenClasses}.
     */
    public int classes() {
        return snapshots.classes();
    }

    /** Returns the class with the highest score, the first if several tie. */
    public int predictClass(Row row) {
        return snapshots.scoreClasses(Row.viewOf(row), null);
    }

    /**
     * Writes each class's score. The buffer may have room for classes that are still to come, which get −∞.
     *
     * @throws IllegalArgumentException if it has fewer elements than there are classes
     */
    public void scoresInto(Row row, double[] scores) {
        snapshots.scoreClasses(Row.viewOf(row), Require.given("scores", scores));
    }

    /** As {@link #scoresInto(Row, double[])}, for the classes' probabilities. */
    public void probabilitiesInto(Row row, double[] probabilities) {
        scoresInto(row, Require.given("probabilities", probabilities));
        SoftmaxLoss.normalise(probabilities, 0, probabilities.length, 0);
    }

    /**
     * As {@link SoftmaxModel#scoresInto(Rows, double[])}, all by one snapshot.
     *
     * @return the number of classes in that snapshot, which is the stride of the scores. If classes may be added, leave
     *     room for them.
     */
    public int scoresInto(Rows rows, double[] scores) {
        return (int) snapshots.score(Internals.of(rows), scores, false);
    }

    /** The same for the classes' probabilities. */
    public int probabilitiesInto(Rows rows, double[] probabilities) {
        return (int) snapshots.score(Internals.of(rows), Require.given("probabilities", probabilities), true);
    }

    /**
     * Returns a copy of the present snapshot, to keep or to save. The calling thread spends O(features) a class on it.
     */
    public SoftmaxModel model() {
        return SoftmaxModel.wrap(snapshots.models());
    }
}
