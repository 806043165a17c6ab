package dev.lockstep.check;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "check",
        description = "Build a git revision and the working tree, run their benchmarks in turns, and compare.",
        sortOptions = false)
final class CheckCommand implements Callable<Integer> {
    private static final String OWN_BUILD = "mvn -B -q -pl jmh -am -Dmaven.test.skip package";
    private static final Path OWN_JAR = Path.of("jmh/target/benchmarks.jar");

    /** Our suite waits for the JIT itself. The shorter the turns, the more alike the two sides' conditions. */
    private static final String OWN_TIMING = "-wi 1 -w 50ms -i 42 -r 10ms";

    private static final String OTHERS_TIMING = "-wi 4 -w 250ms -i 40 -r 20ms";

    /** In seconds. Our gate has 16 benchmarks, and each needs about 30 s for a clear verdict. */
    private static final double OWN_BUDGET = 480, OTHERS_BUDGET = 240;

    @Spec
    CommandSpec spec;

    @Option(names = "--against", required = true, paramLabel = "REV", description = "The revision to compare with.")
    String revision;

    @Option(
            names = "--filter",
            paramLabel = "REGEX",
            description = "The benchmarks, as JMH matches them; by default Lockstep's gate, or all of another jar.")
    @Nullable
    Pattern filter;

    @Option(
            names = "--budget",
            paramLabel = "SECONDS",
            description =
                    "The time to spend measuring, if answers stay unclear (240, or 480 for Lockstep's own); half as much again while one looks slower.")
    @Nullable
    Double budget;

    @Option(
            names = "--build",
            paramLabel = "CMD",
            description = "The shell command that builds the project in this folder.")
    @Nullable
    String build;

    @Option(names = "--jar", paramLabel = "PATH", description = "The JMH jar that it makes, from this folder.")
    @Nullable
    Path jar;

    @Option(
            names = "--jmh",
            paramLabel = "ARGS",
            description = "JMH options, split at spaces, in place of the short iterations.")
    @Nullable
    String jmh;

    @Option(names = "--apart", description = "Never keep an old and a new fork alive together.")
    boolean apart;

    @Mixin
    Judge judge;

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkOptions();
        JmhOptions options = new JmhOptions(jmh != null ? jmh : jar == null ? OWN_TIMING : OTHERS_TIMING);
        String pattern = filter != null ? filter.pattern() : jar == null ? "GateBenchmark" : ".*";
        Path project = Path.of(jar == null ? System.getProperty("lockstep.home", "") : "")
                .toAbsolutePath();
        try (Workspace workspace = new Workspace()) {
            Repository repository = new Repository(workspace, project);
            Sides sides = new JmhSides(
                    built(workspace, repository.copyRevision(revision), revision, options),
                    built(workspace, repository.copyWorkingTree(), "the working tree", options),
                    pattern,
                    apart,
                    this::say);
            List<Change> changes = measure(new Duel(sides, judge, options.forks(), this::say));
            return judge.report(changes, Duel.differences(changes), spec.commandLine());
        }
    }

    /** Our two runs of JMH ignore its lock, so we hold it for them, and keep any third one away. */
    private List<Change> measure(Duel duel) throws IOException, InterruptedException {
        File file = new File(System.getProperty("java.io.tmpdir"), "jmh.lock");
        try (RandomAccessFile lock = new RandomAccessFile(file, "rw")) {
            // As JMH leaves it, for the machine's other users.
            file.setWritable(true, false);
            if (lock.getChannel().tryLock() == null && !Boolean.getBoolean("jmh.ignoreLock")) {
                throw new IOException("another run of JMH holds " + file + ", and would disturb this one");
            }
            double seconds = budget != null ? budget : jar == null ? OWN_BUDGET : OTHERS_BUDGET;
            long start = System.nanoTime();
            List<Change> changes = duel.run(() -> (double) (System.nanoTime() - start) / 1e9 / seconds);
            say("measured for " + (System.nanoTime() - start) / 1_000_000_000 + " s");
            return changes;
        }
    }

    private void checkOptions() {
        judge.checkOptions();
        if (budget != null && !(budget >= 0)) {
            throw new IllegalArgumentException("--budget is " + budget + "; it must be 0 or more seconds");
        }
        if ((build == null) != (jar == null) || (jar == null && System.getProperty("lockstep.home") == null)) {
            throw new IllegalArgumentException("give both --build and --jar to check a project");
        }
        if (jar != null && jar.isAbsolute()) {
            throw new IllegalArgumentException(
                    "--jar is " + jar + "; it must be relative, as each side builds its own");
        }
    }

    private JmhJar built(Workspace workspace, Path folder, String name, JmhOptions options)
            throws IOException, InterruptedException {
        say("building " + name);
        workspace.run(
                folder, "the build of " + name + " failed", List.of("sh", "-c", build == null ? OWN_BUILD : build));
        Path product = folder.resolve(jar == null ? OWN_JAR : jar);
        // A jar outside the copies would be the same for both sides.
        if (!Files.isRegularFile(product) || !product.toRealPath().startsWith(workspace.root.toRealPath())) {
            throw new IOException("the build of " + name + " made no " + (jar == null ? OWN_JAR : jar)
                    + "; the option jar must name what it makes");
        }
        return new JmhJar(workspace, name, folder, product, options);
    }

    private void say(String message) {
        spec.commandLine().getErr().println("lockstep: " + Commands.printable(message));
    }
}
