package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No key of JMH's changes without a word. */
class SettingsTest {
    /** Those that JMH 1.37 writes. The first six are the benchmark and its figures, which {@link CompareTest} varies. */
    static final List<String> KEYS = List.of(
            "benchmark",
            "mode",
            "threads",
            "params",
            "primaryMetric",
            "secondaryMetrics",
            "jmhVersion",
            "forks",
            "jvm",
            "jvmArgs",
            "jdkVersion",
            "vmName",
            "vmVersion",
            "warmupIterations",
            "warmupTime",
            "warmupBatchSize",
            "measurementIterations",
            "measurementTime",
            "measurementBatchSize");

    @TempDir
    Path folder;

    private static Map<String, Object> result(double time, Map<String, ?> changed) {
        Map<String, Object> result = new HashMap<>();
        KEYS.subList(6, KEYS.size()).forEach(key -> result.put(key, 1));
        result.putAll(Map.of("benchmark", "a", "mode", "avgt", "jvmArgs", List.of(), "jmhVersion", "1.34"));
        List<List<Double>> forks = List.of(List.of(time), List.of(1.001 * time), List.of(1.002 * time));
        result.put("primaryMetric", Map.of("scoreUnit", "ns/op", "rawData", forks));
        result.putAll(changed);
        return result;
    }

    private Outcome compare(List<?> before, List<?> after, String... flags) throws IOException {
        Path oldFile = Files.writeString(folder.resolve("old.json"), JSON.std.asString(before));
        Path newFile = Files.writeString(folder.resolve("new.json"), JSON.std.asString(after));
        return Outcome.of(Stream.concat(Stream.of("compare", oldFile, newFile), Stream.of(flags))
                .toArray());
    }

    @Test
    void everyChangeIsNamed() throws IOException {
        for (String key : KEYS.subList(6, KEYS.size())) {
            Object value = key.equals("jvmArgs") ? List.of("-Xmx7g") : key.equals("forks") ? 0 : 7;
            Outcome outcome = compare(List.of(result(100, Map.of())), List.of(result(100, Map.of(key, value))));
            assertThat(outcome.err()).as(key).contains("differs").contains(key.equals("forks") ? "JMH's own" : "7");
            assertThat(outcome.exit()).as(key).isEqualTo(key.matches("jdkVersion|vmName") ? 2 : 0);
        }
        assertThat(compare(List.of(result(100, Map.of())), List.of(result(100, Map.of())))
                        .err())
                .doesNotContain("differs");
    }

    @ParameterizedTest
    @CsvSource({
        "-Xint, the interpreter",
        "-XX:TieredStopAtLevel=1, C1",
        "-XX:+NeverActAsServerClassMachine, C1",
        "-XX:-UseJVMCICompiler -XX:+UseGraalJIT, Graal"
    })
    void anotherCompilerIsDeclinedUnlessAskedFor(String flags, String compiler) throws IOException {
        List<?> before = List.of(result(100, Map.of("jvmArgs", List.of("-XX:TieredStopAtLevel=4"))));
        List<?> after = List.of(result(100, Map.of("jvmArgs", List.of(flags.split(" ", -1)))));
        compare(before, after).assertIs(2, "'C2'", "'" + compiler + "'", "--ignore-environment");
        compare(before, after, "--ignore-environment", "--format", "markdown").assertIs(0, "- `the compiler differs");
        compare(before, after, "--ignore-environment", "--format", "json").assertIs(0, "the compiler differs");
    }

    @Test
    void joinedRunsArePooledOnlyIfTheyRanAlike() throws IOException {
        for (String key :
                List.of("jdkVersion", "vmName", "vmVersion", "jmhVersion", "jvmArgs", "measurementBatchSize")) {
            Map<String, ?> other = Map.of(key, key.equals("jvmArgs") ? List.of("-XX:+UseZGC") : 7);
            compare(
                            List.of(result(100, Map.of()), result(40, other)),
                            List.of(result(60, other), result(100, Map.of())))
                    .assertIs(1, "1 slower, 1 same");
        }
        List<?> twice = List.of(result(100, Map.of()), result(100, Map.of("measurementIterations", 7)));
        compare(twice, twice).assertIs(0, "| 6 ", ": 1 same.");
        assertThat(compare(twice.subList(0, 1), twice).err()).contains("'1 x 1 and 7 x 1'");
    }

    @Test
    void whatOnlyOneSideRecordsIsSaidToBeUnchecked() throws IOException {
        Map<String, Object> bare = result(100, Map.of());
        bare.remove("jvmArgs");
        compare(List.of(bare), List.of(result(100, Map.of())), "--format", "json")
                .assertIs(0, "the compiler is not checked");
    }

    @Test
    void joinedJdksFindEachOtherAfterAnUpdate() throws IOException {
        List<?> before =
                List.of(result(100, Map.of("jdkVersion", "17.0.9")), result(40, Map.of("jdkVersion", "21.0.1")));
        List<?> after =
                List.of(result(100, Map.of("jdkVersion", "17.0.9")), result(60, Map.of("jdkVersion", "21.0.2")));
        compare(before, after).assertIs(2, "21.0.1", "21.0.2");
        compare(before, after, "--ignore-environment").assertIs(1, "Java release 21", "1 slower, 1 same");
    }
}
