package dev.lockstep.cli;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;

/**
 * The text of a compressed file's members, one after another. Tapes and block devices pad them with zeros, which the
 * decompressors refuse; the JDK's takes any damaged later member for padding, and would lose its rows.
 */
final class Archive extends InputStream {
    private static final int SIGNATURE_BYTES = 6;

    private final BufferedInputStream file;
    private InputStream member;

    private Archive(BufferedInputStream file) throws IOException {
        this.file = file;
        member = nextMember();
    }

    /** Returns the file itself if it is not gzip, bzip2 or xz. */
    static InputStream open(BufferedInputStream file) throws IOException {
        return isAtMember(file) ? new Archive(file) : file;
    }

    private static boolean isAtMember(BufferedInputStream file) throws IOException {
        file.mark(SIGNATURE_BYTES);
        byte[] head = file.readNBytes(SIGNATURE_BYTES);
        file.reset();
        return GzipCompressorInputStream.matches(head, head.length)
                || BZip2CompressorInputStream.matches(head, head.length)
                || XZCompressorInputStream.matches(head, head.length);
    }

    private InputStream nextMember() throws IOException {
        if (!isAtMember(file)) {
            throw new IOException("other data follows the compressed text");
        }
        return new CompressorStreamFactory(false).createCompressorInputStream(CloseShieldInputStream.wrap(file));
    }

    /** Returns whether anything follows. */
    private boolean skipPadding() throws IOException {
        int next;
        do {
            file.mark(1);
            next = file.read();
        } while (next == 0);
        file.reset();
        return next > 0;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = member.read(bytes, offset, length);
        while (count < 0 && skipPadding()) {
            member.close();
            member = nextMember();
            count = member.read(bytes, offset, length);
        }
        return count;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public void close() throws IOException {
        try (file) {
            member.close();
        }
    }
}
