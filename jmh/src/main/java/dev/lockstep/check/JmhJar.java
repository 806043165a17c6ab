package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JMH jar, run through its own command line, so that any version of JMH will do. */
record JmhJar(
        Workspace workspace, Path folder, Path jar, String filter, List<String> options, Consumer<String> warnings)
        implements Side {
    @Override
    public List<String> benchmarks() throws IOException, InterruptedException {
        List<String> lines =
                java(List.of("-l", filter)).lines().map(String::strip).toList();
        if (!lines.contains("Benchmarks:")) {
            throw new IOException(jar + " is not a JMH jar: it lists no benchmarks" + workspace.lastWords());
        }
        return lines.subList(lines.indexOf("Benchmarks:") + 1, lines.size());
    }

    @Override
    public Map<Key, Measurement> fork(String benchmark, @Nullable Key variant)
            throws IOException, InterruptedException {
        Path results = workspace.root.resolve("fork.json");
        Files.deleteIfExists(results);
        List<String> arguments = new ArrayList<>(List.of(
                "^" + Pattern.quote(benchmark) + "$",
                "-f",
                "1",
                "-prof",
                "gc",
                "-rf",
                "json",
                "-rff",
                results.toString()));
        arguments.addAll(options);
        // JMH splits a value at its commas, so a variant with such a value runs beside its siblings.
        if (variant != null) {
            variant.parameters().forEach((name, value) -> {
                if (value.matches("[^,]+") && options.stream().noneMatch(option -> option.startsWith(name + "="))) {
                    arguments.addAll(List.of("-p", name + "=" + value));
                }
            });
            if (!options.contains("-bm")) {
                arguments.addAll(List.of("-bm", variant.mode()));
            }
        }
        String log = java(arguments);
        int failure = log.indexOf("<failure>");
        if (failure >= 0) {
            warnings.accept(benchmark + " failed: "
                    + log.substring(failure)
                            .lines()
                            .skip(1)
                            .filter(line -> !line.isBlank())
                            .findFirst()
                            .orElse(""));
        }
        Map<Key, Measurement> measured = new LinkedHashMap<>(JmhFile.read(results));
        measured.replaceAll(
                (key, measurement) -> key.mode().equals("ss") ? measurement : measurement.fastestIterations());
        return measured;
    }

    private String java(List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-jar", jar.toString()));
        command.addAll(arguments);
        return workspace.run(folder, "JMH failed on " + jar, command);
    }
}
