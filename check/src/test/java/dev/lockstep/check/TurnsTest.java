package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real forks of JMH, and the options that they get. */
class TurnsTest {
    private static final JmhOptions BRIEF = new JmhOptions("-f 3 -prof gc -wi 1 -w 5ms -i 3 -r 5ms");

    private final List<String> warnings = new ArrayList<>();

    private static JmhJar jar(Workspace workspace, String name) throws IOException {
        Manifest manifest = new Manifest();
        Attributes main = manifest.getMainAttributes();
        main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        main.put(Attributes.Name.MAIN_CLASS, "org.openjdk.jmh.Main");
        main.put(
                Attributes.Name.CLASS_PATH,
                Pattern.compile(File.pathSeparator)
                        .splitAsStream(System.getProperty("java.class.path"))
                        .map(entry -> Path.of(entry).toUri().toString())
                        .collect(Collectors.joining(" ")));
        Path folder = Files.createDirectory(workspace.root.resolve(name)), jar = folder.resolve("suite.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return new JmhJar(workspace, name, folder, jar, BRIEF);
    }

    /** Returns a letter for each start and end of an iteration. */
    private String diaryOf(String method) throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            Sides sides =
                    new JmhSides(jar(workspace, "o"), jar(workspace, "n"), "Witness." + method, false, warnings::add);
            Sides.Pair pair = sides.forks(sides.benchmarks().get(0), null, false);
            assertThat(pair.before().keySet()).hasSize(1).isEqualTo(pair.after().keySet());
            assertThat(pair.after().values())
                    .allMatch(fork ->
                            fork.forks().size() == 1 && fork.allocation().isKnown());
            return Files.readString(workspace.root.resolve("diary"));
        }
    }

    @Test
    void twoLiveForksTakeTurnsAndNeverOverlap() throws IOException, InterruptedException {
        assertThat(diaryOf("sociable")).isEqualTo("nnoooonnnnoooonn");
        assertThat(warnings).isEmpty();
    }

    @Test
    @Tag("slow")
    void forksThatCannotLiveTogetherRunOneAfterTheOther() throws IOException, InterruptedException {
        assertThat(diaryOf("jealous")).endsWith("o".repeat(8) + "n".repeat(8));
        assertThat(warnings).singleElement().asString().contains("one after the other");
    }

    @Test
    void aBenchmarkOfThreeModesIsListedOnce() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            assertThat(jar(workspace, "o").benchmarks("threeModes")).hasSize(1);
        }
    }

    @Test
    @Tag("slow")
    void everyParameterValueIsKeptApartAndRunsAgainAsItself() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            Sides sides = new JmhSides(jar(workspace, "o"), jar(workspace, "n"), "Variants.text", false, warnings::add);
            String name = sides.benchmarks().get(0);
            List<Key> keys = List.copyOf(sides.forks(name, null, false).after().keySet());
            assertThat(keys)
                    .extracting(key -> key.parameters().get("value"))
                    .containsExactly("a\tb", "\n", "\r\n", "&:\u00e9");
            assertThat(sides.forks(name, keys.get(0), true).after()).containsKey(keys.get(0));
            assertThat(warnings).isEmpty();
        }
    }

    @Test
    @Tag("slow")
    void aBenchmarkThatRunsOnNeitherSideIsNoPass() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace()) {
            Sides sides =
                    new JmhSides(jar(workspace, "o"), jar(workspace, "n"), "Variants.broken", true, warnings::add);
            assertThatIOException()
                    .isThrownBy(() -> new Duel(sides, new Judge(), 0, line -> {}).run(() -> 1))
                    .withMessageContaining("Variants.broken failed on both sides");
        }
    }

    @Test
    void aClosedWorkspaceStartsNothing() throws IOException {
        Workspace workspace = new Workspace();
        workspace.close();
        assertThatIOException()
                .isThrownBy(() -> workspace.start(Path.of("."), List.of("true"), Map.of(), ""))
                .withMessageContaining("stopped");
    }

    @Test
    void theUsersOptionsNeverRepeatOurs() {
        for (String forks : List.of("-f 3", "-f=3", "-f3", "--f 3")) {
            JmhOptions options = new JmhOptions(" " + forks + " -prof gc:churn=true -prof=stack -foe true");
            assertThat(options.forks()).isEqualTo(3);
            assertThat(String.join(" ", options.forOneFork(null)))
                    .isEqualTo("-f 1 -prof gc:churn=true -prof stack -foe true");
        }
        Key variant = new Key("a", Map.of("n", "2"), "avgt", 1, Map.of());
        assertThat(String.join(" ", new JmhOptions("-p n=1,2 -bm=all").forOneFork(variant)))
                .isEqualTo("-f 1 -prof gc -p n=2 -bm avgt");
        for (String refused : List.of("-rf json", "-rff out.json", "-f 0", "-f")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new JmhOptions(refused))
                    .withMessageContaining("--jmh has " + refused.split(" ", -1)[0]);
        }
    }
}
