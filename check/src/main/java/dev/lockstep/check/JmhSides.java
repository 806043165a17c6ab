package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an old and a new fork alive together, and lets them take turns by the iteration. A machine's speed drifts over
 * seconds, so iterations that are milliseconds apart run under the same conditions.
 */
final class JmhSides implements Sides {
    private record Runs(JmhJar.Run before, JmhJar.Run after) {}

    private final JmhJar oldJar, newJar;
    private final List<String> oldNames, newNames;

    private final Path profilers;
    private final Consumer<String> warnings;

    /** The benchmarks whose forks run one after the other. */
    private final Set<String> apart = new HashSet<>();

    JmhSides(JmhJar oldJar, JmhJar newJar, String filter, boolean allApart, Consumer<String> warnings)
            throws IOException, InterruptedException {
        this.oldJar = oldJar;
        this.newJar = newJar;
        this.warnings = warnings;
        oldNames = oldJar.benchmarks(filter);
        newNames = newJar.benchmarks(filter);
        profilers = Profilers.install(oldJar.workspace());
        if (allApart) {
            apart.addAll(oldNames);
        }
    }

    @Override
    public List<String> benchmarks() {
        return oldNames;
    }

    @Override
    public Pair forks(String benchmark, @Nullable Key variant, boolean newFirst)
            throws IOException, InterruptedException {
        if (!newNames.contains(benchmark)) {
            return new Pair(alone(oldJar, benchmark, variant), Map.of());
        }
        if (!apart.contains(benchmark)) {
            try {
                Runs runs = together(benchmark, variant, newFirst);
                if (runs.before.failure().isEmpty() && runs.after.failure().isEmpty()) {
                    return paired(runs.before.results(), runs.after.results());
                }
            } catch (IOException e) {
                // If the fault is not one of sharing the machine, it comes again below.
            }
            // Two forks may want the same port, file or memory.
            warnings.accept(benchmark + " failed with both sides alive, so they run one after the other");
            apart.add(benchmark);
        }
        Map<Key, Measurement> first = alone(newFirst ? newJar : oldJar, benchmark, variant);
        Map<Key, Measurement> second = alone(newFirst ? oldJar : newJar, benchmark, variant);
        return newFirst ? new Pair(second, first) : new Pair(first, second);
    }

    private Runs together(String benchmark, @Nullable Key variant, boolean newFirst)
            throws IOException, InterruptedException {
        try (Turns oldTurns = new Turns();
                Turns newTurns = new Turns()) {
            List<Turns> turns = List.of(oldTurns, newTurns);
            List<JmhJar.Started> sides = List.of(
                    oldJar.start(benchmark, variant, profilers, oldTurns),
                    newJar.start(benchmark, variant, profilers, newTurns));
            // A side moves only while the other stands still. Old, new, new, old cancels a steady drift.
            boolean[] running = {true, true};
            for (int turn = newFirst ? 2 : 0; running[0] || running[1]; turn++) {
                int side = (turn + 1) / 2 % 2;
                running[side] =
                        turns.get(side).advance(sides.get(side).program().process());
            }
            return new Runs(sides.get(0).finish(), sides.get(1).finish());
        }
    }

    /** The new figure is the old one times the median ratio of neighbouring iterations. */
    private static Pair paired(Map<Key, Measurement> before, Map<Key, Measurement> after) {
        Pair pair = new Pair(unpaired(before), unpaired(after));
        before.forEach((key, old) -> {
            Measurement fresh = after.get(key);
            if (fresh != null) {
                List<Double> was = old.iterations(), is = fresh.iterations();
                double time = Quantile.median(was);
                List<Double> ratios = IntStream.range(0, Math.min(was.size(), is.size()))
                        .mapToObj(i -> is.get(i) / was.get(i))
                        .toList();
                pair.before().put(key, old.reducedTo(time));
                pair.after().put(key, fresh.reducedTo(time * Quantile.median(ratios)));
            }
        });
        return pair;
    }

    private Map<Key, Measurement> alone(JmhJar jar, String benchmark, @Nullable Key variant)
            throws IOException, InterruptedException {
        JmhJar.Run run = jar.start(benchmark, variant, profilers, null).finish();
        run.failure().ifPresent(cause -> warnings.accept("in " + jar.name() + ", " + benchmark + " failed: " + cause));
        return unpaired(run.results());
    }

    /** With no neighbour to divide by, a fork's figure is its fastest iteration: a busy machine only ever adds time. */
    private static Map<Key, Measurement> unpaired(Map<Key, Measurement> results) {
        Map<Key, Measurement> figures = new LinkedHashMap<>(results);
        figures.replaceAll(
                (key, fork) -> key.mode().equals("ss") ? fork : fork.reducedTo(Collections.min(fork.iterations())));
        return figures;
    }
}
