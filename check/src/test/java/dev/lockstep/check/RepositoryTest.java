package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    private static final String HISTORY =
            "git init -q -b main origin && cd origin && git config uploadpack.allowFilter true"
                    + " && git config user.name t && git config user.email t@example.invalid && mkdir sub && echo old > sub/a"
                    + " && echo kept > .gitignore && echo x > kept && git add -f . && git commit -qm one && git tag -a v1 -m v1"
                    + " && echo new > sub/a && git commit -qam two && cd .. && ";

    private static String sh(Workspace workspace, Path folder, String script) throws IOException, InterruptedException {
        return workspace.run(folder, script, List.of("sh", "-c", script));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git clone -q --filter=blob:none \"file://$PWD/origin\" work",
                "git clone -q --filter=tree:0 --depth 2 \"file://$PWD/origin\" work",
                "git clone -q origin work && git -C work read-tree --empty",
                "git -C origin worktree add -q --detach ../work"
            })
    void everyKindOfCheckoutGivesWholeCopiesThatGitCanDescribe(String checkOut)
            throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            sh(workspace, project, HISTORY + checkOut);
            Repository repository = new Repository(workspace, project.resolve("work"));
            String asBuildsDo =
                    "cat sub/a kept && git ls-files | xargs && git describe --dirty | cut -c 1-4 && git status --porcelain";
            assertThat(sh(workspace, repository.copyRevision("HEAD~"), asBuildsDo)
                            .lines())
                    .containsExactly("old", "x", ".gitignore kept sub/a", "v1");
            assertThat(sh(workspace, repository.copyWorkingTree(), asBuildsDo).lines())
                    .containsExactly("new", "x", ".gitignore kept sub/a", "v1-1");
        }
    }

    @Test
    void aRevisionWhoseFilesCannotBeFetchedIsRefused() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            sh(
                    workspace,
                    project,
                    HISTORY + "git clone -q --filter=blob:none \"file://$PWD/origin\" work && mv origin gone");
            Repository repository = new Repository(workspace, project.resolve("work"));
            assertThatIOException()
                    .isThrownBy(() -> repository.copyRevision("HEAD~"))
                    .withMessageContaining("cannot check out HEAD~");
        }
    }

    /** Only root can give a folder away, as a container's does. */
    @Test
    @EnabledIfSystemProperty(named = "user.name", matches = "root")
    void anotherUsersRepositoryIsReadIfGitTrustsItAndNotOtherwise() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            sh(workspace, project, HISTORY + "chown -R 12345 origin");
            Path origin = project.resolve("origin").toRealPath(), config = project.resolve("config");
            List<String> check = Outcome.inOwnJvm("check", "--against", "HEAD~", "--build", "false", "--jar", "b.jar");
            Map<String, String> variables = Map.of("GIT_CONFIG_GLOBAL", config.toString(), "GIT_CONFIG_NOSYSTEM", "1");
            assertThatIOException()
                    .isThrownBy(
                            () -> workspace.start(origin, check, variables, "").finish(""))
                    .withMessageContaining("safe.directory");
            Files.writeString(config, "[safe]\ndirectory = " + origin + "\n");
            assertThatIOException()
                    .isThrownBy(
                            () -> workspace.start(origin, check, variables, "").finish(""))
                    .withMessageContaining("the build of HEAD~ failed");
        }
    }

    @Test
    void halfAProjectIsRefused() {
        Outcome.of("check", "--against", "HEAD", "--build", "true").assertIs(2, "both --build and --jar");
        Outcome.of("check", "--against", "HEAD", "--build", "true", "--jar", project)
                .assertIs(2, "relative");
    }
}
