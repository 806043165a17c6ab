package dev.lockstep.bench;

import de.bwaldvogel.liblinear.InvalidInputDataException;
import de.bwaldvogel.liblinear.Train;
import dev.lockstep.data.LibSvm;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Reads a generated LIBSVM file of 100 MB, from the page cache into memory, on one thread. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
        value = 3,
        jvmArgsPrepend = {"--add-modules=jdk.incubator.vector", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
public class ReaderBenchmark extends Suite {
    static final int MEGABYTES = 100;

    @Param({"lockstep", "liblinear"})
    String reader;

    private Path file;

    /** Rows like those of text collections: some 60 scattered indices, with signed values of six decimals. */
    @Setup
    public void write() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        StringBuilder text = new StringBuilder();
        while (text.length() < MEGABYTES * 1_000_000) {
            text.append(random.nextBoolean() ? "+1" : "-1");
            for (int index = random.nextInt(1, 1500); index < 47_236; index += random.nextInt(1, 1500)) {
                text.append(' ')
                        .append(index)
                        .append(':')
                        .append(BigDecimal.valueOf(random.nextInt(-999_999, 1_000_000), 6)
                                .toPlainString());
            }
            text.append('\n');
        }
        file = Files.writeString(Files.createTempFile("lockstep-reader", ".libsvm"), text);
    }

    @Benchmark
    public Object pass() throws IOException, InvalidInputDataException {
        return reader.equals("lockstep") ? LibSvm.read(file) : Train.readProblem(file, -1);
    }

    @TearDown
    public void delete() throws IOException {
        Files.delete(file);
    }
}
