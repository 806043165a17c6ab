package dev.lockstep.bench;

import dev.lockstep.check.Cpu;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs JMH one fork at a time, and keeps each result on disk until the run is complete, so that it can resume. */
final class Forks {
    private static final ObjectInputFilter JMH_ONLY =
            ObjectInputFilter.Config.createFilter("org.openjdk.jmh.**;java.base/*;!*");

    private final Path folder;
    private final boolean brief;

    /** Only forks of the same build, JVM and machine may be mixed, so the folder is named after all three. */
    Forks(Path out, boolean brief) throws IOException {
        this.brief = brief;
        CRC32 jar = new CRC32();
        Path classPath = Path.of(System.getProperty("java.class.path"));
        if (Files.isRegularFile(classPath)) {
            jar.update(Files.readAllBytes(classPath));
        }
        List<String> flags = ManagementFactory.getRuntimeMXBean().getInputArguments();
        int setting = Objects.hash(jar.getValue(), Runtime.version().toString(), flags, Cpu.name(), brief);
        folder = Files.createDirectories(out.resolve("unfinished-" + Integer.toHexString(setting)));
    }

    private Path file(Job job, int fork) {
        return folder.resolve(job.name().replace('/', '_') + "." + fork);
    }

    boolean has(Job job, int fork) {
        return Files.exists(file(job, fork));
    }

    void run(Job job, int fork) throws IOException {
        Path log = folder.resolve("jmh.log");
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(job.method()) + "$")
                .forks(1)
                .operationsPerInvocation(job.operations())
                .addProfiler("gc")
                .shouldFailOnError(true)
                .output(log.toString());
        job.parameters().forEach(options::param);
        if (job.baseline() == Baseline.TRIBUO) {
            // It allocates at every step, and would spend a short fork faulting in a large young generation.
            options.jvmArgsAppend("-Xmn16m");
        }
        if (brief) {
            options.warmupIterations(0).measurementIterations(1).measurementTime(TimeValue.milliseconds(20));
        }
        Path partial = folder.resolve("partial");
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(partial))) {
            out.writeObject(new Runner(options.build()).runSingle());
        } catch (RunnerException e) {
            throw new IOException(job.name() + " failed: " + cause(e) + "; see " + log, e);
        }
        Files.move(partial, file(job, fork), StandardCopyOption.ATOMIC_MOVE);
    }

    /** JMH hangs what a fork threw on its own exception's cause, as suppressed. */
    private static String cause(RunnerException failure) {
        Throwable[] thrown = failure.getCause() == null
                ? new Throwable[0]
                : failure.getCause().getSuppressed();
        return String.valueOf(thrown.length > 0 ? thrown[0] : failure.getMessage());
    }

    /** Returns a job's forks as the one result that JMH would have made of them. */
    @SuppressWarnings("BanSerializableRead") // JMH's results have no other readable form; the filter admits only them.
    RunResult merged(Job job) throws IOException {
        List<BenchmarkResult> forks = new ArrayList<>();
        for (int fork = 0; fork < job.forks(); fork++) {
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file(job, fork)))) {
                in.setObjectInputFilter(JMH_ONLY);
                forks.addAll(((RunResult) in.readObject()).getBenchmarkResults());
            } catch (ClassNotFoundException e) {
                throw new IOException(file(job, fork) + " is no JMH result", e);
            }
        }
        return new RunResult(forks.get(0).getParams(), forks);
    }

    void discard() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}
