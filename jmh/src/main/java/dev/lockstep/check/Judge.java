package dev.lockstep.check;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that turn two sets of results into verdicts and an exit code. */
final class Judge {
    @Option(names = "--threshold", paramLabel = "PERCENT", description = "The least change in time that matters (10).")
    double threshold = 10;

    @Option(names = "--format", paramLabel = "NAME", description = "text (default), markdown or json.")
    Format format = Format.TEXT;

    @Option(names = "--strict", description = "Fail on an inconclusive benchmark too.")
    boolean strict;

    @Option(names = "--allow-missing", description = "Let a benchmark vanish.")
    boolean allowMissing;

    void checkOptions() {
        if (!(threshold >= 0 && Double.isFinite(threshold))) {
            throw new IllegalArgumentException("--threshold is " + threshold + "; it must be a percentage, 0 or more");
        }
    }

    /** Bonferroni's rule shares the risk out, so that it bounds the chance of any interval missing. */
    List<Change> changes(Map<Key, Measurement> before, Map<Key, Measurement> after, double risk) {
        long compared = before.keySet().stream().filter(after::containsKey).count();
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .map(key -> new Change(
                        key,
                        before.get(key),
                        after.get(key),
                        1 + threshold / 100,
                        risk / (double) Math.max(1, compared)))
                .toList();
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
    int report(List<Change> changes, PrintWriter out) throws IOException {
        boolean failed = changes.stream().anyMatch(this::fails);
        if (!failed && changes.stream().allMatch(change -> change.ratio().isEmpty())) {
            throw new IllegalArgumentException("the two sides have no benchmark in common");
        }
        out.println(format.render(changes, this));
        out.flush();
        return failed ? 1 : 0;
    }
}
