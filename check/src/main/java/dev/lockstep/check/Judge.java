package dev.lockstep.check;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that turn two sets of results into verdicts and an exit code. */
final class Judge {
    @Option(
            names = "--threshold",
            paramLabel = "PERCENT",
            description = "The least change in time or allocation that matters (10).")
    double threshold = 10;

    @Option(names = "--format", paramLabel = "NAME", description = "text (default), markdown or json.")
    Format format = Format.TEXT;

    @Option(names = "--strict", description = "Fail on an inconclusive benchmark too.")
    boolean strict;

    @Option(names = "--allow-missing", description = "Let a benchmark vanish.")
    boolean allowMissing;

    @Option(
            names = "--ignore-environment",
            description = "Compare even if the JDK, its compiler, the CPU or JMH's way to count differs.")
    boolean ignoreEnvironment;

    void checkOptions() {
        if (!(threshold >= 0 && Double.isFinite(threshold))) {
            throw new IllegalArgumentException("--threshold is " + threshold + "; it must be a percentage, 0 or more");
        }
    }

    /** Bonferroni's rule shares the risk out, so that it bounds the chance of any interval missing. */
    List<Change> changes(Map<Key, Measurement> before, Map<Key, Measurement> after, boolean paired, double risk) {
        long compared = before.keySet().stream().filter(after::containsKey).count();
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .map(key -> new Change(
                        key,
                        before.get(key),
                        inOldBatches(after.get(key), before.get(key)),
                        paired,
                        1 + threshold / 100,
                        risk / (double) Math.max(1, compared)))
                .toList();
    }

    private static @Nullable Measurement inOldBatches(@Nullable Measurement after, @Nullable Measurement before) {
        return after == null || before == null ? after : after.inBatchesOf(before.batch());
    }

    /** Throws if the sides are not to be compared. */
    void admit(Differences differences) {
        if (!ignoreEnvironment && !differences.grave.isEmpty()) {
            throw new IllegalArgumentException(
                    String.join("\n  ", differences.all()) + "\n  --ignore-environment compares anyway");
        }
    }

    boolean fails(Change change) {
        return switch (change.verdict()) {
            case SLOWER, ALLOCATES, SCALAR -> true;
            case VANISHED -> !allowMissing;
            case INCONCLUSIVE -> strict;
            case FASTER, SAME, NEW -> false;
        };
    }

    /** Prints the report, and returns the exit code. */
    int report(List<Change> changes, Differences differences, CommandLine line) throws IOException {
        admit(differences);
        boolean failed = changes.stream().anyMatch(this::fails);
        if (!failed && changes.stream().allMatch(change -> change.ratio().isEmpty())) {
            throw new IllegalArgumentException("the two sides have no benchmark in common");
        }
        differences.all().forEach(difference -> line.getErr().println("lockstep: " + difference));
        line.getOut().println(format.render(changes, differences.all(), this));
        line.getOut().flush();
        return failed ? 1 : 0;
    }
}
