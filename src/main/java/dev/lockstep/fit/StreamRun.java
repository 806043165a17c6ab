package dev.lockstep.fit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Order;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.Require;
import dev.lockstep.internal.Tasks;
import dev.lockstep.prepare.Chance;
import dev.lockstep.prepare.Entries;
import dev.lockstep.prepare.Feeder;
import dev.lockstep.prepare.Norms;
import dev.lockstep.prepare.Scaling;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Optimizer;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Trains on blocks as they come, in memory that depends on the features and not on the rows. */
final class StreamRun {
    /** Up to this many features in the first block, a long ladder costs little beside the parsing. */
    private static final int FEW_FEATURES = 4096;

    private final Options options;
    private final Findings findings;
    private final Classes classes;
    private final Holdout holdout = new Holdout();
    private final Drift labelDrift = new Drift();
    private final Drift featureDrift = new Drift();
    private final List<Optimizer> shards = new ArrayList<>();
    private @Nullable Scaling scaling;
    private @Nullable Ladder ladder;

    /** Judges a stream that is too short to have held out a row. */
    private @Nullable Rows firstBlock;

    private long blocks;
    private long rowsThisPass;
    private long nextTrace;

    StreamRun(Options options, Findings findings, @Nullable Resumable earlier) {
        this.options = options;
        this.findings = findings;
        classes = earlier == null ? new Classes(options) : earlier.classes().copy(options);
        if (earlier != null) {
            scaling = earlier.scaling().copy();
            forkShards(earlier.sgd());
        }
    }

    Fit run(RowSource source) throws IOException {
        int passes = options.passes.orElse(1);
        for (int pass = 0; pass < passes; pass++) {
            boolean first = pass == 0;
            // Every pass draws the same tickets, and so leaves out the same rows.
            SplittableRandom tickets = Chance.HOLDOUT.stream(options.seed, 0, 0);
            rowsThisPass = 0;
            Opening opening = new Opening(block -> learn(block, tickets, first));
            source.forEachBlock(opening);
            opening.flush();
            findings.rows = first ? rowsThisPass : findings.rows;
            Require.that(
                    rowsThisPass == findings.rows,
                    "the number of rows in pass " + (pass + 1),
                    rowsThisPass,
                    findings.rows + ", as in the first");
            if (firstBlock == null) {
                throw new IllegalArgumentException("there are no rows with a positive weight");
            }
            classes.requireTwo();
            findings.passes++;
            options.progress.accept((pass + 1.0) / passes);
        }
        return finish(Shards.merge(shards));
    }

    private void learn(Rows block, SplittableRandom tickets, boolean firstPass) {
        double[] labels = classes.admit(block);
        rowsThisPass += block.size();
        if (IntStream.range(0, block.size()).noneMatch(row -> block.weight(row) > 0)) {
            return;
        }
        Rows rows = scale(block, labels);
        IntStream.Builder training = IntStream.builder();
        for (int row = 0; row < rows.size(); row++) {
            double ticket = tickets.nextDouble();
            if (rows.weight(row) == 0) {
                continue;
            }
            if (!holdout.wants(ticket)) {
                training.add(row);
            } else if (firstPass) {
                holdout.add(ticket, rows, row, this::learnReleased);
            }
        }
        if (firstPass) {
            watchOrder(rows);
        }
        train(rows, training.build().toArray());
    }

    private void learnReleased(Rows row) {
        shards.get((int) (findings.steps++ % shards.size())).train(row);
    }

    /** The first block settles the scaling and the ladder, and later ones may widen the model. */
    private Rows scale(Rows block, double[] labels) {
        if (scaling == null) {
            scaling = new Scaling(block, options.scale, options.intercept);
        } else {
            scaling.extend(block);
        }
        int width = shards.isEmpty() ? scaling.features() : shards.get(0).features();
        if (scaling.features() > width) {
            // Widening costs O(features), so it takes a quarter more at least.
            width = Math.max(scaling.features(), width + width / 4);
            for (Optimizer shard : shards) {
                shard.widen(width);
            }
        }
        Rows rows = scaling.apply(block, labels, options.precision, width);
        firstBlock = firstBlock == null ? rows : firstBlock;
        if (shards.isEmpty()) {
            start(rows);
        }
        return rows;
    }

