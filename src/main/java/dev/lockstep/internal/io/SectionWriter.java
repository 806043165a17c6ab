package dev.lockstep.internal.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.internal.base.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * Streams a {@link ModelFile}, section by section, through a small buffer. A section starts with its length, so the
 * contents are generated twice. The first pass only measures them, which also raises any error before a file is
 * touched.
 */
public final class SectionWriter {
    private static final int SMALL_BUFFER = 1 << 8, LARGE_BUFFER = 1 << 16, SECTION_HEADER = 8;

    /** Only a stream needs a large one, as each write may be a system call. */
    private ByteBuffer buffer = ByteBuffer.allocate(SMALL_BUFFER);

    private final CRC32C checksum = new CRC32C();

    /** Where each section starts, and then where the last one ends. */
    private final List<Long> bounds = new ArrayList<>();

    private final Consumer<SectionWriter> contents;
    private final int length;
    private Consumer<ByteBuffer> sink = full -> {};
    private long flushed;
    private int sections;

    /** Measures the contents, which must be the same each time. */
    public SectionWriter(Consumer<SectionWriter> contents) {
        this.contents = contents;
        writeTo(sink);
        bounds.add(flushed - Integer.BYTES);
        length = (int) flushed;
    }

    /** Saves atomically: after a crash the file is either unchanged or complete. */
    public void save(Path path) throws IOException {
        AtomicFile.write(path, this::save);
    }

    public void save(OutputStream out) throws IOException {
        Require.given("out", out);
        buffer = ByteBuffer.allocate(Math.min(length, LARGE_BUFFER));
        try {
            writeTo(full -> write(full, out));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        out.flush();
    }

    private static void write(ByteBuffer full, OutputStream out) {
        try {
            out.write(full.array(), full.arrayOffset(), full.limit());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] toBytes() {
        ByteBuffer whole = ByteBuffer.allocate(length);
        writeTo(whole::put);
        return whole.array();
    }

    private void writeTo(Consumer<ByteBuffer> target) {
        sink = target;
        flushed = 0;
        sections = 0;
        checksum.reset();
        put(ByteBuffer.wrap(ModelFile.MAGIC.getBytes(US_ASCII))).putInt(ModelFile.NEWEST_FORMAT);
        contents.accept(section(Section.INFO).putString(ModelFile.LIBRARY_VERSION));
        flush();
        putInt((int) checksum.getValue()).flush();
    }

    /** Ends the present section, and starts another. */
    public SectionWriter section(Section section) {
        boolean measured = sections < bounds.size();
        if (!measured) {
            bounds.add(flushed + buffer.position());
        }
        long bytes = measured ? bounds.get(sections + 1) - bounds.get(sections) - SECTION_HEADER : 0;
        sections++;
        return put(ByteBuffer.wrap(section.tag.getBytes(US_ASCII))).putInt((int) bytes);
    }

    public SectionWriter putBoolean(boolean value) {
        room(1).put((byte) (value ? 1 : 0));
        return this;
    }

    public SectionWriter putInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public SectionWriter putLong(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public SectionWriter putDouble(double value) {
        return putLong(Double.doubleToRawLongBits(value));
    }

    public SectionWriter putString(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return putInt(bytes.length).put(ByteBuffer.wrap(bytes));
    }

    public SectionWriter putDoubles(double[] values) {
        putInt(values.length);
        Arrays.stream(values).forEach(this::putDouble);
        return this;
    }

    /** Puts a whole file, as an array of bytes. */
    public SectionWriter putFile(SectionWriter inner) {
        inner.writeTo(putInt(inner.length)::put);
        return this;
    }

    private SectionWriter put(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            int count = Math.min(bytes.remaining(), room(1).remaining());
            buffer.put(bytes.array(), bytes.arrayOffset() + bytes.position(), count);
            bytes.position(bytes.position() + count);
        }
        return this;
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            flush();
        }
        return buffer;
    }

    private void flush() {
        flushed += buffer.position();
        if (flushed > ModelFile.MAX_BYTES) {
            throw new IllegalStateException("the model needs more than the 2 GiB that a file may have");
        }
        checksum.update(buffer.array(), 0, buffer.position());
        sink.accept(buffer.flip());
        buffer.clear();
    }
}
