package dev.lockstep.check;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Benchmarks that write down when each side's iterations start and end. A side is known by its folder. */
@State(Scope.Thread)
public class Witness {
    private static final Path HERE = Path.of("").toAbsolutePath();

    /** Something that two forks cannot have at once, as a port is. */
    @State(Scope.Thread)
    public static class Exclusive {
        private FileChannel channel;

        @Setup
        public void take() throws IOException {
            channel =
                    FileChannel.open(HERE.resolveSibling("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                throw new IOException("taken");
            }
        }
    }

    @Setup(Level.Iteration)
    public void start() throws IOException {
        note();
    }

    @TearDown(Level.Iteration)
    public void end() throws IOException {
        note();
    }

    private static void note() throws IOException {
        Files.writeString(
                HERE.resolveSibling("diary"),
                HERE.getFileName().toString(),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    @Benchmark
    public long sociable() {
        return System.nanoTime();
    }

    @Benchmark
    public long jealous(Exclusive exclusive) {
        return System.nanoTime();
    }
}
