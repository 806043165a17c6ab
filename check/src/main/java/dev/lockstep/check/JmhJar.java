package dev.lockstep.check;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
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
            throw new IOException("the jar of " + name + " is not JMH's: it lists no benchmarks" + list.lastLines());
        }
        // JMH lists a name once for each of its modes.
        return lines.stream().skip(lines.indexOf("Benchmarks:") + 1L).distinct().toList();
    }

    /** Starts one fork of each of a benchmark's variants, or only of the one given. With {@code turns}, they wait for those. */
    Started start(String benchmark, @Nullable Key variant, Path profilers, @Nullable Turns turns) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("-Djmh.ignoreLock=true", "-cp", profilers + File.pathSeparator + jar));
        try (JarFile file = new JarFile(jar.toFile())) {
            arguments.add(file.getManifest().getMainAttributes().getValue(Attributes.Name.MAIN_CLASS));
        }
        // Ours come first, so that no other profiler measures them.
        if (turns != null) {
            arguments.addAll(List.of("-prof", turns.profiler()));
        }
        // JMH creates the file, so nothing is added to a workspace that is being removed.
        Path results = workspace.root.resolve(UUID.randomUUID() + ".json");
        arguments.addAll(List.of("-prof", Profilers.PARAMETERS, "-rf", "json", "-rff", results.toString()));
        arguments.add("^" + Pattern.quote(benchmark) + "$");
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
