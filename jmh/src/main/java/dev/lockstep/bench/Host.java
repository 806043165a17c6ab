package dev.lockstep.bench;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Where the benchmarks find their files. */
public final class Host {
    private Host() {}

    /** The repository's root, which the launcher passes on. */
    static Path home() {
        return Path.of(System.getProperty("lockstep.home", "."))
                .toAbsolutePath()
                .normalize();
    }

    /** A file of real data, in the folder that {@code LOCKSTEP_DATA} names. */
    public static Path data(String name) {
        return Path.of(System.getenv().getOrDefault("LOCKSTEP_DATA", "."), name);
    }

    /** The rows of such a file, which must be compressed. */
    public static Rows read(String name) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(data(name)))) {
            InputStream text = new CompressorStreamFactory().createCompressorInputStream(in);
            return LibSvm.open(text, name, LibSvm.DEFAULT_MAX_INDEX).readAll();
        }
    }
}
