package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.RowStore;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Sample;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import dev.lockstep.internal.tune.Tuner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stream of blocks. Its memory grows with the features, and not with the rows. A round is one pass. */
public final class StreamSource implements Source {
    /** Hands each block of a pass to the sink. */
    public interface Blocks {
        void forEach(Consumer<Block> sink) throws IOException;
    }

    /** Ends the first pass of a stream that had only one block. Its rows have been checked, but not trained on. */
    static final class OneBlock extends RuntimeException {
        private static final long serialVersionUID = 1;
        final Block rows;

        OneBlock(Block rows) {
            super(null, null, false, false);
            this.rows = rows;
        }
    }

    private final Blocks blocks;
    private final Preparation preparation;
    private final Options options;
    private final Scaling scale;
    private final Method method;
    private final Drift labelDrift = new Drift(), featureDrift = new Drift();
    private final List<Learner> shards = new ArrayList<>();
    private Holdout holdout = new Holdout();

    /** The held-out rows as the user labelled them, or some of the first block until there are any. */
    private Block heldOut = RowStore.copyOf();

    private @Nullable Scaling map;
    private @Nullable Models latest;
    private long passes, partitions, steps, nextCheckpoint;
    private int averagedClasses;

    /** A row whose w‖x‖² is above this is down-weighted. */
    double limit = Double.POSITIVE_INFINITY;

    /** The estimate after a quarter to a half of the steps, if a step was chosen. */
    @Nullable
    Models halfway;

    StreamSource(Blocks blocks, Preparation preparation) {
        this.blocks = blocks;
        this.preparation = preparation;
        options = preparation.options;
        scale = preparation.scale;
        method = new Method(options);
    }

    @Override
    public long size() {
        return UNKNOWN;
    }

    @Override
    public int shards() {
        return options.threads;
    }

    Block heldOut() {
        heldOut = passes == 0 && !holdout.isEmpty() ? holdout.rows(scale.columns) : heldOut;
        return heldOut;
    }

    Block scaledHeldOut() {
        return preparation.mapped(preparation.relabelAgain(heldOut()), scale, Precision.DOUBLE, scale.features, false);
    }

    @Override
    public ColumnStatistics statistics() {
        return new ColumnStatistics(heldOut(), Columns.of(heldOut));
    }

    @Override
    public Sample sample(Sampling how) {
        Block rows = preparation.relabelAgain(heldOut());
        return new Sample(rows, rows.spaced(0));
    }

    /** Each block is scaled as it arrives. */
    @Override
    public void arrange(Arrangement how) {
        map = how.map();
    }

    /** Measuring all rows costs another pass over the stream. */
    @Override
    public Measure measure(Models model, Round.Part part, Detail detail) {
        Scaling coordinates = Objects.requireNonNullElse(map, scale);
        Consumer<Feeder.Sink> ranges = sink -> {
            Consumer<Block> whole = rows -> sink.accept(
                    preparation.mapped(
                            preparation.relabelAgain(rows), coordinates, Precision.DOUBLE, coordinates.features, false),
                    0,
                    rows.size());
            if (part == Round.Part.ALL) {
                read("the pass for intervals", whole);
            } else {
                whole.accept(heldOut());
            }
        };
        return new Measure(ranges, model, options.loss, options.intercept, detail);
    }

