package dev.lockstep.check;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * Our JMH profilers, which are the one way to run code in the forks of any suite. Only their own class files are copied there, so
 * they may use no other class of ours, and no nested one. They are named in strings, since they cannot load here without JMH.
 */
final class Profilers {
    static final String TURNSTILE = "dev.lockstep.check.Turnstile", PARAMETERS = "dev.lockstep.check.ExactParameters";

    private Profilers() {}

    /** Returns a new folder in the workspace, for JMH's class path. */
    static Path install(Workspace workspace) throws IOException {
        Path folder = Files.createTempDirectory(workspace.root, "profilers");
        for (String profiler : List.of(TURNSTILE, PARAMETERS)) {
            String name = profiler.replace('.', '/') + ".class";
            try (InputStream bytes = Objects.requireNonNull(Profilers.class.getResourceAsStream("/" + name))) {
                Files.createDirectories(folder.resolve(name).getParent());
                Files.copy(bytes, folder.resolve(name));
            }
        }
        return folder;
    }
}
