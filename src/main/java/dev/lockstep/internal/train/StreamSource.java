package dev.lockstep.internal.train;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.RowStore;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Sample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Blocks as they come, in memory that depends on the features and not on the rows. A round is one pass. */
public final class StreamSource implements Source {
    /** Hands each block of a pass to the sink. */
    public interface Blocks {
        void forEach(Consumer<Block> sink) throws IOException;
    }

    private static final double NOTABLE_SHARE = 0.02;

    private final Blocks blocks;
    private final Preparation preparation;
    private final Options options;
    private final Scaling scale;
    private final Drift labelDrift = new Drift(), featureDrift = new Drift();
    private final List<Engine> shards = new ArrayList<>();
    private Holdout holdout = new Holdout();

    /** Some of the rows that set the scale. They stand in while none is held out. */
    private @Nullable Block scaleSetters;

    private long rowsThisPass, deals;

    /** The classes that there were when the average started. */
    private int averagedClasses;

    public StreamSource(Blocks blocks, Preparation preparation) {
        this.blocks = blocks;
        this.preparation = preparation;
        options = preparation.options;
        scale = preparation.scale;
    }

    @Override
    public long size() {
        return UNKNOWN;
    }

    @Override
    public int shards() {
        return options.threads;
    }

    private Block judges() {
        return holdout.isEmpty() ? requireNonNull(scaleSetters) : holdout.rows(scale.columns);
    }

    private Block scaledJudges() {
        return preparation.seen(judges());
    }

    @Override
    public ColumnStatistics statistics() {
        return statisticsOf(judges());
    }

    private static ColumnStatistics statisticsOf(Block rows) {
        return new ColumnStatistics(rows, Columns.of(rows));
    }

    @Override
    public Sample sample(Sampling how) {
        Block rows = judges();
        return new Sample(rows, rows.spaced(0), rows.size());
    }

    /** Each block is packed as it comes. */
    @Override
    public void arrange(Arrangement how) {}

    @Override
    public Measure measure(Models model, Round.Part part) {
        Block rows = scaledJudges();
        return new Measure(rows, 0, rows.size(), model, options.loss, true);
    }

    @Override
    public Engine train(Run run, Round round) throws IOException {
        boolean firstPass = round.from() == 0;
        // Every pass draws the same tickets, and so leaves out the same rows.
        SplittableRandom tickets = RandomStreams.HOLDOUT.of(options.seed, 0, 0);
        Consumer<Block> learner = block -> learn(block, run, tickets, firstPass);
        ShiftWatch watch = new ShiftWatch(block -> setScale(block, run), learner);
        Consumer<Block> next = firstPass ? watch::accept : learner;
        BlockJoiner joiner = new BlockJoiner(block -> {
            if (preparation.needsSoftmax(block)) {
                watch.flush();
                turnToSoftmax(run);
            }
            next.accept(preparation.relabel(block));
        });
        shards.clear();
        rowsThisPass = 0;
        blocks.forEach(block -> {
            rowsThisPass += block.size();
            joiner.accept(preparation.admit(block, 1));
        });
        joiner.flush();
        watch.flush();
        preparation.findings.rows = firstPass ? rowsThisPass : preparation.findings.rows;
        String name = "the number of rows in pass " + (int) round.to();
        Require.same(name, rowsThisPass, preparation.findings.rows, "the first");
        if (shards.isEmpty()) {
            throw Preparation.noRows();
        }
        preparation.classes.requireTwo();
        return Merge.all(shards);
    }

    @Override
    public void forEachBlock(Consumer<Block> sink) throws IOException {
        rowsThisPass = 0;
        blocks.forEach(block -> {
            rowsThisPass += block.size();
            sink.accept(preparation.relabel(preparation.admit(block, 1)));
        });
        Require.same(
                "the number of rows in the pass for intervals", rowsThisPass, preparation.findings.rows, "the first");
    }

    /** A third label has come. The engines start again from the best model so far, and the rows that are kept get new labels. */
    private void turnToSoftmax(Run run) {
        double first = preparation.classes.signOfFirst();
        preparation.turnToSoftmax(shards.isEmpty() ? null : run.best(Merge.all(shards)));
        shards.clear();
        Consumer<Block> renumber = rows -> Arrays.setAll(rows.labels, i -> rows.labels[i] == first ? 0 : 1);
        holdout.forEach(renumber);
        Optional.ofNullable(scaleSetters).ifPresent(renumber);
    }

