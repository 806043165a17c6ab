package dev.lockstep.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The C code in {@code native/}, which keeps its own aligned copy of the rows. One JNI call makes a pass. */
final class NativeContender implements Contender {
    private final Workload work;
    private final boolean tuned;
    private final long handle;

    @SuppressWarnings("restricted")
    NativeContender(Workload work, boolean tuned) {
        System.load(library().toString());
        this.work = work;
        this.tuned = tuned;
        Rows rows = work.rows;
        Cell cell = work.cell;
        int[] offsets = new int[cell.sparse() ? rows.size() + 1 : 0];
        Arrays.setAll(offsets, rows::offset);
        handle = create(
                cell.isFloat() ? rows.floatValues() : rows.doubleValues(),
                cell.isFloat(),
                offsets,
                cell.sparse() ? rows.indices() : null,
                rows.size(),
                rows.features(),
                cell.logistic(),
                work.step);
    }

    private static Path library() {
        return Host.home().resolve("jmh/target").resolve(System.mapLibraryName("yardstick"));
    }

    /** Compiles the library for this CPU. */
    static void build() throws IOException, InterruptedException {
        Path headers = Path.of(System.getProperty("java.home"), "include");
        Files.createDirectories(library().getParent());
        List<String> command = List.of(
                System.getenv().getOrDefault("CC", "cc"),
                "-O3",
                "-march=native",
                "-fopenmp-simd",
                "-ffp-contract=fast",
                "-shared",
                "-fPIC",
                "-I" + headers,
                "-I" + headers.resolve("linux"),
                "-I" + headers.resolve("darwin"),
                Host.home().resolve("native/yardstick.c").toString(),
                "-o",
                library().toString(),
                "-lm");
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        if (compiler.waitFor() != 0) {
            throw new IOException(output);
        }
    }

    @Override
    public void pass() {
        train(handle, work.labels(), tuned);
    }

    @Override
    public LinearModel estimate() {
        int features = work.cell.features();
        double[] all = new double[features + 1];
        estimate(handle, all);
        return LinearModel.of(Arrays.copyOf(all, features), all[features]);
    }

    private static native void estimate(long handle, double[] out);

    @Override
    public void close() {
        free(handle);
    }

    private static native long create(
            Object values,
            boolean isFloat,
            int[] offsets,
            int @Nullable [] indices,
            int rows,
            int features,
            boolean logistic,
            double step);

    private static native void train(long handle, double[] labels, boolean tuned);

    private static native void free(long handle);
}
