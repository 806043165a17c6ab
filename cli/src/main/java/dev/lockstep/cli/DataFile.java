package dev.lockstep.cli;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.io.Folders;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.commons.io.input.ProxyInputStream;

/** A LIBSVM file, plain or compressed. The name {@code -} stands for standard input. */
final class DataFile implements RowSource {
    private static final int BUFFER_BYTES = 1 << 16;

    /** Daemons, so that one blocked on standard input cannot keep a failed command alive. */
    static final Executor THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "lockstep");
        thread.setDaemon(true);
        // A task's failure reaches whoever waits for it. All that is left is the pool's own trouble with a full heap.
        thread.setUncaughtExceptionHandler((dead, failure) -> {});
        return thread;
    });

    private final String file;
    private final int maxIndex;
    private final int threads;
    private volatile List<LibSvm.Label> labels = List.of();
    private double secondsWaited;
    private boolean labelsOptional;
    private long rowsRead, rowsWithZero;
    private int features;

    DataFile(String file, int maxIndex, int threads) {
        this.file = file;
        this.maxIndex = Math.max(maxIndex, LibSvm.DEFAULT_MAX_INDEX);
        this.threads = threads;
    }

    DataFile withLabelsOptional() {
        labelsOptional = true;
        return this;
    }

    String name() {
        return isStandardInput() ? "standard input" : file;
    }

    boolean isStandardInput() {
        return file.equals("-");
    }

    /** False for a pipe, whose rows are gone once read. */
    boolean canBeReadAgain() {
        return !isStandardInput() && (Files.isRegularFile(Path.of(file)) || Files.notExists(Path.of(file)));
    }

    /** The distinct labels read so far. */
    List<LibSvm.Label> labels() {
        return labels;
    }

    /** The time for which callers have waited for rows. */
    double secondsWaited() {
        return secondsWaited;
    }

    Rows readAll() throws IOException {
        long start = System.nanoTime();
        try (Progress progress = progress();
                LibSvm reader = open(progress)) {
            Rows rows = noted(reader.readAll());
            labels = reader.labels();
            secondsWaited += Subcommand.secondsSince(start);
            return rows;
        }
    }

    /** Another thread reads the next block while the sink works on this one. */
    @Override
    public void forEachBlock(Consumer<Rows> sink) throws IOException {
        try (Progress progress = progress();
                LibSvm reader = open(progress)) {
            Task<Optional<Rows>> next = readAhead(reader);
            while (true) {
                long start = System.nanoTime();
                Optional<Rows> block = next.join();
                secondsWaited += Subcommand.secondsSince(start);
                if (block.isEmpty()) {
                    return;
                }
                next = readAhead(reader);
                sink.accept(noted(block.get()));
            }
        }
    }

    private Task<Optional<Rows>> readAhead(LibSvm reader) {
        return Task.start(THREADS, () -> {
            try {
                Optional<Rows> block = Optional.ofNullable(reader.readBlock());
                labels = reader.labels();
                return block;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private Progress progress() throws IOException {
        return Progress.ofBytes("reading", canBeReadAgain() ? Files.size(Path.of(file)) : -1);
    }

    private LibSvm open(Progress progress) throws IOException {
        refuseDirectory();
        InputStream counted =
                new ProxyInputStream(isStandardInput() ? System.in : Files.newInputStream(Path.of(file))) {
                    @Override
                    protected void afterRead(int bytes) {
                        progress.addBytes(Math.max(0, bytes));
                    }

                    /** On JDK 17 a channel's stream answers this by seeking, which a named pipe refuses. */
                    @Override
                    public int available() {
                        return 0;
                    }
                };
        BufferedInputStream in = new BufferedInputStream(counted, BUFFER_BYTES);
        try {
            LibSvm reader = LibSvm.open(Archive.open(in), name(), maxIndex);
            if (labelsOptional) {
                reader.labelsOptional();
            }
            return threads == 1 ? reader : reader.threads(threads, THREADS);
        } catch (IOException e) {
            in.close();
            throw new IOException(name() + ", line 1: the file is truncated or damaged", e);
        }
    }

    /** The file, and the first line that has this label if one does. */
    String placeOf(double label) {
        return name()
                + labels.stream()
                        .filter(known -> known.value() == label)
                        .map(known -> ", line " + known.line())
                        .findFirst()
                        .orElse("");
    }

    /** The first label read so far that is none of these. Of very many classes only some are known, so any may pass. */
    Optional<LibSvm.Label> firstLabelNotIn(List<Double> known) {
        return labels.stream()
                .filter(label -> known.size() < LibSvm.MAX_LABELS && !known.contains(label.value()))
                .findFirst();
    }

    /** Refuses a file whose indices seem to count from 0 where the other's count from 1, or the other way round. */
    void requireSameFirstIndex(DataFile other) {
        DataFile low = rowsWithZero > 0 ? this : other, high = rowsWithZero > 0 ? other : this;
        // By chance, so many rows would not all lack an index that the other file has so often.
        if (high.rowsWithZero == 0
                && low.features < high.features
                && (double) low.rowsWithZero * (double) high.rowsRead >= 20.0 * (double) low.rowsRead) {
            throw new IllegalArgumentException(
                    low.name() + " seems zero-based and " + high.name()
                            + " one-based: only the first has index 0, and its largest index is lower; write both the same way");
        }
    }

    private Rows noted(Rows rows) {
        rowsRead += rows.size();
        features = Math.max(features, rows.features());
        int[] indices = rows.indices();
        for (int row = 0; row < rows.size(); row++) {
            rowsWithZero += rows.offset(row) < rows.offset(row + 1) && indices[rows.offset(row)] == 0 ? 1 : 0;
        }
        return rows;
    }

    /** Fails now on a file that could not be opened later, after a long run. */
    void checkReadable() throws IOException {
        refuseDirectory();
        if (canBeReadAgain()) {
            Files.newInputStream(Path.of(file)).close();
        }
    }

    private void refuseDirectory() throws IOException {
        if (!isStandardInput()) {
            Folders.refuse(Path.of(file));
        }
    }
}
