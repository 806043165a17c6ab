package dev.lockstep.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A program that has been started, and the files that take what it prints. */
record Program(Process process, Path out, Path err) {
    private static final int LOG_LINES_SHOWN = 15;

    /** Waits for it, and returns its standard output. If it fails, the message is {@code failure} and its last lines. */
    String finish(String failure) throws IOException, InterruptedException {
        if (process.waitFor() != 0) {
            throw new IOException(failure + lastLines());
        }
        return new String(Files.readAllBytes(out), UTF_8);
    }

    /** The end of what it printed, on lines of its own. */
    String lastLines() throws IOException {
        StringBuilder words = new StringBuilder();
        for (Path log : List.of(out, err)) {
            List<String> lines = new String(Files.readAllBytes(log), UTF_8)
                    .replace('\t', ' ')
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
            lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size())
                    .forEach(line -> words.append("\n  ").append(line));
        }
        return words.toString();
    }
}
