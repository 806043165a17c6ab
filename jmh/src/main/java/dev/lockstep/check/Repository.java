package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;

/** Copies a git project's revisions into a workspace. It only reads the project. */
final class Repository {
    private final Workspace workspace;
    private final Path top;

    /** Where the command was given, from the top. */
    private final String prefix;

    Repository(Workspace workspace, Path folder) throws IOException, InterruptedException {
        this.workspace = workspace;
        String failure = folder + " is not in a git repository";
        top = Path.of(git(folder, failure, "rev-parse", "--show-toplevel").strip());
        prefix = git(folder, failure, "rev-parse", "--show-prefix").strip();
    }

    private String git(Path folder, String failure, String... arguments) throws IOException, InterruptedException {
        return workspace.run(
                folder,
                failure,
                Stream.concat(Stream.of("git"), Stream.of(arguments)).toList());
    }

    /** Returns the folder in the copy that corresponds to the user's. */
    Path copyRevision(String revision) throws IOException, InterruptedException {
        String commit = git(
                        top,
                        "'" + revision + "' is no revision of " + top,
                        "rev-parse",
                        "--quiet",
                        "--verify",
                        "--end-of-options",
                        revision + "^{commit}")
                .strip();
        Path copy = emptyClone("old");
        git(copy, "cannot check out " + revision, "fetch", "--quiet", "--update-shallow", "origin", commit);
        git(copy, "cannot check out " + revision, "checkout", "--quiet", "--detach", commit);
        return Files.createDirectories(copy.resolve(prefix));
    }

    /** As {@link #copyRevision}, for the files as they stand: edited and untracked ones too, but not ignored ones. */
    Path copyWorkingTree() throws IOException, InterruptedException {
        Path copy = emptyClone("new");
        for (String name : git(
                        top, "cannot list the files", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
                .split("\0", -1)) {
            Path file = top.resolve(name);
            if (Files.isRegularFile(file) || Files.isSymbolicLink(file)) {
                Files.createDirectories(copy.resolve(name).getParent());
                Files.copy(
                        file,
                        copy.resolve(name),
                        LinkOption.NOFOLLOW_LINKS,
                        StandardCopyOption.COPY_ATTRIBUTES,
                        StandardCopyOption.REPLACE_EXISTING);
            }
        }
        return Files.createDirectories(copy.resolve(prefix));
    }

    /** A clone, because some builds ask git for their version. */
    private Path emptyClone(String name) throws IOException, InterruptedException {
        git(
                workspace.root,
                "cannot clone " + top,
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                "--",
                top.toString(),
                name);
        return workspace.root.resolve(name);
    }
}
