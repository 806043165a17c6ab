package dev.lockstep.internal.train;

import dev.lockstep.internal.base.Tasks;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.RowCheck;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows in memory, dealt at random to threads that share nothing they write. */
public final class MemorySource implements Source {
    private final Options options;
    private final int given;
    private final Block rows;
    private final Norms norms;
    private final Survey survey;

    /** The feeders of the split that ran last. */
    private List<Feeder> feeders = List.of();

    private @Nullable Split dealt;
    private int @Nullable [] stratified;

    public MemorySource(Block data, Preparation preparation) {
        options = preparation.options;
        given = data.size();
        Block counted = RowCheck.admit(data);
        if (counted.size() == 0) {
            throw Preparation.noRows();
        }
        rows = preparation.prepare(counted, false);
        preparation.classes.requireTwo();
        norms = Norms.of(rows, options.intercept);
        survey = Survey.of(rows, norms, options.loss);
    }

    @Override
    public long size() {
        return rows.size();
    }

    @Override
    public double shardSize(Split split) {
        int size = rows.size() - heldOut(split).cardinality();
        return (double) size / Math.min(options.threads, size);
    }

    @Override
    public Survey survey() {
        return survey;
    }

    @Override
    public Engine train(Supplier<Engine> start, Split split, Round round, Watcher watcher) {
        if (!split.equals(dealt)) {
            BitSet kept = heldOut(split);
            kept.flip(0, rows.size());
            int shards = Math.min(options.threads, kept.cardinality());
            List<int[]> hands =
                    Feeder.deal(kept.stream().toArray(), shards, RandomStreams.SHARDS.of(options.seed, 0, 0));
            feeders = Tasks.map(options.executor, shards, i -> new Feeder(rows, hands.get(i), round.order(), norms));
            dealt = split;
        }
        Engine common = start.get();
        // Each is forked on its own thread, so that no two shards' scalars share a cache line.
        IntFunction<Engine> shard =
                i -> round.train(feeders.size() == 1 ? common : Copies.fork(common), feeders.get(i), i);
        Engine merged = Merge.all(Tasks.map(options.executor, feeders.size(), shard));
        watcher.trained(merged, rows.size() - heldOut(split).cardinality());
        return merged;
    }

    @Override
    public List<Block> judges(Split split) {
        return List.of(
                split.count() == 1 ? rows : rows.pick(heldOut(split).stream().toArray()));
    }

    @Override
    public void report(Findings findings) {
        findings.rows = given;
    }

    private BitSet heldOut(Split split) {
        BitSet held = new BitSet();
        for (long i = split.index(); split.count() > 1 && i < rows.size(); i += split.count()) {
            stratified = stratified == null ? stratify() : stratified;
            held.set(stratified[(int) i]);
        }
        return held;
    }

    /** The rows in random order, the positive ones first, so that splits dealt in turn get their share of each sign. */
    private int[] stratify() {
        int[] shuffled = IntStream.range(0, rows.size()).toArray();
        Feeder.shuffle(shuffled, RandomStreams.HOLDOUT.of(options.seed, 0, 0));
        IntStream positive = Arrays.stream(shuffled).filter(row -> rows.labels[row] > 0);
        IntStream others = Arrays.stream(shuffled).filter(row -> rows.labels[row] <= 0);
        return IntStream.concat(positive, others).toArray();
    }
}
