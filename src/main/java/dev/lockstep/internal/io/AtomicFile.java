package dev.lockstep.internal.io;

import dev.lockstep.internal.base.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file so that a crash at any moment leaves either the old contents or the new. An interrupt does not stop it. */
public final class AtomicFile {
    private static final int MOST_LINKS = 40;

    private AtomicFile() {}

    public interface Contents {
        void writeTo(OutputStream out) throws IOException;
    }

    public static void write(Path path, Contents contents) throws IOException {
        Interrupts.deferred(() -> replace(path, contents));
    }

    private static Path replace(Path path, Contents contents) throws IOException {
        Path target = resolve(Require.given("path", path));
        Path draft = createDraft(path, target);
        try {
            if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            // An interrupt would close a FileChannel, but leaves this stream open.
            try (OutputStream out = Files.newOutputStream(draft, StandardOpenOption.WRITE)) {
                contents.writeTo(out);
            }
            force(draft);
            return Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            // The JDK's message names no file, or only the draft.
            String cause = e instanceof FileSystemException known ? known.getReason() : e.getMessage();
            throw new IOException(
                    "cannot write " + path + ": "
                            + (cause == null ? e.getClass().getSimpleName() : cause),
                    e);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** This kind of channel is not interruptible, and forces on the calling thread. */
    private static void force(Path file) throws IOException {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        } catch (UnsupportedOperationException noSuchChannel) {
            // A file system such as a zip file decides for itself when its contents reach the disk.
        }
    }

    /** Fails as {@link #write} would on a bad path, and changes nothing. */
    public static void checkWritable(Path path) throws IOException {
        Files.delete(createDraft(path, resolve(path)));
    }

    /** The file that a write would make. Follows links, also to one not yet there, and never lets the rename replace a folder or a device. */
    public static Path resolve(Path path) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException("cannot write " + path + ": it is "
                    + (Files.isDirectory(path) ? "a folder" : "not a regular file"));
        }
        Path target = path.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MOST_LINKS) {
                throw new IOException("cannot write " + path + ": its links go round in a circle");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        Path folder = target.resolveSibling(".");
        return Files.isDirectory(folder) ? folder.toRealPath().resolve(target.getFileName()) : target;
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
                    "cannot write " + path + ": "
                            + (Files.isSymbolicLink(path) ? "the folder of its target " + target + " " : "its folder ")
                            + (hasFolder ? "is not writable" : "does not exist"),
                    e);
        }
    }
}
