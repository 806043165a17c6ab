package dev.lockstep.sgd;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.Snapshots;

/**
 * Lets any number of threads serve from a snapshot of an {@link Sgd}'s estimate while one thread trains it. A snapshot
 * is exactly what {@link Sgd#model} would have returned at one step, and each call here reads one snapshot. No thread
 * waits for another, and only {@link #model} allocates. {@link Sgd#publisher} makes one; a feature takes 16 bytes, or
 * 48 if the optimizer tunes itself.
 *
 * <p>{@link #refresh} and {@link #finishRefresh} are for the training thread. All other methods are for any, and take
 * rows as a {@link LinearModel} does. If training diverges, the last valid snapshot stays.
 */
public final class Publisher {
    private final Sgd source;
    private final Snapshots snapshots;

    Publisher(Sgd source) {
        this.source = source;
        snapshots = source.snapshots();
    }

    /**
     * Starts a snapshot of the estimate as it is now, in O(1), or if the optimizer tunes itself in the time of one
     * step. Each of the next steps copies 4,096 features of it, and the last of those hands it to the readers. A step
     * on a dense row copies all that is left, as do a fold, a model, a save and their like. Training is not affected.
     * This allocates only if the optimizer has been widened.
     *
     * @return false, having changed nothing, if a refresh is under way, the optimizer seems to be
     *     {@linkplain DivergenceException blowing up}, or a call for many rows or for the {@link #model} is still
     *     reading the previous snapshot
     */
    public boolean refresh() {
        return snapshots.refresh();
    }

    /**
     * Completes any refresh that is under way, in O(features). To publish the last state, call this, {@link #refresh}
     * and this again.
     */
    public void finishRefresh() {
        source.learner.finishCapture();
    }

    /** Returns the number of steps that led to the present snapshot. */
    public long steps() {
        return snapshots.steps();
    }

    /** Returns the score of the row in view. */
    public double predict(Row row) {
        return snapshots.score(Row.viewOf(row));
    }

    /**
     * Returns the probability that the row in view has the label +1.
     *
     * @throws IllegalStateException unless the loss is logistic
     */
    public double probability(Row row) {
        source.requireLogistic();
        return Scores.probability(predict(row));
    }

    /**
     * Writes the score of row i to {@code scores[i]}, all by one snapshot. If a row is refused, the scores mean
     * nothing.
     *
     * @return the number of steps that led to that snapshot
     * @throws IndexOutOfBoundsException if the buffer is too short
     */
    public long predictInto(Rows rows, double[] scores) {
        return snapshots.score(Internals.of(rows), scores, false);
    }

    /** As {@link #predictInto(Rows, double[])}, for each row's {@link #probability}. */
    public long probabilitiesInto(Rows rows, double[] probabilities) {
        source.requireLogistic();
        return snapshots.score(Internals.of(rows), Require.given("probabilities", probabilities), true);
    }

    /** As {@link #predictInto(Rows, double[])}, for the candidates of a request. Their context is scored once. */
    public long predictInto(Candidates candidates, double[] scores) {
        return snapshots.score(Require.given("candidates", candidates).rows, scores, false);
    }

    /** The same for each candidate's {@link #probability}. */
    public long probabilitiesInto(Candidates candidates, double[] probabilities) {
        source.requireLogistic();
        return snapshots.score(
                Require.given("candidates", candidates).rows, Require.given("probabilities", probabilities), true);
    }

    /** Returns a copy of the present snapshot, to keep or to save. The calling thread spends O(features) on it. */
    public LinearModel model() {
        return new LinearModel(snapshots.models().get(0));
    }
}
