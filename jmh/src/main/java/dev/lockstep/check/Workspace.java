package dev.lockstep.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A temporary folder and the programs that run in it. Both go when it is closed or the JVM is stopped. */
final class Workspace implements AutoCloseable {
    private static final int LOG_LINES_SHOWN = 15;

    final Path root = Files.createTempDirectory("lockstep-check");
    private final Thread cleaner = new Thread(this::clean);

    Workspace() throws IOException {
        Runtime.getRuntime().addShutdownHook(cleaner);
    }

    /** Runs a program and returns its standard output. If it fails, the message is {@code failure} and its last words. */
    String run(Path folder, String failure, List<String> command) throws IOException, InterruptedException {
        Path out = root.resolve("out.log");
        Path err = root.resolve("err.log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        // In a git hook these name the user's repository, and would turn a checkout of the copy on it.
        builder.environment().keySet().removeAll(Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
        Process process = builder.start();
        process.getOutputStream().close();
        if (process.waitFor() != 0) {
            throw new IOException(failure + lastWords());
        }
        return new String(Files.readAllBytes(out), UTF_8);
    }

    /** The end of what the last program printed, on lines of its own. */
    String lastWords() throws IOException {
        StringBuilder words = new StringBuilder();
        for (String log : List.of("out.log", "err.log")) {
            List<String> lines = new String(Files.readAllBytes(root.resolve(log)), UTF_8)
                    .replace('\t', ' ')
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
            lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size())
                    .forEach(line -> words.append("\n  ").append(line));
        }
        return words.toString();
    }

    private void clean() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException | UncheckedIOException e) {
            System.err.println("lockstep: could not remove " + root);
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleaner);
        clean();
    }
}
