package dev.lockstep.data;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.io.Folders;
import dev.lockstep.internal.io.LibSvmParser;
import dev.lockstep.internal.io.LineBuffer;
import dev.lockstep.internal.rows.Block;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads LIBSVM text, {@code label index:value index:value ...}, whole or block by block. Column i is feature i, so zero-
 * and one-based files both work. Rows come back sparse, in double, with their indices in order. Text that cannot be
 * read, or a line over 128 MiB, throws {@link LibSvmFormatException}, as does every later read. Takes O(bytes). Not thread-safe.
 */
public final class LibSvm implements Closeable {
    /** The largest index that is accepted unless the caller raises it: 2²⁴. */
    public static final int DEFAULT_MAX_INDEX = 1 << 24;

    /** The most distinct labels that {@link #labels} lists. */
    public static final int MAX_LABELS = LibSvmParser.MAX_LABELS;

    /**
     * Until a JVM has parsed this many bytes, the parser is still being profiled. Threads would then contend for its
     * profile counters, and starve the compiler.
     */
    private static final long COLD_BYTES = 16 << 20;

    private static final AtomicLong PARSED_BYTES = new AtomicLong();

    private final String source;
    private final InputStream in;
    private final LineBuffer lines;
    private LibSvmParser parser;
    private boolean needsLabels = true;
    private final int maxIndex;
    private final Map<Double, Label> labels = new LinkedHashMap<>();
    private final Deque<Task<LibSvmParser.Parsed>> pending = new ArrayDeque<>();
    /** Parsers that are free for the executor. Each has grown its arrays already. */
    private final Queue<LibSvmParser> spares = new ConcurrentLinkedQueue<>();

    private @Nullable Executor executor;
    private int runsAhead = 1;
    private @Nullable IOException streamFailure;
    private @Nullable LibSvmFormatException fault;
    private long line = 1;
    private boolean anyRow;

    /**
     * A label as it first appeared in the text.
     *
     * @param value the number
     * @param spelling how it was written, such as {@code +1}
     * @param line the first line that has it
     */
    public record Label(double value, String spelling, long line) {}

    private LibSvm(InputStream in, String source, int maxIndex) {
        this.in = in;
        this.source = source;
        lines = new LineBuffer(in);
        this.maxIndex = maxIndex;
        parser = new LibSvmParser(maxIndex, true);
    }

    /** Returns all the rows of an uncompressed file. */
    public static Rows read(Path path) throws IOException {
        try (LibSvm reader = open(
                Files.newInputStream(Folders.refuse(Require.given("path", path))),
                path.toString(),
                DEFAULT_MAX_INDEX)) {
            return reader.readAll();
        }
    }

    /**
     * Returns a reader of a stream, which needs no buffering and is closed with the reader.
     *
     * @param source the name to use in messages
     * @param maxIndex the largest index to accept; a stray huge one would otherwise size the model
     * @throws IllegalArgumentException if maxIndex is negative or {@link Integer#MAX_VALUE}
     */
    public static LibSvm open(InputStream in, String source, int maxIndex) {
        Require.within("maxIndex", maxIndex, 0, Integer.MAX_VALUE - 1);
        return new LibSvm(Require.given("in", in), source, maxIndex);
    }

    /**
     * From now on, parses about {@code threads} blocks at once on the executor. The rows, and any error, stay the same.
     * A JVM's first 16 MiB are parsed on the calling thread, as that is faster until the parser has been compiled.
     *
     * @throws IllegalArgumentException unless threads is from 1 to 1,024
     */
    public LibSvm threads(int threads, Executor executor) {
        runsAhead = Require.threads(threads) + 1;
        this.executor = executor;
        return this;
    }

    /** Lets a line start with its first entry, for rows that are only to be predicted; its label is then NaN. Call this before reading. */
    public LibSvm labelsOptional() {
        needsLabels = false;
        parser = new LibSvmParser(maxIndex, false);
        return this;
    }

    /** Returns the rows of the next megabyte or so of text, in new arrays and with the features they use, or null at the end. */
    @SuppressWarnings("exports") // Users need not have JSpecify.
    public @Nullable Rows readBlock() throws IOException {
        if (fault != null) {
            throw fault;
        }
        for (startParsing(); !pending.isEmpty(); startParsing()) {
            Rows block = accept(pending.remove().join());
            if (block.size() > 0) {
                anyRow = true;
                return block;
            }
        }
        if (streamFailure != null) {
            String cause = streamFailure instanceof LineBuffer.TooLong
                    ? String.valueOf(streamFailure.getMessage())
                    : "the file is truncated or damaged (" + streamFailure + ")";
            LibSvmFormatException located = new LibSvmFormatException(source, line + lines.pendingLines(), cause);
            located.initCause(streamFailure);
            throw located;
        }
        if (!anyRow) {
            throw new LibSvmFormatException(source, 1, "the file is empty: it has no rows");
        }
        return null;
    }

    /** A failure of the stream is reported only after the runs before it, which determine its line number. */
    private void startParsing() {
        try {
            while (streamFailure == null && pending.size() < runsAhead && lines.fill()) {
                if (PARSED_BYTES.getAndAdd(lines.end) < COLD_BYTES || executor == null) {
                    pending.add(Task.start(Runnable::run, () -> parser.parse(lines.bytes, lines.end)));
                } else {
                    byte[] text = Arrays.copyOf(lines.bytes, lines.end);
                    pending.add(Task.start(executor, () -> parseAside(text)));
                }
            }
        } catch (IOException e) {
            streamFailure = e;
        }
    }

    private LibSvmParser.Parsed parseAside(byte[] text) {
        LibSvmParser own = Objects.requireNonNullElseGet(spares.poll(), () -> new LibSvmParser(maxIndex, needsLabels));
        LibSvmParser.Parsed run = own.parse(text, text.length);
        spares.add(own);
        return run;
    }

    private Rows accept(LibSvmParser.Parsed run) throws LibSvmFormatException {
        for (Label label : run.labels()) {
            if (labels.size() < MAX_LABELS) {
                labels.putIfAbsent(label.value(), new Label(label.value(), label.spelling(), line + label.line()));
            }
        }
        line += run.lines();
        if (!run.fault().isEmpty()) {
            fault = new LibSvmFormatException(source, line, run.fault());
            throw fault;
        }
        return new Rows(run.rows());
    }

    /** Returns all the remaining rows, which may have up to 2³¹ − 9 entries. Needs twice their memory for a moment. */
    public Rows readAll() throws IOException {
        List<Rows> blocks = new ArrayList<>();
        long rows = 0;
        long entries = 0;
        for (Rows block = readBlock(); block != null; block = readBlock()) {
            blocks.add(block);
            rows += block.size();
            entries += block.indices().length;
            if (Math.max(rows, entries) > Block.MAX_LENGTH) {
                throw new LibSvmFormatException(source, line, "too many entries to hold; stream the file");
            }
        }
        return Rows.concat(blocks);
    }

    /** Returns the distinct labels read so far, in order of appearance, up to {@link #MAX_LABELS}. */
    public List<Label> labels() {
        return List.copyOf(labels.values());
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
