package dev.lockstep.internal.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Says what to do about a folder that was given in place of a file of rows. */
public final class Folders {
    private Folders() {}

    public static Path refuse(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return path;
        }
        try (Stream<Path> files = Files.list(path)) {
            boolean parts = files.anyMatch(file -> file.getFileName().toString().startsWith("part-"));
            throw new IOException(path + ": it is a directory"
                    + (parts
                            ? " of part files; join them there with 'cat part-* > rows', compressed or not, and name that file"
                            : ""));
        }
    }
}
