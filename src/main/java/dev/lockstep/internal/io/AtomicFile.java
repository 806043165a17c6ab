package dev.lockstep.internal.io;

import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.lockstep.internal.base.Require;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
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
            // An interrupt would close a FileChannel, but leaves this stream open.
            try (OutputStream out =
                    Files.newOutputStream(draft, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
                contents.writeTo(out);
            }
            force(draft, StandardOpenOption.WRITE);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            forceFolder(target.resolveSibling("."));
            return target;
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
    private static void force(Path file, StandardOpenOption access) throws IOException {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(file, access)) {
            channel.force(true);
        } catch (UnsupportedOperationException noSuchChannel) {
            // A file system such as a zip file decides for itself when its contents reach the disk.
        }
    }

    /** A rename is durable only once its folder is. */
    private static void forceFolder(Path folder) {
        try {
            force(folder, StandardOpenOption.READ);
        } catch (IOException unsupported) {
            // Windows and some network file systems cannot sync a folder, and the new file is already in place.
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

    /** Makes a file beside the target, with the target's owner, group and permissions if it exists. */
    private static Path createDraft(Path path, Path target) throws IOException {
        boolean exists = Files.exists(target);
        if (exists && !Files.isWritable(target)) {
            throw new IOException("cannot write " + path + ": it is read-only");
        }
        if (exists && !Files.isReadable(target)) {
            throw new IOException("cannot write " + path + ": it must be readable too, to keep its permissions");
        }
        PosixFileAttributeView view = exists ? Files.getFileAttributeView(target, PosixFileAttributeView.class) : null;
        PosixFileAttributes old = view == null ? null : view.readAttributes();
        // A new file gets the default permissions, which createTempFile would not give it.
        Path draft = target.resolveSibling(
                ".lockstep-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        try {
            if (old == null) {
                return Files.createFile(draft);
            }
            // Java cannot see a POSIX access control list, and carries one over only in a copy.
            Files.copy(target, draft, StandardCopyOption.COPY_ATTRIBUTES);
        } catch (IOException e) {
            boolean hasFolder = Files.isDirectory(draft.resolveSibling("."));
            throw new IOException(
                    "cannot write " + path + ": "
                            + (Files.isSymbolicLink(path) ? "the folder of its target " + target + " " : "its folder ")
                            + (hasFolder ? "is not writable, or is full" : "does not exist"),
                    e);
        }
        try {
            copyAccess(old, draft);
            return draft;
        } catch (IOException e) {
            Files.delete(draft);
            throw new IOException(
                    "cannot write " + path + ": cannot keep its group "
                            + old.group().getName() + " and its permissions",
                    e);
        }
    }

    /** Whether the group has other rights than everyone else, so that it matters who is in it. */
    private static boolean dependsOnGroup(PosixFileAttributes file) {
        Set<PosixFilePermission> bits = file.permissions();
        return bits.contains(GROUP_READ) != bits.contains(OTHERS_READ)
                || bits.contains(GROUP_WRITE) != bits.contains(OTHERS_WRITE);
    }

    private static void copyAccess(PosixFileAttributes old, Path draft) throws IOException {
        // Root must not follow a link that someone has put in the draft's place.
        PosixFileAttributeView view =
                Files.getFileAttributeView(draft, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
        try {
            view.setGroup(old.group());
        } catch (FileSystemException notAMember) {
            if (dependsOnGroup(old)) {
                throw notAMember;
            }
        }
        view.setPermissions(old.permissions());
        try {
            view.setOwner(old.owner());
        } catch (FileSystemException notRoot) {
            // Only root can give a file away. Anyone else who may write it becomes its owner.
        }
    }
}
