package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "compare", description = "Compare two files of JMH results in JSON.", sortOptions = false)
final class CompareCommand implements Callable<Integer> {
    /** The chance that any of a report's intervals misses the truth. */
    static final double RISK = 0.05;

    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "OLD", description = "The results before the change.")
    Path oldFile;

    @Parameters(index = "1", paramLabel = "NEW", description = "The results after it.")
    Path newFile;

    @Mixin
    Judge judge;

    @Override
    public Integer call() throws IOException {
        judge.checkOptions();
        List<Result> before = read(oldFile), after = read(newFile);
        List<Change> changes = changes(before, after, notToPool(before, after));
        Differences differences = new Differences(changes, oldFile.toString(), newFile.toString());
        judge.admit(differences);
        for (Setting setting : List.of(Setting.JDK, Setting.CPU)) {
            if (changes.stream()
                    .anyMatch(change -> lacks(change.before(), setting) && lacks(change.after(), setting))) {
                spec.commandLine()
                        .getErr()
                        .println("lockstep: the " + setting.words + " is not checked, as neither file names it");
            }
        }
        return judge.report(changes, differences, spec.commandLine());
    }

    /**
     * Entries that read alike are merged runs, or else variants whose values differ only in what JMH's JSON drops. Pooling variants
     * can hide a change, so they stay apart if pooling is inconclusive, or if one of them has clearly regressed.
     */
    private Set<Key> notToPool(List<Result> before, List<Result> after) {
        Set<Key> candidates = before.stream()
                .map(Result::key)
                .filter(key -> !key.parameters().isEmpty())
                .collect(Collectors.toSet());
        Stream<Change> open =
                changes(before, after, Set.of()).stream().filter(change -> change.verdict() == Verdict.INCONCLUSIVE);
        Stream<Change> worse = changes(before, after, candidates).stream()
                .filter(change -> change.verdict() == Verdict.ALLOCATES
                        || (change.verdict() == Verdict.SLOWER && !change.isWeak()));
        return Stream.concat(open, worse)
                .map(change -> change.key().withoutSettings())
                .filter(candidates::contains)
                .collect(Collectors.toSet());
    }

    private List<Change> changes(List<Result> before, List<Result> after, Set<Key> byPosition) {
        Matching matching = Matching.of(before, after, byPosition);
        return judge.changes(matching.before(), matching.after(), false, RISK);
    }

    private static boolean lacks(@Nullable Measurement side, Setting setting) {
        return side != null && side.setting(setting).isEmpty();
    }

    private static List<Result> read(Path file) throws IOException {
        List<Result> results = JmhFile.read(file);
        if (results.isEmpty()) {
            throw new IOException(file + ": the list of results is empty");
        }
        return results;
    }
}
