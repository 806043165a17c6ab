package dev.lockstep.fit;

import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import dev.lockstep.prepare.Chance;
import dev.lockstep.prepare.Entries;
import dev.lockstep.prepare.Feeder;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Sgd;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Trains on rows in memory: chooses the step if it is open, and then fits all the rows. */
final class MemoryRun {
    private static final int FOLDS = 10;

    /** Fewer held-out rows than this choose badly, so small data holds out more of its folds in turn. */
    private static final int WANTED_HELD_OUT = 5000;

    private static final int MOST_HELD_OUT = 100_000;

    private final Options options;
    private final Problem problem;
    private final Findings findings;
    private final @Nullable Resumable earlier;
    private final int folds;
    private final int foldsToRun;
    private long passesDone;

    MemoryRun(Rows rows, Options options, Findings findings, @Nullable Resumable earlier) {
        this.options = options;
        this.findings = findings;
        this.earlier = earlier;
        problem = new Problem(rows, options, earlier);
        findings.rows = rows.size();
        int size = problem.members.length;
        // A penalty names the objective. Held-out loss would prefer a step that stops short of its optimum.
        folds = options.l2 > 0 ? 1 : Math.min(size, Math.max(FOLDS, size / MOST_HELD_OUT));
        foldsToRun = options.step.isPresent()
                ? 0
                : (int) Math.min(folds, Math.ceil((double) WANTED_HELD_OUT * folds / size));
    }

    Fit run() {
        if (options.step.isEmpty()) {
            chooseStep();
        }
        int size = problem.members.length;
        Sgd sgd;
        if (earlier == null) {
            sgd = options.build(problem.rows.features(), problem.average(size));
            findings.average = problem.average(size).toString();
        } else {
            sgd = earlier.sgd().fork();
            sgd.widen(problem.rows.features());
        }
        sgd = (Sgd) Shards.train(problem, problem.members, sgd, findings.passes, trained -> {
            findings.passes++;
            findings.steps += size;
            if (options.trace) {
                findings.curve.add(new Fit.Point(
                        findings.steps,
                        Metrics.of(((Sgd) trained).model(), options.loss, problem.rows)
                                .loss()));
            }
            countPass();
        });
        options.order = problem.order;
        return Fit.of(options, findings, new Resumable(problem.classes, problem.scaling, sgd));
    }

    private void chooseStep() {
        // Least squares needs a bound on every row, which only the norm order gets from the mean.
        boolean bounded = options.loss.isClassification() || problem.order == Order.NORM;
        Ladder ladder = new Ladder(
                options,
                problem.rows,
                bounded ? problem.norms.mean() : problem.norms.largest(),
                problem.members.length < FOLDS * WANTED_HELD_OUT);
        int[] dealt = stratified();
        Entries entries = new Entries(problem.rows);
        for (int fold = 0; fold < foldsToRun; fold++) {
            BitSet held = new BitSet();
            for (int i = fold; i < dealt.length; i += folds) {
                held.set(dealt[i]);
            }
            // With one fold the rows judge themselves.
            int[] rest = Arrays.stream(problem.members)
                    .filter(row -> folds == 1 || !held.get(row))
                    .toArray();
            Bank start = ladder.bank(problem.rows.features(), problem.average(rest.length));
            Bank bank = (Bank) Shards.train(problem, rest, start, 0, trained -> countPass());
            held.stream().forEach(row -> {
                entries.load(row);
                ladder.score(bank, entries, problem.rows.label(row), problem.rows.weight(row));
            });
            if (options.l2 > 0) {
                ladder.addPenalties(bank, rest.length);
            }
        }
        ladder.choose(findings);
    }

    /** The rows in random order, the positive ones first, so that folds dealt in turn get their share of each sign. */
    private int[] stratified() {
        int[] shuffled = problem.members.clone();
        Feeder.shuffle(shuffled, Chance.HOLDOUT.stream(options.seed, 0, 0));
        IntPredicate positive = row -> problem.rows.label(row) > 0;
        return IntStream.concat(
                        Arrays.stream(shuffled).filter(positive),
                        Arrays.stream(shuffled).filter(positive.negate()))
                .toArray();
    }

    private void countPass() {
        options.progress.accept((double) ++passesDone / problem.passes / (foldsToRun + 1));
    }
}
