package dev.lockstep.internal.train;

import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;

/** Rows in memory, partitioned at random among threads that share no mutable state. */
final class MemorySource implements Source {
    private static final AtomicBoolean WARM = new AtomicBoolean();

    private final Options options;
    private final int count;
    private final List<Block> parts;
    private final ColumnStatistics statistics;
    private List<Shard> shards = List.of();

    MemorySource(Block data, Preparation preparation) {
        options = preparation.options;
        Executor executor =
                WARM.getAndSet(true) || data.size() > Constants.COLD_ROWS ? options.helpers() : Runnable::run;

        Block rows = preparation.relabel(preparation.admit(data, options.threads, executor));
        if (rows.size() == 0) {
            throw Preparation.noRows();
        }
        preparation.classes.requireTwo();
        count = Math.min(options.threads, rows.size());
        parts = count == 1 ? List.of(rows) : partition(rows);
        Columns columns = Columns.of(rows);
        statistics = Task.map(executor, count, i -> new ColumnStatistics(parts.get(i), columns)).stream()
                .reduce(ColumnStatistics::merge)
                .orElseThrow();
        preparation.scaleFor(statistics);
    }

    private List<Block> partition(Block rows) {
        int run = Math.max(1, Math.min(Constants.LONGEST_RUN, rows.size() / count / Constants.LEAST_RUNS));
        int[][] runs = Feeder.deal((rows.size() - 1) / run + 1, count, RandomStreams.SHARDS.of(options.seed, 0, 0));
        return each(i -> {
            int[] numbers = new int[run * runs[i].length];
            int size = 0;
            for (int number : runs[i]) {
                for (int row = run * number, end = row + Math.min(run, rows.size() - row); row < end; row++) {
                    numbers[size++] = row;
                }
            }
            return rows.pick(Arrays.copyOf(numbers, size));
        });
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
        return merged(i -> how.draw(parts.get(i), i), Sample::merge);
    }

    @Override
    public void arrange(Arrangement how) {
        shards = List.of();
        shards = each(i -> how.pack(parts.get(i), i));
    }

    @Override
    public Learner train(Supplier<Learner> start, Round round, ObjLongConsumer<Learner> listener) {
        Engine common = FixedStep.engineOf(start.get());

        // Each is forked on its own thread, so that no two shards' scalars share a cache line.
        Learner merged = new FixedStep(Merge.all(
                each(i -> shards.get(i).train(count == 1 ? common : Copies.fork(common), round))));
        listener.accept(merged, round.steps(size()));
        return merged;
    }

    @Override
    public Measure measure(Models model, Round.Part part, Detail detail) {
        return merged(i -> shards.get(i).measure(model, options.loss, part, detail), Measure::merge);
    }
}
