package dev.lockstep.check;

import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/** Runs old and new forks in turns, so that drift hits both, and spends the budget where the answer is least clear. */
final class Duel {
    /** A fifth of a single comparison's, because the verdicts are looked at again after every pair of forks. */
    static final double RISK = CompareCommand.RISK / 5;

    private static final int LEAST_FORKS = 2;

    /** Forks come out bimodal, and fewer than this may all fall on opposite sides by chance. */
    private static final int FORKS_TO_CONVICT = 6;

    /** The share of the budget that may be spent while a benchmark looks slower: to stop then would pass it. */
    private static final double OVERTIME = 1.5;

    private final Side oldSide;
    private final Side newSide;
    private final Judge judge;
    private final Consumer<String> progress;
    private final Map<Key, Measurement> before = new LinkedHashMap<>();
    private final Map<Key, Measurement> after = new LinkedHashMap<>();

    Duel(Side oldSide, Side newSide, Judge judge, Consumer<String> progress) {
        this.oldSide = oldSide;
        this.newSide = newSide;
        this.judge = judge;
        this.progress = progress;
    }

    /** Takes the share of the budget spent so far. The first forks, and those that confirm a slowdown, run whatever the budget. */
    List<Change> run(DoubleSupplier budgetSpent) throws IOException, InterruptedException {
        List<String> oldNames = oldSide.benchmarks();
        List<String> newNames = newSide.benchmarks();
        if (oldNames.isEmpty()) {
            throw new IllegalArgumentException("no benchmark of the old revision matches the filter");
        }
        for (String name : oldNames) {
            progress.accept(name + ": fork 1");
            oldSide.fork(name, null).forEach(before::put);
            if (newNames.contains(name)) {
                newSide.fork(name, null).forEach(after::put);
            }
        }
        for (Optional<Change> next = next(budgetSpent); next.isPresent(); next = next(budgetSpent)) {
            addPair(next.get());
        }
        return judge.changes(before, after, RISK);
    }

    private Optional<Change> next(DoubleSupplier budgetSpent) {
        List<Change> open = judge.changes(before, after, RISK).stream()
                .filter(change -> change.ratio().isPresent())
                .toList();
        return open.stream()
                .filter(change ->
                        change.forks() < (change.verdict() == Verdict.SLOWER ? FORKS_TO_CONVICT : LEAST_FORKS))
                .findFirst()
                .or(() -> open.stream()
                        .filter(change -> change.verdict() == Verdict.INCONCLUSIVE
                                && budgetSpent.getAsDouble() < allowance(change))
                        .max(Comparator.comparingDouble(Duel::suspicion)));
    }

    private static double allowance(Change change) {
        return change.ratio().orElseThrow().value() > change.limit() ? OVERTIME : 1;
    }

    /** How slow it may well be. The second term keeps a benchmark whose few forks agree by chance from being passed over. */
    private static double suspicion(Change change) {
        Ratio ratio = change.ratio().orElseThrow();
        return ratio.log() + Math.sqrt(ratio.variance()) + 2 * Math.log(change.limit()) / Math.sqrt(change.forks());
    }

    private void addPair(Change change) throws IOException, InterruptedException {
        Key key = change.key();
        progress.accept(key + ": fork " + (change.forks() + 1));
        // Each side goes first in every other pair, which cancels a steady drift.
        boolean newFirst = change.forks() % 2 == 1;
        addFork(newFirst ? newSide : oldSide, newFirst ? after : before, key);
        addFork(newFirst ? oldSide : newSide, newFirst ? before : after, key);
    }

    private static void addFork(Side side, Map<Key, Measurement> results, Key key)
            throws IOException, InterruptedException {
        Measurement fork = side.fork(key.benchmark(), key).get(key);
        if (fork == null) {
            throw new IOException(key + " ran at first, and then failed");
        }
        results.merge(key, fork, Measurement::plus);
    }
}
