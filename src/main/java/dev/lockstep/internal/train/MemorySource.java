package dev.lockstep.internal.train;

import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.Sample;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Rows in memory, dealt at random to threads that share nothing they write. */
public final class MemorySource implements Source {
    private static final int LEAST_RUNS = 2048, LONGEST_RUN = 128, BLOCK_ROWS = 1024;

    private final Options options;
    private final int count;
    private final List<Block> hands;
    private final ColumnStatistics statistics;
    private List<Shard> shards = List.of();

    public MemorySource(Block data, Preparation preparation) {
        options = preparation.options;
        preparation.findings.rows = data.size();
        Block rows = preparation.relabel(preparation.admit(data, options.threads));
        if (rows.size() == 0) {
            throw Preparation.noRows();
        }
        preparation.classes.requireTwo();
        count = Math.min(options.threads, rows.size());
        hands = count == 1 ? List.of(rows) : dealt(rows);
        Columns columns = Columns.of(rows);
        statistics = merged(i -> new ColumnStatistics(hands.get(i), columns), ColumnStatistics::merge);
        preparation.scaleFor(statistics);
    }

    /** Many rows are dealt in runs, or else every thread would have to read every cache line of them. */
    private List<Block> dealt(Block rows) {
        int run = Math.max(1, Math.min(LONGEST_RUN, rows.size() / count / LEAST_RUNS));
        int[][] runs = Feeder.deal((rows.size() - 1) / run + 1, count, RandomStreams.SHARDS.of(options.seed, 0, 0));
        return each(i -> rows.pick(IntStream.range(0, run * runs[i].length)
                .map(at -> run * runs[i][at / run] + at % run)
                .filter(row -> row < rows.size())
                .toArray()));
    }

    private <T> List<T> each(IntFunction<T> task) {
        return Task.map(options.executor, count, task);
    }

    private <T> T merged(IntFunction<T> task, BinaryOperator<T> merge) {
        return each(task).stream().reduce(merge).orElseThrow();
    }

    @Override
    public long size() {
        return statistics.rows;
    }

    @Override
    public int shards() {
        return count;
    }

    @Override
    public ColumnStatistics statistics() {
        return statistics;
    }

    @Override
    public Sample sample(Sampling how) {
        return merged(i -> how.draw(hands.get(i), i, statistics), Sample::merge);
    }

    @Override
    public void arrange(Arrangement how) {
        shards = List.of();
        shards = each(i -> how.pack(hands.get(i), i));
    }

    @Override
    public Engine train(Run run, Round round) {
        Engine common = run.start();
        run.count(round.steps(size()));
        // Each is forked on its own thread, so that no two shards' scalars share a cache line.
        Engine merged = Merge.all(each(i -> shards.get(i).train(count == 1 ? common : Copies.fork(common), round)));
        run.trained(merged);
        return merged;
    }

    @Override
    public void forEachBlock(Consumer<Block> sink) {
        for (Block hand : hands) {
            for (int from = 0, to; from < hand.size(); from = to) {
                to = from + Math.min(hand.size() - from, BLOCK_ROWS);
                sink.accept(hand.pick(IntStream.range(from, to).toArray()));
            }
        }
    }

    @Override
    public Measure measure(Models model, Round.Part part) {
        return merged(i -> shards.get(i).measure(model, options.loss, part), Measure::merge);
    }
}
