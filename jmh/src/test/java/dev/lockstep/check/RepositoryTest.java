package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepositoryTest {
    @TempDir
    Path project;

    @Test
    void bothSidesAreCopiedAndTheProjectIsLeftAlone() throws IOException, InterruptedException {
        Path root;
        try (Workspace workspace = new Workspace()) {
            root = workspace.root;
            String setUp =
                    "git init -q . && mkdir sub && echo old > sub/a && echo x > sub/gone && echo ignored > .gitignore && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm one"
                            + " && echo new > sub/a && rm sub/gone && echo x > sub/untracked && echo x > sub/ignored";
            workspace.run(project, "set-up", List.of("sh", "-c", setUp));
            List<String> status =
                    List.of("sh", "-c", "git status --porcelain --ignored && git worktree list && git for-each-ref");
            String before = workspace.run(project, "status", status);

            Repository repository = new Repository(workspace, project.resolve("sub"));
            Path old = repository.copyRevision("HEAD");
            Path current = repository.copyWorkingTree();
            assertThat(old.resolve("a")).hasContent("old");
            assertThat(current.resolve("a")).hasContent("new");
            assertThat(current.toFile().list()).containsExactlyInAnyOrder("a", "untracked");
            assertThatIOException()
                    .isThrownBy(() -> repository.copyRevision("--help"))
                    .withMessageContaining("no revision");
            assertThat(workspace.run(project, "status", status)).isEqualTo(before);
        }
        assertThat(root).doesNotExist();
    }

    @Test
    void halfAProjectIsRefused() {
        Outcome.of("check", "--against", "HEAD", "--build", "true").assertIs(2, "both --build and --jar");
        Outcome.of("check", "--against", "HEAD", "--build", "true", "--jar", project)
                .assertIs(2, "relative");
    }
}
