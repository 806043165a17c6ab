package dev.lockstep.sgd;

import dev.lockstep.data.Rows;
import dev.lockstep.format.AtomicFile;
import dev.lockstep.internal.Require;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What an {@link Sgd} and a {@link Bank} share: training on blocks of rows, folds, shards and checkpoints.
 *
 * <p>A step or prediction takes O(features) on a dense row and O(entries) on a sparse one, for each chain. No method
 * allocates unless it says so or returns a new object, and no caller's array is kept after a call. One thread at a time
 * may use an instance, predictions included. A row that breaks a rule throws {@link RefusedRowException} and changes
 * nothing.
 */
public abstract sealed class Optimizer permits Sgd, Bank {
    /** The most features for one chain. Each takes up to 48 bytes. */
    static final int MAX_FEATURES = 1 << 29;

    /** The most features for several chains. Each takes about 24 bytes a chain. */
    static final int MAX_FEATURES_WITH_CHAINS = 1 << 25;

    Engine engine;

    Optimizer(Engine engine) {
        this.engine = engine;
    }

    /** Learns from all the rows in order: the iterates of single steps to rounding, faster. */
    public void train(Rows rows) {
        engine.train(rows, 0, rows.size());
    }

    /**
     * Learns from the rows {@code from} up to {@code to}.
     *
     * @throws IndexOutOfBoundsException if that is no range of the rows
     */
    public void train(Rows rows, int from, int to) {
        engine.train(rows, from, to);
    }

    /** Returns the number of features. */
    public int features() {
        return engine.features;
    }

    /** Returns the number of steps taken. Refused rows and rows of weight 0 do not count. */
    public long steps() {
        return engine.schedule.steps;
    }

    /**
     * Returns how many more steps are sure to pass without a {@linkplain #fold fold}, as long as rows keep their kind.
     * It is astronomically large when nothing calls for one.
     */
    public long stepsUntilFold() {
        return engine.schedule.stepsToFold() - 1;
    }

    /**
     * Settles the lazily kept L2 and average into the weights, in O(features); the results change only by rounding. A
     * step does this unasked about every 8/(γλ) steps, every 177/(1 − forget) for the exponential average, more often
     * on float weights, and when rows change between dense and sparse. Call it early to choose the moment.
     */
    public void fold() {
        engine.requireLive();
        engine.fold();
    }

    /**
     * Gets the JIT to compile this optimizer's steps, on a scratch copy and made-up rows; this one does not change.
     * Until that has happened, steps allocate and are many times slower. Allocates, takes a few seconds, and gives up after 20.
     *
     * @return whether the steps had stopped allocating
     */
    public boolean warmUp() {
        return Rehearsal.run(engine);
    }

    /** Forgets the average, which starts again with the next iterate. Takes O(features). */
    public void restartAverage() {
        engine.restartAverage();
    }

    /** Returns to the state in which it was built, at the present width. Takes O(features). */
    public void reset() {
        engine.reset();
    }

    /**
     * Grows to more features, as if the new ones had been zero in every row so far. Allocates new weights.
     *
     * @throws IllegalArgumentException if that is fewer features than now, or more than {@link Sgd#builder} allows
     */
    public void widen(int features) {
        Require.that(features >= features(), "features", features, "at least " + features());
        if (features > features()) {
            engine = engine.copy(engine.settings, 0, features);
        }
    }

    /** Returns a copy to train on one shard of the rows, and then to {@link #merge}. Takes O(features). */
    public abstract Optimizer fork();

    final Engine forkedEngine() {
        Engine copy = engine.copy(engine.settings, 0, features());
        copy.schedule.setShare(0);
        return copy;
    }

    /**
     * Pools another shard with this one, in O(features), and leaves the other as it is. Iterates, averages and step counts
     * become their means, weighted by the steps that each side has taken or merged in since it was forked or built. Any
     * grouping of merges gives the same estimate, to rounding. The rows must have been dealt to the shards at random.
     *
     * @throws IllegalArgumentException unless the other has the same features and options, but for precision and start
     */
    public void merge(Optimizer shard) {
        Merge.into(engine, shard.engine);
    }

    /**
     * Writes the options and the whole state, in O(features), and changes nothing. A crash leaves the file as it was, or
     * else whole. Once loaded, it goes on with the same bits on this machine and JDK, and to rounding on any other.
     *
     * @throws IllegalStateException if that would pass 2 GiB; it takes up to 32 bytes for each feature of each chain
     */
    public void save(Path path) throws IOException {
        AtomicFile.write(path, toBytes());
    }

    /** Returns the bytes that {@link #save} writes. */
    public byte[] toBytes() {
        return Checkpoint.write(engine);
    }
}