    private void read(String pass, Consumer<Block> sink) {
        long[] counts = {0, 0};
        BlockJoiner joiner = new BlockJoiner(sink, passes == 0);
        try {
            blocks.forEach(block -> {
                Block admitted = preparation.admit(block, 1, Runnable::run);
                counts[0] += block.size();
                counts[1] += admitted.size();
                joiner.accept(admitted);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        preparation.findings.rows = passes == 0 ? counts[0] : preparation.findings.rows;
        Require.same("the number of rows in " + pass, counts[0], preparation.findings.rows, "the first");
        preparation.newRows = counts[1];
        Block only = joiner.finish();
        if (only != null) {
            throw new OneBlock(only);
        }
    }

    @Override
    public Learner train(Supplier<Learner> start, Round round, ObjLongConsumer<Learner> listener) {
        // Every pass draws the same random keys, and so leaves out the same rows.
        SplittableRandom keys = RandomStreams.HOLDOUT.of(options.seed, 0, 0);
        shards.clear();
        Consumer<Block> learner = block -> {
            prepareFor(block, start);
            long before = steps;
            learn(block, keys);
            listener.accept(shards.get(0), steps - before);
        };
        ShiftWatch watch = new ShiftWatch(this::setScale, learner);
        read("pass " + (passes + 1), passes == 0 ? watch::accept : learner);
        watch.flush();
        heldOut();
        passes++;
        preparation.classes.requireTwo();
        return merged();
    }

    private Learner merged() {
        shards.subList(1, shards.size()).forEach(shards.get(0)::merge);
        return shards.get(0);
    }

    /** A model of RBF features cannot be converted to another scaling, so it keeps the first. */
    private void setScale(Block block) {
        ColumnStatistics statistics = new ColumnStatistics(block, Columns.of(block));
        if (heldOut.size() == 0) {
            preparation.scaleFor(statistics);
        } else if (options.kernel) {
            return;
        } else {
            preparation.rescale(statistics, method.estimate(merged()), block);
            shards.clear();
            holdout = new Holdout();
            halfway = latest = null;
        }
        heldOut = RowStore.copyOf(block.spaced(Constants.SAMPLE_ROWS));
    }

    /** Creates the learners, or widens them to a block's columns and classes. */
    private void prepareFor(Block block, Supplier<Learner> start) {
        if (preparation.needsSoftmax(block) && !shards.isEmpty()) {
            preparation.turnToSoftmax(method.estimate(merged()));
            shards.clear();
            halfway = latest = null;
        }
        Block rows = preparation.relabel(block);
        scale.extend(block);
        preparation.followNewColumns();
        int had = shards.isEmpty() ? 0 : shards.get(0).features();
        // Widening costs O(features), so it leaves room.
        int width = preparation.width() > had ? Math.max(preparation.width(), had + had / 4) : had;
        preparation.requireRoom(
                width,
                method.mayTuneItself() ? 2 * Tuner.CHAINS : (options.threads + 1) * options.richardson.orElse(1),
                0);
        if (shards.isEmpty()) {
            Learner common = start.get();
            averagedClasses = common.classes();
            // A self-tuning learner cannot be merged, so it is the only one.
            shards.addAll(
                    common instanceof Tuner
                            ? List.of(common)
                            : Task.map(options.executor, options.threads, shard -> common.fork()));
        }
        shards.forEach(shard -> shard.widen(width, preparation.classes.outputs()));
        if (options.isSoftmax()
                && options.average == null
                && Arrays.stream(rows.labels)
                                .filter(label -> label >= averagedClasses)
                                .count()
                        > Constants.NEW_CLASS_SHARE * rows.size()) {
            shards.forEach(Learner::restartAverage);
            averagedClasses = preparation.classes.outputs();
        }
    }

    private void learn(Block block, SplittableRandom keys) {
        IntStream.Builder kept = IntStream.builder();
        RowStore released = new RowStore();
        block.forEach(row -> {
            double key = keys.nextDouble();
            if (!holdout.wants(key)) {
                kept.add(row.number);
            } else if (passes == 0) {
                holdout.add(key, row, released);
            }
            if (passes == 0) {
                watchOrder(row);
            }
        });
        step(preparation.relabelAgain(block.pick(kept.build().toArray())));
        step(preparation.relabelAgain(released.toBlock(scale.columns)));
        if (steps >= nextCheckpoint && options.step.isEmpty()) {
            halfway = latest;
            latest = method.estimate(shards.get(0));
            nextCheckpoint = 2 * steps;
        }
    }

    private void step(Block rows) {
        int[][] parts = Feeder.deal(rows.size(), shards.size(), RandomStreams.SHARDS.of(options.seed, partitions++, 0));
        Task.map(options.executor, shards.size(), i -> {
            Block part = preparation.mapped(
                    rows.pick(parts[i]), scale, options.precision, shards.get(i).features(), true);
            part = Double.isInfinite(limit) ? part : new Norms(part, options.intercept).damp(part, limit);
            Stage.inBatches(part, 0, part.size(), shards.get(i)::train);
            return i;
        });
        steps += rows.size();
    }

    /** Tests the labels for drift, and the features through one random projection with fixed signs. */
    private void watchOrder(RowView row) {
        double sum = 0;
        for (int at = row.from; at < row.to; at++) {
            int j = row.value(at) == 0 ? -1 : scale.featureOf[row.column(at)];
            sum += j < 0 ? 0 : row.value(at) / scale.spread[j] * (((j * 0x9E3779B9) >> 31) | 1);
        }
        labelDrift.add(row.label);
        featureDrift.add(sum);
    }

    /** Returns whether the "labels" or the "features" show drift, or null if neither does. */
    @Nullable
    String drift() {
        return labelDrift.isFound() ? "labels" : featureDrift.isFound() ? "features" : null;
    }
}
