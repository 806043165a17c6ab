package dev.lockstep.internal.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Builds the bytes of a {@link ModelFile}, section by section. */
public final class SectionWriter {
    private ByteBuffer bytes =
            ByteBuffer.allocate(1024).put(ModelFile.MAGIC.getBytes(US_ASCII)).putInt(1);
    private int sectionStart;

    /** Starts a file with the section that names the library's version. */
    public SectionWriter() {
        section(Section.INFO).putString(ModelFile.LIBRARY_VERSION);
    }

    /** Ends the present section, and starts another. The file takes the lowest format that has all its sections. */
    public SectionWriter section(Section section) {
        int formatAt = ModelFile.MAGIC.length();
        bytes.putInt(formatAt, Math.max(bytes.getInt(formatAt), section.format()));
        endSection();
        sectionStart = room(8).put(section.tag().getBytes(US_ASCII)).putInt(0).position();
        return this;
    }

    private void endSection() {
        if (sectionStart > 0) {
            bytes.putInt(sectionStart - Integer.BYTES, bytes.position() - sectionStart);
        }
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

    public SectionWriter putBytes(byte[] values) {
        putInt(values.length).room(values.length).put(values);
        return this;
    }

    public SectionWriter putString(String value) {
        return putBytes(value.getBytes(UTF_8));
    }

    public SectionWriter putDoubles(double[] values) {
        putInt(values.length).room((long) Double.BYTES * values.length);
        Arrays.stream(values).forEach(this::putDouble);
        return this;
    }

    /** Adds the checksum, and returns the whole file. */
    public byte[] finish() {
        endSection();
        putInt(ModelFile.checksum(bytes.array(), bytes.position()));
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private ByteBuffer room(long more) {
        if (more > bytes.remaining()) {
            long needed = bytes.position() + more;
            if (needed > ModelFile.MAX_BYTES) {
                throw new IllegalStateException("the model needs more than the 2 GiB that a file may have");
            }
            bytes = ByteBuffer.allocate((int) Math.min(needed + needed / 2, ModelFile.MAX_BYTES))
                    .put(bytes.flip());
        }
        return bytes;
    }
}
