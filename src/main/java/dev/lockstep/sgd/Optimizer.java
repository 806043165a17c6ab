package dev.lockstep.sgd;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Snapshots;
import dev.lockstep.internal.engine.WarmUp;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.tune.Tuner;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link Sgd}, a {@link Bank} and a {@link Softmax} share: training on blocks of rows, folds, shards and
 * checkpoints.
 *
 * <p>A step or prediction takes O(features) on a dense row and O(entries) on a sparse one, for each chain and class. No
 * method allocates unless it says so or returns a new object, and no caller's array is kept after a call. One thread at
 * a time may use an instance, predictions included. An invalid row throws {@link RefusedRowException} and changes
 * nothing. No model, merge or checkpoint takes weights that have blown up: see {@link DivergenceException}.
 *
 * <p>A feature takes 24 bytes in an {@code Sgd} of one chain, or 40 in float. Otherwise it takes 24 a chain, and 16 for
 * each lane that the chains leave idle in their last vector. Under dual averaging it takes 32 for each chain and idle
 * lane. Up to 65,536 features, each takes 8 more once a block has been scored. Each class of a softmax counts as a
 * chain. Acceleration counts as two, and takes 48 more. A self-tuning optimizer takes about 200 bytes a feature, and 64
 * for each further class.
 */
public abstract sealed class Optimizer permits Sgd, Bank, Softmax {
    final Learner learner;

    /** For the publisher, once there is one. */
    private @Nullable Snapshots snapshots;

    Optimizer(Learner learner) {
        this.learner = learner;
    }

    final Snapshots snapshots() {
        if (snapshots == null) {
            snapshots = new Snapshots(learner);
        }
        return snapshots;
    }

    /** Learns from all the rows in order: the iterates of single steps to rounding, faster. */
    public void train(Rows rows) {
        train(rows, 0, Internals.of(rows).size());
    }

    /**
     * Learns from the rows {@code from} up to {@code to}.
     *
     * @throws IndexOutOfBoundsException if that is no range of the rows
     */
    public void train(Rows rows, int from, int to) {
        Block block = Internals.of(rows);
        learner.train(block, Objects.checkFromToIndex(from, to, block.size()), to);
    }

    /** Returns the number of features. */
    public int features() {
        return learner.features();
    }

    /** Returns how names are hashed to the features, if it was built on a {@link Hashing}. */
    public Optional<Hashing> hashing() {
        return Optional.ofNullable(learner.hashing());
    }

    /**
     * Returns whether it was built with no step size. Such an optimizer reports its progress, and cannot merge or take
     * a step size.
     */
    public boolean isSelfTuning() {
        return learner instanceof Tuner;
    }

    /** Returns the number of steps taken. Refused rows and rows of weight 0 do not count. */
    public long steps() {
        return learner.steps();
    }

    /**
     * Returns how many more steps are sure to pass without a {@linkplain #fold fold}, as long as rows do not change
     * between dense and sparse. It is astronomically large when nothing calls for one. The few restarts of the
     * {@linkplain Sgd.Builder#momentumStep default momentum} cost as much as a fold, and are not foreseen.
     */
    public long stepsUntilFold() {
        return learner.stepsToFold() - 1;
    }

    /**
     * Applies the pending L2 and averaging to the weights, in O(features); the results change only by rounding. A step
     * does this by itself about every 8/(γλ) steps, every 177/(1 − forget) for the exponential average, more often on
     * float weights or rows of extreme size, and when rows change between dense and sparse. Call it early to choose the
     * moment. A self-tuning optimizer never folds.
     */
    public void fold() {
        learner.fold();
    }

    /**
     * Gets the JIT to compile what this optimizer and its models run, on scratch copies and synthetic rows; this one
     * does not change. Until then, steps and predictions allocate and are many times slower. It leaves out the scoring
     * of dense rows in the other precision. Allocates, takes a second or two, and gives up after 20. A virtual thread's
     * allocation is not counted, so there it starts a platform thread and waits for it.
     *
     * @return whether the steps were seen to have stopped allocating; false on a JVM that counts no allocation
     */
    public boolean warmUp() {
        // The first use of the bridge links classes, which allocates.
        Internals.of(Rows.dense(new double[0], 0, new double[0]));
        return learner instanceof FixedStep fixed
                ? WarmUp.run(fixed.engine(), snapshots != null)
                : ((Tuner) learner).warmUp(snapshots != null);
    }

    /** Forgets the average, which starts again with the next iterate. Takes O(features). */
    public void restartAverage() {
        learner.restartAverage();
    }

    /** Returns to the state in which it was built, but keeps the present width and step size. Takes O(features). */
    public void reset() {
        learner.reset();
    }

    /**
     * Grows to more features, as if the new ones had been zero in every row so far. Allocates new weights.
     *
     * @throws IllegalArgumentException if that is fewer features than now, more than {@link Sgd#builder} allows, or not
     *     the width of its hashing
     */
    public void widen(int features) {
        Require.that(features >= features(), "features", features, "at least " + features());
        learner.widen(features, learner.classes());
    }

    /** Returns a copy to train on one shard of the rows, and then to {@link #merge}. Takes O(features). */
    public abstract Optimizer fork();

    /**
     * Pools another shard with this one, in O(features), and leaves the other as it is. Iterates, averages and step
     * counts become their means, weighted by the steps that each side has taken or merged in since it was forked or
     * built. Any grouping of merges gives the same estimate, to rounding. The rows must have been assigned to the
     * shards at random. Acceleration takes the means of its two sequences, which make the mean iterate if the shards
     * have taken equally many steps.
     *
     * @throws IllegalArgumentException unless the other has the same features and options, but for precision and start;
     *     or if either tunes itself
     * @throws DivergenceException if the weights of either {@link Sgd} have blown up, which changes neither
     */
    public void merge(Optimizer shard) {
        learner.merge(Require.given("shard", shard).learner);
    }

    /**
     * Streams the options and the whole state, in O(features) and under 1 MB of heap, and changes nothing. A crash
     * leaves the file as it was, or else whole. Once loaded, it goes on with the same bits on this machine and JDK, and
     * to rounding on any other.
     *
     * @throws IllegalStateException if that would pass 2 GiB; a feature takes about as much as in memory
     */
    public void save(Path path) throws IOException {
        CheckpointFile.of(learner.requireStable()).save(path);
    }

    /** Writes the same bytes to a stream, which it flushes and leaves open. */
    public void save(OutputStream out) throws IOException {
        CheckpointFile.of(learner.requireStable()).save(out);
    }

    /** Returns the bytes that {@link #save(Path)} writes. */
    public byte[] toBytes() {
        return CheckpointFile.of(learner.requireStable()).toBytes();
    }

    /**
     * Copies the whole state in memory, at about the speed of a memory copy, for another thread to
     * {@linkplain Checkpoint#save(Path) save}.
     */
    public Checkpoint checkpoint() {
        return new Checkpoint(this);
    }
}
