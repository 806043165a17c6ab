package dev.lockstep.internal.io;

import dev.lockstep.internal.base.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file so that a crash at any moment leaves either the old contents or the new. */
public final class AtomicFile {
    private AtomicFile() {}

    public interface Contents {
        void writeTo(OutputStream out) throws IOException;
    }

    public static void write(Path path, Contents contents) throws IOException {
        Path target = resolve(Require.given("path", path));
        Path draft = createDraft(path, target);
        try {
            if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                contents.writeTo(Channels.newOutputStream(channel));
                channel.force(true);
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Fails as {@link #write} would on a bad path, and changes nothing. */
    public static void checkWritable(Path path) throws IOException {
        Files.delete(createDraft(path, resolve(path)));
    }

    /** Follows a link, and never lets the rename replace a folder or a device. */
    private static Path resolve(Path path) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException("cannot write " + path + ": it is "
                    + (Files.isDirectory(path) ? "a folder" : "not a regular file"));
        }
        return Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    }

    /** Not {@code createTempFile}, whose file only its owner could read. Nor a UUID, whose generator is dear to set up. */
    private static Path createDraft(Path path, Path target) throws IOException {
        Path draft = target.resolveSibling(
                ".lockstep-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        try {
            return Files.createFile(draft);
        } catch (IOException e) {
            boolean hasFolder = Files.isDirectory(draft.resolveSibling("."));
            throw new IOException(
                    "cannot write " + path + ": its folder " + (hasFolder ? "is not writable" : "does not exist"), e);
        }
    }
}
