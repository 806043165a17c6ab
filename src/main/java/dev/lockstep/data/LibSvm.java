package dev.lockstep.data;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads LIBSVM text, {@code label index:value index:value ...}, whole or block by block. Column i is feature i, so zero-
 * and one-based files both work. Rows come back sparse, in double, with their indices in order. Text that cannot be
 * read throws {@link LibSvmFormatException}. Not thread-safe.
 */
public final class LibSvm implements Closeable {
    /** The largest index that is accepted unless the caller raises it: 2²⁴. */
    public static final int DEFAULT_MAX_INDEX = 1 << 24;

    /** The longest line, in bytes: 128 MiB. */
    public static final int MAX_LINE_BYTES = 1 << 27;

    private final String source;
    private final InputStream in;
    private final LineBuffer lines;
    private final LibSvmParser parser;
    private boolean anyRow;

    /**
     * A label as the text first showed it.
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
        parser = new LibSvmParser(source, maxIndex);
    }

    /** Returns all the rows of an uncompressed file. */
    public static Rows read(Path path) throws IOException {
        try (LibSvm reader = open(Files.newInputStream(path), path.toString(), DEFAULT_MAX_INDEX)) {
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
        if (maxIndex < 0 || maxIndex == Integer.MAX_VALUE) {
            throw new IllegalArgumentException("maxIndex is " + maxIndex + "; it must be from 0 to 2^31 - 2");
        }
        return new LibSvm(in, source, maxIndex);
    }

    /**
     * Returns the rows of the next megabyte or so of text, in new arrays, or null at the end. A block has as many
     * features as the text has shown so far.
     */
    @SuppressWarnings("exports") // Users need not have JSpecify.
    public @Nullable Rows readBlock() throws IOException {
        while (fill()) {
            Rows block = parser.parse(lines.bytes(), lines.end());
            if (block.size() > 0) {
                anyRow = true;
                return block;
            }
        }
        if (!anyRow) {
            throw new LibSvmFormatException(source, 1, "the file is empty: it has no rows");
        }
        return null;
    }

    private boolean fill() throws LibSvmFormatException {
        try {
            return lines.fill();
        } catch (IOException e) {
            LibSvmFormatException located = new LibSvmFormatException(
                    source,
                    parser.line() + lines.pendingLines(),
                    e instanceof LineBuffer.TooLong
                            ? String.valueOf(e.getMessage())
                            : "the file is truncated or damaged (" + e + ")");
            located.initCause(e);
            throw located;
        }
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
            if (Math.max(rows, entries) > Integer.MAX_VALUE - 8) {
                throw new LibSvmFormatException(source, parser.line(), "too many entries to hold; stream the file");
            }
        }
        int[] offsets = new int[(int) rows + 1];
        int[] indices = new int[(int) entries];
        double[] values = new double[(int) entries];
        double[] labels = new double[(int) rows];
        int row = 0;
        for (Rows block : blocks) {
            int base = offsets[row];
            System.arraycopy(block.indices(), 0, indices, base, block.indices().length);
            System.arraycopy(block.doubleValues(), 0, values, base, block.indices().length);
            for (int i = 0; i < block.size(); i++) {
                labels[row++] = block.label(i);
                offsets[row] = base + block.offset(i + 1);
            }
        }
        return Rows.sparse(offsets, indices, values, parser.features(), labels);
    }

    /** Returns the distinct labels read so far, in order of appearance, up to the first 256. */
    public List<Label> labels() {
        return parser.labels();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
