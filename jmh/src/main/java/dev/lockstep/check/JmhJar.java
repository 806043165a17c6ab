package dev.lockstep.check;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JMH jar, run through its own command line, so that any version of JMH will do. */
record JmhJar(Workspace workspace, String name, Path folder, Path jar, JmhOptions options) {
    /** What one run gave. Whatever failed is left out of the results, and the first failure's cause is kept. */
    record Run(Map<Key, Measurement> results, Optional<String> failure) {}

    /** A run under way. */
    record Started(JmhJar jar, Program program, Path results) {
        Run finish() throws IOException, InterruptedException {
            String log = program.finish("JMH failed on " + jar.name);
            Map<Key, Measurement> measured = new LinkedHashMap<>();
            JmhFile.read(results).forEach(result -> measured.put(result.key(), result.measurement()));
            // The first mark precedes what a benchmark threw, and the second tells of a JVM that died.
            return new Run(
                    measured,
                    Pattern.compile("<failure>\\s+(.*)|<(forked VM failed.*)>")
                            .matcher(log)
                            .results()
                            .map(found -> found.group(found.group(1) == null ? 2 : 1))
                            .findFirst());
        }
    }

    List<String> benchmarks(String filter) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of("-jar", jar.toString(), "-l", filter));
        arguments.addAll(options.forOneFork(null));
        Program list = java(arguments);
        List<String> lines =
                list.finish("JMH failed on " + name).lines().map(String::strip).toList();
        if (!lines.contains("Benchmarks:")) {
            throw new IOException("the jar of " + name + " is not JMH's: it lists no benchmarks" + list.lastWords());
        }
        return lines.subList(lines.indexOf("Benchmarks:") + 1, lines.size());
    }

    /** Starts one fork of each of a benchmark's variants, or only of the one given. */
    Started start(String benchmark, @Nullable Key variant) throws IOException {
        return start(List.of("-jar", jar.toString()), benchmark, variant);
    }

    /** The same, with forks that wait for their turns. The turnstile comes first, so that no profiler measures the wait. */
    Started start(String benchmark, @Nullable Key variant, Path turnstile, Turns turns) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            String main = file.getManifest().getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            return start(
                    List.of("-cp", turnstile + File.pathSeparator + jar, main, "-prof", turns.profiler()),
                    benchmark,
                    variant);
        }
    }

    private Started start(List<String> launch, String benchmark, @Nullable Key variant) throws IOException {
        Path results = Files.createTempFile(workspace.root, "fork", ".json");
        List<String> arguments = new ArrayList<>(List.of("-Djmh.ignoreLock=true"));
        arguments.addAll(launch);
        arguments.addAll(List.of("-rf", "json", "-rff", results.toString(), "^" + Pattern.quote(benchmark) + "$"));
        arguments.addAll(options.forOneFork(variant));
        return new Started(this, java(arguments), results);
    }

    private Program java(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(arguments);
        return workspace.start(folder, command, Map.of(), "");
    }
}
