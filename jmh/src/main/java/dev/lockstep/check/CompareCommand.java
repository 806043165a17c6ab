package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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

    @Option(names = "--ignore-environment", description = "Compare even if the JDK or the CPU differs.")
    boolean ignoreEnvironment;

    @Override
    public Integer call() throws IOException {
        judge.checkOptions();
        List<Change> changes = judge.changes(read(oldFile), read(newFile), RISK);
        checkSame("JDK", changes, Measurement::jdk);
        checkSame("CPU", changes, Measurement::cpu);
        return judge.report(changes, spec.commandLine().getOut());
    }

    private static Map<Key, Measurement> read(Path file) throws IOException {
        Map<Key, Measurement> results = JmhFile.read(file);
        if (results.isEmpty()) {
            throw new IOException(file + ": the list of results is empty");
        }
        return results;
    }

    private void checkSame(String what, List<Change> changes, Function<Measurement, String> name) {
        Set<String> notices = new LinkedHashSet<>();
        for (Change change : changes) {
            if (change.before() == null || change.after() == null) {
                continue;
            }
            String before = Commands.printable(name.apply(change.before()));
            String after = Commands.printable(name.apply(change.after()));
            if (before.isEmpty() || after.isEmpty()) {
                notices.add("the " + what + " is not checked, as the files do not both name it");
            } else if (!before.equals(after)) {
                String difference =
                        "the " + what + " differs: '" + before + "' in " + oldFile + ", '" + after + "' in " + newFile;
                if (!ignoreEnvironment) {
                    throw new IllegalArgumentException(difference + "; --ignore-environment compares anyway");
                }
                notices.add(difference);
            }
        }
        notices.forEach(notice -> spec.commandLine().getErr().println("lockstep: " + notice));
    }
}