    private void setScale(Block rows, Run run) {
        if (scaleSetters == null) {
            preparation.scaleForStream(statisticsOf(rows));
        } else if (!options.kernel) {
            // What a kernel has learnt has no form under another scale.
            preparation.rescale(
                    statisticsOf(rows),
                    shards.isEmpty() ? requireNonNull(preparation.learnt) : run.best(Merge.all(shards)));
            shards.clear();
            holdout = new Holdout();
        }
        scaleSetters = RowStore.copyOf(rows.spaced(Policy.SAMPLE));
    }

    private void learn(Block block, Run run, SplittableRandom tickets, boolean firstPass) {
        scale.extend(block);
        preparation.followScale();
        if (shards.isEmpty()) {
            Engine common = run.start();
            requireRoom(common, common.features);
            averagedClasses = common.settings.rule().classes();
            shards.addAll(Task.map(options.executor, options.threads, shard -> Copies.fork(common)));
        }
        // Widening an engine costs O(features), so it leaves room.
        int had = shards.get(0).features,
                width = scale.features > had && !options.kernel ? Math.max(scale.features, had + had / 4) : had;
        requireRoom(shards.get(0), width);
        shards.replaceAll(shard -> Copies.withClasses(Copies.widened(shard, width), preparation.classes.outputs()));
        if (options.isSoftmax() && options.average == null) {
            restartIfClassesAreNew(block);
        }
        IntStream.Builder kept = IntStream.builder();
        RowStore released = new RowStore();
        block.forEach(row -> {
            double ticket = tickets.nextDouble();
            if (!holdout.wants(ticket)) {
                kept.add(row.number);
            } else if (firstPass) {
                holdout.add(ticket, row, released);
            }
            if (firstPass) {
                watchOrder(row);
            }
        });
        for (Block rows : List.of(block.pick(kept.build().toArray()), released.toBlock(scale.columns))) {
            step(rows, width);
            run.count(rows.size());
        }
        run.trained(shards.get(0));
    }

    /** Forking and widening each hold one engine more than there are shards. */
    private void requireRoom(Engine like, int width) {
        if (options.isSoftmax()) {
            preparation.requireRoom(
                    width, options.threads + 1, like.settings.rule().chains().size(), 0);
        }
    }

    /** An average that is mostly of steps before a class came would hardly know it. A rare one is not worth the others' past. */
    private void restartIfClassesAreNew(Block block) {
        if (Arrays.stream(block.labels)
                        .filter(label -> label >= averagedClasses)
                        .count()
                > NOTABLE_SHARE * block.size()) {
            shards.forEach(Engine::restartAverage);
            averagedClasses = preparation.classes.outputs();
        }
    }

    private void step(Block rows, int width) {
        int[][] hands = Feeder.deal(rows.size(), shards.size(), RandomStreams.SHARDS.of(options.seed, deals++, 0));
        Task.map(options.executor, shards.size(), shard -> {
            Block hand = rows.pick(hands[shard]);
            shards.get(shard).train(preparation.seen(hand, options.precision, width, true), 0, hand.size());
            return shard;
        });
    }

    /** The features are watched through their sum under fixed random signs. */
    private void watchOrder(RowView row) {
        double sum = 0;
        for (int at = row.from; at < row.to; at++) {
            int j = row.value(at) == 0 ? -1 : scale.featureOf[row.column(at)];
            sum += j < 0 ? 0 : row.value(at) / scale.spread[j] * (((j * 0x9E3779B9) >> 31) | 1);
        }
        labelDrift.add(row.label);
        featureDrift.add(sum);
    }

    @Override
    public void report(Models model) {
        Findings findings = preparation.findings;
        int[] ranks = preparation.classes.ranks();
        findings.heldOut = Tally.of(
                preparation.classes.ascending(model.list()),
                options.loss,
                scaledJudges(),
                label -> options.isSoftmax() ? ranks[(int) label] : label);
        boolean atOptimum =
                findings.errors != null && !findings.errors.ofColumns().isEmpty();
        if (!atOptimum && (labelDrift.isFound() || featureDrift.isFound())) {
            String sign = labelDrift.isFound() ? "labels" : "features";
            findings.warnings.add(
                    0,
                    "the rows arrive sorted or drifting, to judge by their " + sign
                            + ", so the model leans to the last of them; shuffle the rows first, or train in memory");
        }
        if (holdout.isEmpty()) {
            findings.warnings.add(
                    "the stream was too short to hold out a row, so the metrics are those of rows that were trained on");
        }
    }
}
