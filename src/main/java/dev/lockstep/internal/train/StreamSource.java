package dev.lockstep.internal.train;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.Tasks;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Merge;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowStore;
import dev.lockstep.internal.rows.RowView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Blocks as they come, in memory that depends on the features and not on the rows. A round is one pass. */
public final class StreamSource implements Source {
    /** Hands each block of a pass to the sink. */
    public interface Blocks {
        void forEach(Consumer<Block> sink) throws IOException;
    }

    private final Blocks blocks;
    private final Preparation preparation;
    private final Options options;
    private final Holdout holdout = new Holdout();
    private final Drift labelDrift = new Drift(), featureDrift = new Drift();
    private final List<Engine> shards = new ArrayList<>();
    private @Nullable Survey survey;

    /** Judges a stream that is too short to have held out a row. */
    private @Nullable Block firstBlock;

    private long rows, rowsThisPass, deals, released;

    public StreamSource(Blocks blocks, Preparation preparation) {
        this.blocks = blocks;
        this.preparation = preparation;
        options = preparation.options;
    }

    @Override
    public long size() {
        return UNKNOWN;
    }

    @Override
    public Survey survey() {
        return requireNonNull(survey);
    }

    @Override
    public Engine train(Supplier<Engine> start, Split split, Round round, Watcher watcher) throws IOException {
        boolean firstPass = round.from() == 0;
        // Every pass draws the same tickets, and so leaves out the same rows.
        SplittableRandom tickets = RandomStreams.HOLDOUT.of(options.seed, 0, 0);
        FirstBlockJoiner joiner = new FirstBlockJoiner(block -> {
            Block scaled = preparation.prepare(block, true);
            readyShards(scaled, start);
            long steps = learn(scaled, tickets, firstPass);
            watcher.trained(shards.get(0), steps);
        });
        shards.clear();
        rowsThisPass = 0;
        blocks.forEach(block -> {
            rowsThisPass += block.size();
            joiner.accept(RowCheck.admit(block));
        });
        joiner.flush();
        rows = firstPass ? rowsThisPass : rows;
        Require.same("the number of rows in pass " + (int) round.to(), rowsThisPass, rows, "the first");
        if (shards.isEmpty()) {
            throw Preparation.noRows();
        }
        preparation.classes.requireTwo();
        return Merge.all(shards);
    }

    private void readyShards(Block scaled, Supplier<Engine> start) {
        if (firstBlock == null) {
            survey = Survey.of(scaled, Norms.of(scaled, options.intercept), options.loss);
            // Sparse, so that it still suits a model that has grown wider.
            firstBlock = RowStore.copyOf(scaled);
        }
        if (shards.isEmpty()) {
            Engine common = start.get();
            shards.addAll(Tasks.map(options.executor, options.threads, shard -> Copies.fork(common)));
        }
        shards.replaceAll(shard -> Copies.widened(shard, scaled.features));
    }

    /** Returns the steps taken. */
    private long learn(Block block, SplittableRandom tickets, boolean firstPass) {
        long releasedBefore = released;
        Consumer<Block> release =
                row -> shards.get((int) (released++ % shards.size())).train(row, 0, 1);
        IntStream.Builder training = IntStream.builder();
        block.forEach(row -> {
            double ticket = tickets.nextDouble();
            if (!holdout.wants(ticket)) {
                training.add(row.number);
            } else if (firstPass) {
                holdout.add(ticket, row, release);
            }
            if (firstPass) {
                watchOrder(row);
            }
        });
        int[] members = training.build().toArray();
        List<int[]> hands = Feeder.deal(members, shards.size(), RandomStreams.SHARDS.of(options.seed, deals++, 0));
        Tasks.map(options.executor, shards.size(), shard -> {
            shards.get(shard).train(block.pick(hands.get(shard)), 0, hands.get(shard).length);
            return shard;
        });
        return members.length + released - releasedBefore;
    }

    /** The features are watched through their sum under fixed random signs. */
    private void watchOrder(RowView row) {
        double sum = 0;
        for (int at = row.from; at < row.to; at++) {
            sum += row.value(at) * (((row.column(at) * 0x9E3779B9) >> 31) | 1);
        }
        labelDrift.add(row.label);
        featureDrift.add(sum);
    }

    @Override
    public List<Block> judges(Split split) {
        return holdout.rows().isEmpty() ? List.of(requireNonNull(firstBlock)) : holdout.rows();
    }

    @Override
    public void report(Findings findings) {
        findings.rows = rows;
        if (labelDrift.isFound() || featureDrift.isFound()) {
            String sign = labelDrift.isFound() ? "labels" : "features";
            findings.warnings.add(
                    0,
                    "the rows arrive sorted or drifting, to judge by their " + sign
                            + ", so the model leans to the last of them; shuffle the rows first, or train in memory");
        }
        if (holdout.rows().isEmpty()) {
            findings.warnings.add(
                    "the stream was too short to hold out a row, so the metrics are those of rows that were trained on");
        }
    }
}
