package dev.lockstep.cli;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;

/** A LIBSVM file, plain or compressed, read whole. The name {@code -} stands for standard input. */
record DataFile(String name, Rows rows, List<LibSvm.Label> labels) {
    private static final int SIGNATURE_BYTES = 6;

    static DataFile read(String file, int maxIndex) throws IOException {
        try (LibSvm reader = open(file, maxIndex)) {
            return new DataFile(nameOf(file), reader.readAll(), reader.labels());
        }
    }

    static LibSvm open(String file, int maxIndex) throws IOException {
        InputStream in = new BufferedInputStream(file.equals("-") ? System.in : Files.newInputStream(Path.of(file)));
        try {
            return LibSvm.open(decompressed(in), nameOf(file), maxIndex);
        } catch (IOException e) {
            in.close();
            throw new IOException(
                    nameOf(file)
                            + (Files.isDirectory(Path.of(file))
                                    ? ": it is a directory"
                                    : ", line 1: the file is truncated or damaged"),
                    e);
        }
    }

    private static String nameOf(String file) {
        return file.equals("-") ? "standard input" : file;
    }

    private static InputStream decompressed(InputStream in) throws IOException {
        in.mark(SIGNATURE_BYTES);
        byte[] head = in.readNBytes(SIGNATURE_BYTES);
        in.reset();
        boolean compressed = GzipCompressorInputStream.matches(head, head.length)
                || BZip2CompressorInputStream.matches(head, head.length)
                || XZCompressorInputStream.matches(head, head.length);
        return compressed ? new CompressorStreamFactory(true).createCompressorInputStream(in) : in;
    }

    /** Refuses the first label that the training file lacks. */
    void requireLabelsOf(DataFile training) throws IOException {
        for (LibSvm.Label label : labels) {
            boolean known =
                    IntStream.range(0, training.rows.size()).anyMatch(row -> training.rows.label(row) == label.value());
            if (!known) {
                throw new IOException(name + ", line " + label.line() + ": the label " + label.spelling()
                        + " never occurs in " + training.name);
            }
        }
    }
}
