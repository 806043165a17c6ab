package dev.lockstep.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A temporary folder and the programs that run in it. Both go when it is closed or the JVM is stopped. */
final class Workspace implements AutoCloseable {
    /** In a git hook these name the user's repository, and would turn a command that is meant for a copy on it. */
    private static final Set<String> HOOK_VARIABLES =
            Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY");

    final Path root = Files.createTempDirectory("lockstep-check");
    private final Thread cleaner = new Thread(this::clean);
    private boolean closed;

    Workspace() throws IOException {
        Runtime.getRuntime().addShutdownHook(cleaner);
    }

    /** Runs a program and returns its standard output. If it fails, the message is {@code failure} and its last lines. */
    String run(Path folder, String failure, List<String> command) throws IOException, InterruptedException {
        return start(folder, command, Map.of(), "").finish(failure);
    }

    /** After a signal, the main thread runs on while the folder is removed, and must not refill it. */
    synchronized Program start(Path folder, List<String> command, Map<String, String> variables, String input)
            throws IOException {
        if (closed) {
            throw new IOException("the check was stopped");
        }
        Path logs = Files.createTempDirectory(root, "program");
        Path out = logs.resolve("out"), err = logs.resolve("err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(Files.writeString(logs.resolve("in"), input).toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeAll(HOOK_VARIABLES);
        builder.environment().putAll(variables);
        return new Program(builder.start(), out, err);
    }

    private synchronized void clean() {
        if (closed) {
            return;
        }
        closed = true;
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
        clean();
        try {
            Runtime.getRuntime().removeShutdownHook(cleaner);
        } catch (IllegalStateException shuttingDown) {
            // The hook has nothing left to do.
        }
    }
}