    private void start(Rows rows) {
        // No one knows where the second half will begin; the linear average forgets the start without that.
        Average average = options.average != null ? options.average : Average.linear();
        findings.average = average.toString();
        if (options.step.isPresent()) {
            forkShards(options.build(rows.features(), average));
            return;
        }
        Norms norms = Norms.of(rows, options.intercept);
        boolean cheap = rows.features() <= FEW_FEATURES;
        // On uneven rows least squares is stable only far below 1/R², which a long ladder reaches anyway.
        ladder = new Ladder(
                options, rows, cheap || options.loss.isClassification() ? norms.mean() : norms.largest(), cheap);
        forkShards(ladder.bank(rows.features(), average));
    }

    private void forkShards(Optimizer common) {
        shards.addAll(Tasks.map(options.executor, options.threads, shard -> common.fork()));
    }

    /** The features are watched through their sum under fixed random signs. */
    private void watchOrder(Rows rows) {
        Entries entries = new Entries(rows);
        for (int row = 0; row < rows.size(); row++) {
            entries.load(row);
            double sum = 0;
            for (int i = 0; i < entries.count; i++) {
                sum += entries.values[i] * (((entries.columns[i] * 0x9E3779B9) >> 31) | 1);
            }
            labelDrift.add(rows.label(row));
            featureDrift.add(sum);
        }
    }

    private void train(Rows rows, int[] members) {
        SplittableRandom random = Chance.SHARDS.stream(options.seed, blocks++, 0);
        List<int[]> hands = Shards.deal(members, shards.size(), random);
        Tasks.map(options.executor, shards.size(), shard -> {
            // The given order draws nothing.
            new Feeder(rows, hands.get(shard), Order.GIVEN, null).pass(random, shards.get(shard)::train);
            return shard;
        });
        findings.steps += members.length;
        if (options.trace && findings.steps > nextTrace) {
            nextTrace = findings.steps + findings.steps / 2;
            Optimizer first = shards.get(0);
            findings.curve.add(new Fit.Point(
                    findings.steps,
                    ladder == null
                            ? measure((Sgd) first).loss()
                            : scored(ladder, (Bank) first).best().loss()));
        }
    }

    private Fit finish(Optimizer merged) {
        if (labelDrift.isFound() || featureDrift.isFound()) {
            findings.warnings.add("the rows arrive sorted or drifting, to judge by their "
                    + (labelDrift.isFound() ? "labels" : "features")
                    + ", so the model leans to the last of them; shuffle the rows first, or train in memory");
        }
        if (holdout.rows().isEmpty()) {
            findings.warnings.add(
                    "the stream was too short to hold out a row, so the metrics are those of rows that were trained on");
        }
        Sgd sgd;
        if (ladder == null) {
            sgd = (Sgd) merged;
        } else {
            Fit.Trial best = scored(ladder, (Bank) merged).choose(findings);
            sgd = ((Bank) merged).select(ladder.rung(best), best.richardson());
        }
        findings.heldOut = measure(sgd);
        return Fit.of(options, findings, new Resumable(classes, requireNonNull(scaling), sgd));
    }

    private List<Rows> sample() {
        List<Rows> held = holdout.rows();
        return held.isEmpty() ? List.of(requireNonNull(firstBlock)) : held;
    }

    private Ladder scored(Ladder steps, Bank bank) {
        steps.forgetScores();
        for (Rows rows : sample()) {
            Entries entries = new Entries(rows);
            for (int row = 0; row < rows.size(); row++) {
                entries.load(row);
                steps.score(bank, entries, rows.label(row), rows.weight(row));
            }
        }
        return steps;
    }

    private Metrics measure(Sgd sgd) {
        LinearModel model = sgd.model();
        // The first block may be dense, and narrower than the model has become.
        return sample().stream()
                .map(rows -> Metrics.of(
                        rows.isSparse()
                                ? model
                                : LinearModel.of(Arrays.copyOf(model.weights(), rows.features()), model.intercept()),
                        options.loss,
                        rows))
                .reduce(Metrics::plus)
                .orElseThrow();
    }
}
