package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Copies a git project's revisions into a workspace. It changes nothing there, though a partial clone may fetch what it lacks. */
final class Repository {
    private final Workspace workspace;
    private final Path top;

    /** Where the command was given, from the top. */
    private final String prefix;

    Repository(Workspace workspace, Path folder) throws IOException, InterruptedException {
        this.workspace = workspace;
        String failure = "git can read no repository in " + folder;
        top = Path.of(git(folder, failure, "rev-parse", "--show-toplevel").strip());
        prefix = git(folder, failure, "rev-parse", "--show-prefix").strip();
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
        String failure = "cannot check out " + revision;
        Path copy = emptyCopy("old");
        // The project's own repository writes the files, since only it knows where to get those that it has not yet
        // fetched.
        List<String> checkOut = command(
                "--work-tree=" + copy,
                "-c",
                "core.sparseCheckout=false",
                "-c",
                "core.splitIndex=false",
                "-c",
                "core.fsmonitor=",
                "read-tree",
                "--reset",
                "-u",
                "--no-recurse-submodules",
                commit);
        Program writer = workspace.start(
                top,
                checkOut,
                Map.of("GIT_INDEX_FILE", copy.resolve(".git/index").toString()),
                "");
        writer.finish(failure);
        git(copy, failure, "update-ref", "--no-deref", "HEAD", commit);
        // Git can report a file that it could not write, and still succeed.
        if (!git(copy, failure, "ls-files", "--deleted").isEmpty()) {
            throw new IOException(failure + ": some of its files are missing" + writer.lastLines());
        }
        return Files.createDirectories(copy.resolve(prefix));
    }

    /** As {@link #copyRevision}, for the files as they stand: edited and untracked ones too, but not ignored ones. */
    Path copyWorkingTree() throws IOException, InterruptedException {
        String failure = "cannot copy the working tree";
        Path copy = emptyCopy("new");
        String branch = git(top, failure, "branch", "--show-current").strip();
        if (branch.isEmpty()) {
            git(
                    copy,
                    failure,
                    "update-ref",
                    "--no-deref",
                    "HEAD",
                    git(top, failure, "rev-parse", "HEAD").strip());
        } else {
            git(copy, failure, "symbolic-ref", "HEAD", "refs/heads/" + branch);
        }
        String index = git(top, failure, "ls-files", "-z", "--stage");
        if (index.isEmpty()) {
            index = git(top, failure, "ls-tree", "-z", "-r", "HEAD");
        }
        feed(copy, failure, index, "update-index", "-z", "--index-info");
        String names = git(copy, failure, "ls-files", "-z")
                + git(top, failure, "ls-files", "-z", "--others", "--exclude-standard");
        for (String name : names.split("\0", -1)) {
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

    /**
     * A repository with the project's history and no files, because some builds ask git for their version. It borrows the
     * objects and is no clone: git will not clone from a folder that {@code safe.directory} names only by its top.
     */
    private Path emptyCopy(String name) throws IOException, InterruptedException {
        String failure = "cannot copy " + top;
        String format = git(top, failure, "rev-parse", "--show-object-format").strip();
        Path copy = Files.createDirectory(workspace.root.resolve(name));
        git(copy, failure, "init", "--quiet", "--object-format=" + format);
        Files.writeString(copy.resolve(".git/objects/info/alternates"), gitPath("objects") + "\n");
        if (Files.exists(gitPath("shallow"))) {
            Files.copy(gitPath("shallow"), copy.resolve(".git/shallow"));
        }
        String refs = git(top, failure, "for-each-ref", "--format=create %(refname) %(objectname)");
        feed(copy, failure, refs, "update-ref", "--stdin");
        git(copy, failure, "remote", "add", "origin", top.toString());
        return copy;
    }

    private Path gitPath(String name) throws IOException, InterruptedException {
        return top.resolve(git(top, "cannot find git's " + name, "rev-parse", "--git-path", name)
                .strip());
    }

    private String git(Path folder, String failure, String... arguments) throws IOException, InterruptedException {
        return workspace.run(folder, failure, command(arguments));
    }

    private void feed(Path folder, String failure, String input, String... arguments)
            throws IOException, InterruptedException {
        workspace.start(folder, command(arguments), Map.of(), input).finish(failure);
    }

    private static List<String> command(String... arguments) {
        return Stream.concat(Stream.of("git"), Stream.of(arguments)).toList();
    }
}
