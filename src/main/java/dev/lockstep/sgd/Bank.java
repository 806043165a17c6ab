package dev.lockstep.sgd;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.rows.Block;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Up to 16 independent chains of averaged SGD that share each read of a row, side by side in the vector lanes. Each
 * equals an {@link Sgd} of its step size and L2, to rounding. {@link Sgd.Builder#buildBank} makes one.
 *
 * <p>See {@link Optimizer} for costs and threads. A chain that blows up is marked and left out, and the others go on;
 * asking for its weights throws {@link DivergenceException}. Chains are numbered from 0, and any other number throws
 * {@link IndexOutOfBoundsException}.
 */
public final class Bank extends Optimizer {
    private final List<Chain> chains;

    Bank(Learner learner) {
        super(learner);
        Decay decay = engine().settings.decay();
        chains = engine().settings.rule().perLane().stream()
                .map(chain -> new Chain(StepSize.decaying(chain.step(), decay.power(), decay.scale()), chain.l2()))
                .toList();
    }

    /**
     * Reads what {@link #save(Path)} wrote.
     *
     * @throws ModelFormatException if the file is no bank, is damaged, has a newer format, or needs your own loss
     */
    public static Bank load(Path path) throws IOException {
        return new Bank(CheckpointFile.read(ModelFile.read(path), null, CheckpointFile.Kind.BANK));
    }

    /** As {@link #load(Path)}, with the loss it was trained on. A loss of your own is not stored. */
    public static Bank load(Path path, Loss loss) throws IOException {
        return new Bank(CheckpointFile.read(ModelFile.read(path), loss, CheckpointFile.Kind.BANK));
    }

    /** As {@link #load(Path)}, from a stream. It reads one checkpoint and no further, and leaves the stream open. */
    public static Bank load(InputStream in) throws IOException {
        return new Bank(CheckpointFile.read(ModelFile.read(in), null, CheckpointFile.Kind.BANK));
    }

    /** As {@link #load(Path, Loss)}, from a stream. */
    public static Bank load(InputStream in, Loss loss) throws IOException {
        return new Bank(CheckpointFile.read(ModelFile.read(in), loss, CheckpointFile.Kind.BANK));
    }

    /** As {@link #load(Path, Loss)}, for what {@link #toBytes} returned. */
    public static Bank fromBytes(byte[] bytes, Loss loss) throws ModelFormatException {
        return new Bank(CheckpointFile.read(bytes, loss, CheckpointFile.Kind.BANK));
    }

    /** Returns the chains, in order. */
    public List<Chain> chains() {
        return chains;
    }

    /** Steps every chain on the row in view. */
    public void step(Row row) {
        engine().step(Row.viewOf(row));
    }

    /**
     * Writes the score of each chain's estimate, or NaN where it has diverged, and changes nothing.
     *
     * @throws IllegalArgumentException unless the buffer has one element for each chain
     */
    public void predictInto(Row row, double[] scores) {
        Require.buffer("scores", scores, chains.size(), "chains");
        Estimates.predictEach(engine(), Row.viewOf(row), scores);
    }

    /**
     * As {@link Sgd#predictInto(Rows, int, int, double[], int)}, by one chain's estimate.
     *
     * @throws DivergenceException if that chain has diverged, or a score overflows
     */
    public void predictInto(int chain, Rows rows, int from, int to, double[] scores, int offset) {
        Block block = Internals.of(rows);
        Scores.of(engine(), chain, block, from, to, scores, Scores.shift(block, from, to, scores, offset), false);
    }

    /**
     * Returns whether a chain has been seen to blow up, or {@linkplain DivergenceException seems to be} doing so now.
     */
    public boolean hasDiverged(int chain) {
        return engine().divergedAt[chain] != 0 || engine().isSuspect(chain);
    }

    /** As {@link Sgd#copyEstimateInto}, for one chain. */
    public double copyEstimateInto(int chain, double[] weights) {
        return Estimates.copyEstimate(engine().requireStable(chain), chain, weights);
    }

    /** Returns a snapshot of a chain's estimate, in O(features). */
    public LinearModel model(int chain) {
        return new LinearModel(Estimates.compact(engine().requireStable(chain), chain));
    }

    /**
     * Returns an optimizer that continues from one chain's state, or that extrapolates from it and the next one or two.
     * Takes O(features), and leaves this bank as it is.
     *
     * @param richardson how many chains to take: 1, 2 or 3
     * @throws IllegalArgumentException unless their steps double and their L2 is the same
     */
    public Sgd select(int chain, int richardson) {
        // The copy's monitors start afresh, so it must not begin in a blow-up.
        IntStream.range(chain, chain + Richardson.check(richardson)).forEach(engine()::requireStable);
        return new Sgd(new FixedStep(Copies.select(engine(), chain, richardson)));
    }

    @Override
    public Bank fork() {
        return new Bank(learner.fork());
    }

    private Engine engine() {
        return ((FixedStep) learner).engine();
    }
}
