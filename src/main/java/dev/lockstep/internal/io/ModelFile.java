package dev.lockstep.internal.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** A model or checkpoint whose checksum has been verified, as tagged sections. */
public final class ModelFile {
    /** The version of the library that writes. */
    public static final String LIBRARY_VERSION = "0.3.0";

    static final String MAGIC = "LOCKSTEP";
    static final int NEWEST_FORMAT = 3;
    static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    private static final int HEADER_BYTES = 12, MAX_SECTIONS = 64;
    private static final String READER = " that Lockstep " + LIBRARY_VERSION + " reads; upgrade Lockstep";

    private static final String STREAM = "the stream";

    public final String source;
    public final int format;
    private final Map<String, ByteBuffer> sections = new HashMap<>();

    /** Reads one section. It may throw {@link IllegalArgumentException} for an invalid value. */
    public interface Parser<T> {
        T parse(ByteBuffer section) throws ModelFormatException;
    }

    public static ModelFile read(Path path) throws IOException {
        return Interrupts.deferred(() -> readHeaderFirst(path));
    }

    /** Looks at the header first, so that a large file of another kind is refused unread. */
    private static ModelFile readHeaderFirst(Path path) throws IOException {
        if (Files.isDirectory(Require.given("path", path))) {
            throw new ModelFormatException(path.toString(), "this is a folder, not a Lockstep model");
        }
        // A buffered stream would ask what is available, which on JDK 17 seeks and so fails on a pipe.
        try (PushbackInputStream in = new PushbackInputStream(Files.newInputStream(path), HEADER_BYTES)) {
            byte[] header = in.readNBytes(HEADER_BYTES);
            checkHeader(path.toString(), header);
            if (Files.size(path) > MAX_BYTES) {
                throw new ModelFormatException(path.toString(), "the model is damaged: it is larger than 2 GiB");
            }
            in.unread(header);
            return new ModelFile(path.toString(), in.readNBytes(MAX_BYTES));
        }
    }

    /** Reads section after section, until the next four bytes are the checksum of all before them. So more may follow in the stream. */
    public static ModelFile read(InputStream stream) throws IOException {
        CheckedInputStream in = new CheckedInputStream(Require.given("in", stream), new CRC32C());
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        checkHeader(STREAM, copy(in, HEADER_BYTES, file).array());
        for (int sections = 0; sections <= MAX_SECTIONS; sections++) {
            int checksum = (int) in.getChecksum().getValue();
            if (copy(in, Integer.BYTES, file)
                    .equals(ByteBuffer.allocate(Integer.BYTES).putInt(0, checksum))) {
                break;
            }
            ByteBuffer length = copy(in, Integer.BYTES, file);
            if (length.remaining() < Integer.BYTES
                    || length.getInt(0) < 0
                    || length.getInt(0) > MAX_BYTES - Long.BYTES - file.size()) {
                break;
            }
            copy(in, length.getInt(0), file);
        }
        return new ModelFile(STREAM, file.toByteArray());
    }

    /** Returns the bytes that it has copied, which are fewer at the end of the stream. */
    private static ByteBuffer copy(InputStream in, int count, OutputStream out) throws IOException {
        byte[] bytes = in.readNBytes(count);
        out.write(bytes);
        return ByteBuffer.wrap(bytes);
    }

    public ModelFile(String source, byte[] bytes) throws ModelFormatException {
        this.source = source;
        format = checkHeader(source, bytes);
        int end = bytes.length - Integer.BYTES;
        if (end < HEADER_BYTES || checksum(bytes, end) != ByteBuffer.wrap(bytes).getInt(end)) {
            throw refuse("the model is damaged or truncated: its checksum is wrong");
        }
        guarded(ByteBuffer.wrap(bytes, HEADER_BYTES, end - HEADER_BYTES), this::split);
        for (String tag : sections.keySet()) {
            if (format > 1 && Arrays.stream(Section.values()).noneMatch(known -> known.tag.equals(tag))) {
                throw refuse("the model has a section " + tag.replaceAll("\\W", "?") + ", which is none" + READER);
            }
        }
    }

    private static int checkHeader(String source, byte[] bytes) throws ModelFormatException {
        if (bytes.length < HEADER_BYTES || !new String(bytes, 0, MAGIC.length(), US_ASCII).equals(MAGIC)) {
            throw new ModelFormatException(source, "this is not a Lockstep model, or its start is damaged");
        }
        int format = ByteBuffer.wrap(bytes).getInt(MAGIC.length());
        if (format > NEWEST_FORMAT) {
            throw new ModelFormatException(
                    source, "the model has format " + format + ", newer than the " + NEWEST_FORMAT + READER);
        }
        if (format < 1) {
            throw new ModelFormatException(source, "the model is damaged: its format is " + format);
        }
        return format;
    }

    private ModelFile split(ByteBuffer body) {
        byte[] tag = new byte[4];
        for (int count = 1; body.hasRemaining(); count++) {
            Require.within("the number of sections", count, 1, MAX_SECTIONS);
            int length = count(body.get(tag), 1);
            sections.put(new String(tag, US_ASCII), body.slice(body.position(), length));
            body.position(body.position() + length);
        }
        return this;
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    public boolean has(Section section) {
        return sections.containsKey(section.tag);
    }

    /** Parses a section; {@code contents} names it for the message when it is absent. */
    public <T> T parse(Section wanted, String contents, Parser<T> parser) throws ModelFormatException {
        ByteBuffer section = sections.get(wanted.tag);
        if (section == null) {
            throw refuse("the file holds no " + contents);
        }
        return guarded(section.duplicate(), parser);
    }

    private <T> T guarded(ByteBuffer bytes, Parser<T> parser) throws ModelFormatException {
        try {
            return parser.parse(bytes);
        } catch (BufferUnderflowException e) {
            throw refuse("the model is damaged: a section ends early");
        } catch (IllegalArgumentException e) {
            throw refuse("the model is damaged: " + e.getMessage());
        }
    }

    public ModelFormatException refuse(String cause) {
        return new ModelFormatException(source, cause);
    }

    /** Reads a count of items of this size, which must fit what is left, so that no count can exhaust the heap. */
    public static int count(ByteBuffer in, int itemBytes) {
        return Require.within("a length in it", in.getInt(), 0, in.remaining() / itemBytes);
    }

    public static boolean getBoolean(ByteBuffer in) {
        return in.get() != 0;
    }

    public static byte[] getBytes(ByteBuffer in) {
        byte[] bytes = new byte[count(in, 1)];
        in.get(bytes);
        return bytes;
    }

    public static String getString(ByteBuffer in) {
        return new String(getBytes(in), UTF_8);
    }

    public static double[] getDoubles(ByteBuffer in) {
        double[] values = new double[count(in, Double.BYTES)];
        Arrays.setAll(values, i -> in.getDouble());
        return values;
    }
}
