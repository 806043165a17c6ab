package dev.lockstep.check;

import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/** Runs old and new forks in pairs, and spends the budget where the answer is least clear. */
final class Duel {
    /** A fifth of a single comparison's, because the verdicts are looked at again after every pair of forks. */
    static final double RISK = CompareCommand.RISK / 5;

    private static final int LEAST_FORKS = 2;

    /** Forks come out bimodal, and fewer than this may all fall on opposite sides by chance. */
    private static final int FORKS_TO_CONFIRM = 6;

    /** The share of the budget that may be spent while a benchmark looks slower: to stop then would pass it. */
    private static final double OVERTIME = 1.5;

    private final Sides sides;
    private final Judge judge;
    private final int leastForks;
    private final Consumer<String> progress;
    private final Map<Key, Measurement> before = new LinkedHashMap<>();
    private final Map<Key, Measurement> after = new LinkedHashMap<>();

    Duel(Sides sides, Judge judge, int leastForks, Consumer<String> progress) {
        this.sides = sides;
        this.judge = judge;
        this.leastForks = Math.max(LEAST_FORKS, leastForks);
        this.progress = progress;
    }

    static Differences differences(List<Change> changes) {
        return new Differences(changes, "the old revision", "the working tree");
    }

    /** Takes the share of the budget spent so far. The first forks, and those that confirm a slowdown, run whatever the budget. */
    List<Change> run(DoubleSupplier budgetSpent) throws IOException, InterruptedException {
        if (sides.benchmarks().isEmpty()) {
            throw new IllegalArgumentException("no benchmark of the old revision matches the filter");
        }
        for (String name : sides.benchmarks()) {
            progress.accept(name + ": fork 1");
            Sides.Pair pair = sides.forks(name, null, false);
            if (pair.before().isEmpty() && pair.after().isEmpty() && !judge.allowMissing) {
                throw new IOException(name + " failed on both sides; fix it, filter it out, or give --allow-missing");
            }
            before.putAll(pair.before());
            after.putAll(pair.after());
            judge.admit(differences(changes()));
        }
        for (Optional<Change> next = next(budgetSpent); next.isPresent(); next = next(budgetSpent)) {
            addPair(next.get());
        }
        return changes();
    }

    private List<Change> changes() {
        return judge.changes(before, after, true, RISK);
    }

    private Optional<Change> next(DoubleSupplier budgetSpent) {
        List<Change> open =
                changes().stream().filter(change -> change.ratio().isPresent()).toList();
        return open.stream()
                .filter(change ->
                        change.forks() < leastForks || (change.forks() < FORKS_TO_CONFIRM && isSuspect(change)))
                .findFirst()
                .or(() -> open.stream()
                        .filter(change -> change.verdict() == Verdict.INCONCLUSIVE
                                && budgetSpent.getAsDouble() < allowance(change))
                        .max(Comparator.comparingDouble(Duel::suspicion)));
    }

    private static boolean isSuspect(Change change) {
        return change.verdict() == Verdict.ALLOCATES || looksSlower(change);
    }

    private static boolean looksSlower(Change change) {
        return change.ratio().orElseThrow().value() > change.limit();
    }

    private static double allowance(Change change) {
        return looksSlower(change) ? OVERTIME : 1;
    }

    /** How slow it may well be. The second term keeps a benchmark whose few forks agree by chance from being passed over. */
    private static double suspicion(Change change) {
        Ratio ratio = change.ratio().orElseThrow();
        return ratio.log() + Math.sqrt(ratio.variance()) + 2 * Math.log(change.limit()) / Math.sqrt(change.forks());
    }

    private void addPair(Change change) throws IOException, InterruptedException {
        Key key = change.key();
        progress.accept(key + ": fork " + (change.forks() + 1));
        // Each side goes first in every other pair, which cancels what going first costs.
        Sides.Pair pair = sides.forks(key.benchmark(), key, change.forks() % 2 == 1);
        add(pair.before(), before, key);
        add(pair.after(), after, key);
    }

    private static void add(Map<Key, Measurement> fork, Map<Key, Measurement> results, Key key) throws IOException {
        Measurement measured = fork.get(key);
        if (measured == null) {
            throw new IOException(key + " ran at first, and then failed");
        }
        results.merge(key, measured, Measurement::plus);
    }
}
