package dev.lockstep.bench;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.check.Commands;
import dev.lockstep.check.Cpu;
import dev.lockstep.internal.io.AtomicFile;
import dev.lockstep.kernel.Backend;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.RunResult;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code lockstep bench}. */
@Command(
        name = "lockstep bench",
        description = "Run the JMH suites beside their baselines. A run that was cut short resumes.",
        sortOptions = false)
public final class Bench implements Callable<Integer> {
    private static final int QUICK_FORKS = 2;

    @Option(
            names = "--quick",
            description =
                    "Only many models, and train and step in the double logistic cells, and the main baselines, with two forks.")
    boolean quick;

    @Option(
            names = "--filter",
            paramLabel = "REGEX",
            description = "Only benchmarks with a match in their name, such as grid/sparse or step/.")
    Pattern filter = Pattern.compile("");

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Where to write jmh.json, tables.md and grid.svg (bench-results).")
    Path out = Path.of("bench-results");

    @Option(names = "--json", description = "Print one JSON object in place of the tables.")
    boolean json;

    @Option(names = "--list", description = "Print the benchmarks' names, and run nothing.")
    boolean list;

    @Option(
            names = "--smoke",
            description = "Run each benchmark once, too briefly to time it, and fail if any cannot run.")
    boolean smoke;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(Commands.of(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        List<Job> jobs = Job.all().stream()
                .filter(job -> filter.matcher(job.name()).find() && (!quick || job.isQuick()))
                .map(job -> job.withForks(
                        smoke ? 1 : !quick ? job.forks() : job.baseline().isPrimary() ? QUICK_FORKS : 1))
                .toList();
        if (list) {
            jobs.forEach(job -> System.out.println(job.name()));
            return 0;
        }
        jobs = runnable(jobs);
        if (jobs.isEmpty()) {
            throw new IllegalArgumentException("no benchmark that can run matches '" + filter + "'; --list names them");
        }
        Forks forks = new Forks(out, smoke);
        report(measure(jobs, forks));
        forks.discard();
        return 0;
    }

    /** Says what is left out, and how to get it. */
    private List<Job> runnable(List<Job> jobs) {
        Map<Baseline, String> missing = Baseline.missing();
        Set<String> notices = new LinkedHashSet<>();
        List<Job> runnable = new ArrayList<>();
        for (Job job : jobs) {
            String data = job.data();
            if (missing.containsKey(job.baseline())) {
                notices.add(job.baseline().key + " is left out: " + missing.get(job.baseline()));
            } else if (data != null && !Files.exists(Host.data(data))) {
                notices.add(data + " is left out: name its folder in LOCKSTEP_DATA");
            } else {
                runnable.add(job);
            }
        }
        if (smoke && !notices.isEmpty()) {
            throw new IllegalStateException(String.join("; ", notices));
        }
        notices.forEach(notice -> System.err.println("lockstep: " + notice));
        return runnable;
    }

    /** Each round runs one fork of every job, so that drift in the machine's speed hits rivals alike. */
    private static Results measure(List<Job> jobs, Forks forks) throws IOException {
        int total = jobs.stream().mapToInt(Job::forks).sum();
        for (int round = 0, done = 0; done < total; round++) {
            for (Job job : jobs) {
                done += round < job.forks() ? 1 : 0;
                if (round < job.forks() && !forks.has(job, round)) {
                    System.err.println("[" + done + "/" + total + "] " + job.name());
                    forks.run(job, round);
                }
            }
        }
        Map<String, RunResult> merged = new LinkedHashMap<>();
        for (Job job : jobs) {
            merged.put(job.name(), forks.merged(job));
        }
        return new Results(merged);
    }

    private void report(Results results) throws IOException {
        String setting = Cpu.name() + ", JDK " + Runtime.version() + ", " + Backend.current();
        String tables = setting + "\n\n" + new Report(results).text();
        write(out.resolve("jmh.json"), results.toJmhJson());
        write(out.resolve("tables.md"), tables);
        Map<String, Object> summary = Map.of(
                "cpu",
                Cpu.name(),
                "jdk",
                Runtime.version().toString(),
                "backend",
                Backend.current().name(),
                "cells",
                results.cells());
        System.out.println(
                json
                        ? JSON.std.with(JSON.Feature.PRETTY_PRINT_OUTPUT).asString(new TreeMap<>(summary))
                        : tables.strip());
        Chart.draw(results, setting, out.resolve("grid.svg"));
        System.err.println("lockstep: the results are in " + out);
    }

    private static void write(Path file, String text) throws IOException {
        AtomicFile.write(file, bytes -> bytes.write(text.getBytes(StandardCharsets.UTF_8)));
    }
}
