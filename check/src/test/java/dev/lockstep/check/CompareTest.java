package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

class CompareTest {
    @TempDir
    Path folder;

    private int files;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("results" + files++ + ".json"), text);
    }

    private Outcome compare(String before, String after, String... flags) throws IOException {
        return Outcome.of(
                Stream.concat(Stream.of("compare", file("[" + before + "]"), file("[" + after + "]")), Stream.of(flags))
                        .toArray());
    }

    /** Three forks close to the score, and any more keys. */
    private static String result(String name, String mode, String unit, double score, String more) {
        return "{'benchmark':'" + name + "','mode':'" + mode + "','primaryMetric':{'scoreError':'NaN','scoreUnit':'"
                + unit + "','rawData':[[" + score + "],[" + 1.01 * score + "],[" + 0.99 * score + "]]}" + more + "}";
    }

    private static String json(String name, String mode, String unit, double score, String more) {
        return result(name, mode, unit, score, more).replace('\'', '"');
    }

    private static String time(String name, double nanoseconds, String more) {
        return json(name, "avgt", "ns/op", nanoseconds, more);
    }

    @Test
    void theModeGivesTheDirectionAndUnitsAreConverted() throws IOException {
        compare(json("a", "thrpt", "ops/s", 2000, ""), json("a", "thrpt", "ops/ms", 1, ""))
                .assertIs(1, "slower", "2.00");
        compare(json("a", "thrpt", "ops/s", 1000, ""), json("a", "thrpt", "ops/ms", 2, ""))
                .assertIs(0, "faster");
        compare(time("a", 1000, ""), json("a", "avgt", "us/op", 1.02, "")).assertIs(0, "same", "not checked");
        compare(time("a", 100, ""), time("a", 120, ""), "--threshold", "30").assertIs(0, "same");
    }

    @Test
    void variantsThatReadAlikeInTheJsonAreMatchedByPosition() throws IOException {
        // JMH writes both "\n" and "\r\n" as an empty value.
        String empty = ",'params':{'eol':''}";
        String before = time("a", 1, empty) + "," + time("a", 100, empty);
        compare(before, time("a", 5, empty) + "," + time("a", 500, empty)).assertIs(1, "2 slower");
        compare(before, time("a", 1, empty) + "," + time("a", 150, empty)).assertIs(1, "1 slower, 1 same");
        String fast = time("a", 30, empty) + ",", even = (time("a", 100, empty) + ",").repeat(7);
        compare(even + time("a", 100, empty), fast.repeat(7) + time("a", 150, empty))
                .assertIs(1, "1 slower");
        compare(even + time("a", 100, empty), even + time("a", 120, empty)).assertIs(1, "1 slower");
        String twice = time("a", 1, empty) + "," + time("a", 1, empty);
        compare(twice, twice).assertIs(0, "| 6 ", ": 1 same.");
    }

    @Test
    void aReportThatCannotBeWrittenIsNoPass() throws IOException {
        Path results = file("[" + time("a", 1, "") + "]");
        Writer closed = Writer.nullWriter();
        closed.close();
        int exit = Commands.of(new Main())
                .setOut(new PrintWriter(closed))
                .setErr(new PrintWriter(Writer.nullWriter()))
                .execute("compare", results.toString(), results.toString());
        assertThat(exit).isEqualTo(2);
    }

    @Test
    void parametersModesAndThreadsAreKeptApart() throws IOException {
        String small = time("a", 1, ",'params':{'n':'1','m':'x'}");
        compare(
                        small + "," + time("a", 100, ",'params':{'n':'2'}"),
                        time("a", 150, ",'params':{'n':'2'}") + "," + time("a", 1, ",'params':{'m':'x','n':'1'}"))
                .assertIs(1, "1 slower, 1 same");
        String both = small + "," + time("a", 1, ",'threads':2");
        compare(both, small + "," + time("a", 1, ",'threads':4")).assertIs(1, "1 vanished", "1 new");
        compare(both, small, "--allow-missing").assertIs(0, "1 vanished");
        compare(small, time("b", 1, ""), "--allow-missing").assertIs(2, "no benchmark in common");
    }

    @Test
    void allocationAndAScalarBackEndFailWhateverTheTime() throws IOException {
        String gc = ",'measurementTime':'1 s','secondaryMetrics':{'%s':{'score':%s}}";
        String clean = time("a", 100, gc.formatted("\u00b7gc.alloc.rate.norm", "1e-4"));
        compare(clean, time("a", 50, gc.formatted("gc.alloc.rate.norm", "1"))).assertIs(1, "allocates");
        compare(clean, time("a", 100, gc.formatted("gc.alloc.rate.norm", "0.3")))
                .assertIs(0, "same");
        // At ten operations an iteration, these bytes are the harness's.
        compare(
                        time("a", 1e8, gc.formatted("gc.alloc.rate.norm", "0.9")),
                        time("a", 1e8, gc.formatted("gc.alloc.rate.norm", "50")))
                .assertIs(0, "same");
        compare(time("a", 100, ",'host':{'backend':'vector'}"), time("a", 100, ",'host':{'backend':'scalar'}"))
                .assertIs(1, "scalar");
        String vector = time("a", 100, ",'host':{'backend':'vector'}");
        compare(vector, vector + "," + vector.replace("vector", "scalar")).assertIs(1, "scalar");
    }

    @Test
    void theHarnessesBytesRaiseNoAlarmAndAnExactCountSeesUnderThem() throws IOException {
        // 100 operations an iteration, and 7 KB of JMH's own.
        String gc = ",'measurementTime':'10 ms','secondaryMetrics':{'gc.alloc.rate.norm':{'score':%s}%s}";
        compare(time("a", 1e5, gc.formatted(5, "")), time("a", 1e5, gc.formatted(70, "")))
                .assertIs(0, "same");
        compare(time("a", 1e5, gc.formatted(70, "")), time("a", 1e5, gc.formatted(270, "")))
                .assertIs(1, "allocates");

        String count = ",'vectorIterations':{'score':3},'allocatedBytes':{'rawData':[[%s]]}";
        String clean = time("a", 1e5, gc.formatted(70, count.formatted("0,0,0")));
        compare(clean, time("a", 1e5, gc.formatted(70, count.formatted("0,560,0"))))
                .assertIs(0, "same");
        compare(clean, time("a", 1e5, gc.formatted(86, count.formatted("1600,1600,1600"))))
                .assertIs(1, "allocates", "16.0 B/op");
    }

    @Test
    void anotherJdkOrCpuIsDeclinedByName() throws IOException {
        compare(time("a", 1, ",'jdkVersion':'17'"), time("a", 1, ",'jdkVersion':'25'"))
                .assertIs(2, "JDK", "'17'", "'25'");
        String one = time("a", 1, ",'host':{'cpu':'One'}");
        compare(one, one.replace("One", "Two")).assertIs(2, "CPU", "One", "Two");
        compare(one, one.replace("One", "Two"), "--ignore-environment").assertIs(0, "same");
    }

    @Test
    void fewForksAreJudgedByTheirIterationsOnlyWhenTheChangeIsLarge() throws IOException {
        String before = time("a", 100, "").replace("],[", ",");
        String after = time("a", 140, "").replace("],[", ",");
        compare(before, after).assertIs(0, "inconclusive", "one fork");
        compare(before, after.replace("140.0", "900")).assertIs(0, "inconclusive");
        compare(before, time("a", 160, "").replace("],[", ",")).assertIs(1, "slower: weaker evidence");
        compare(time("a", 300, ""), before).assertIs(0, "faster: weaker evidence");
        String forks = "{\"benchmark\":\"a\",\"mode\":\"avgt\",\"primaryMetric\":{\"scoreUnit\":\"ns/op\",%s}}";
        compare(forks.formatted("\"rawData\":[[100],[130]]"), forks.formatted("\"rawData\":[[280],[560]]"))
                .assertIs(1, "weaker evidence");
        compare(
                        forks.formatted("\"rawData\":[[100],[101],[99],[100],[100]]"),
                        forks.formatted("\"rawData\":[[200],[200],[200],[200],[2000]]"))
                .assertIs(1, "weaker evidence");
        compare(forks.formatted("\"score\":100"), forks.formatted("\"score\":300"))
                .assertIs(1, "weaker evidence");
        compare(forks.formatted("\"score\":100"), forks.formatted("\"score\":180"))
                .assertIs(0, "inconclusive");
        compare(before, time("a", 300, "").replace("],[", ","), "--threshold", "400")
                .assertIs(0, "inconclusive");
        assertThat(JSON.std.mapFrom(compare(before, after, "--format", "json").out()))
                .containsEntry("passed", true);
    }

    @Test
    void theLastLineOfAFailureNamesOnlyWhatFailed() throws IOException {
        String before = time("a", 100, "") + "," + time("b", 100, "");
        String after = time("a", 200, "") + "," + time("b", 109.5, "");
        assertThat(compare(before, after).out().strip())
                .endsWith("1 slower, 1 inconclusive.\nFailed at a threshold of 10%: 1 slower.");
        assertThat(compare(before, after, "--strict").out().strip())
                .endsWith(": 1 slower, 1 not shown to be the same, as --strict demands.");
    }

    @Test
    void allocationMayNotGrowBeyondTheThresholdAndWhatEarlierForksShowed() throws IOException {
        String gc = ",'measurementTime':'1 s','secondaryMetrics':{'gc.alloc.rate.norm':{'score':%s,'rawData':[%s]}}";
        String steady = time("a", 100, gc.formatted(24, "[24],[24],[24]"));
        String bimodal = time("a", 100, gc.formatted(32, "[24],[48],[24]"));
        String doubled = time("a", 100, gc.formatted(48, "[48],[48],[48]"));
        compare(steady, doubled).assertIs(1, "allocates", "24.0 to 48.0");
        compare(steady, doubled, "--threshold", "150").assertIs(0, "same");
        compare(steady, bimodal).assertIs(0, "same");
        compare(bimodal, doubled).assertIs(0, "same");
        compare(doubled, steady).assertIs(0, "same");

        String clean = time("a", 100, gc.formatted(0, "[0],[0],[0]")), mostly = clean + "," + steady + "," + steady;
        compare(clean, mostly).assertIs(1, "0 to 24.0");
        compare(mostly, steady).assertIs(0, "same");
        assertThat(compare(steady, time("a", 100, "")).err()).contains("allocation is not checked, as only");
    }

    /** JMH's histograms take 100 to 200 KB an iteration, which at 20 µs an operation is 2 to 4 bytes of each. */
    @Test
    void sampleModeGatesAllocationAboveItsHistograms() throws IOException {
        String result =
                ("{'benchmark':'a','mode':'sample','measurementTime':'1 s','primaryMetric':{'scoreUnit':'us/op',"
                                + "'rawDataHistogram':[[[[20,9]]],[[[20.1,9]]],[[[20.2,9]]]]},"
                                + "'secondaryMetrics':{'gc.alloc.rate.norm':{'score':%s}}}")
                        .replace('\'', '"');
        compare(result.formatted(2), result.formatted(4.5)).assertIs(0, "same", "0 to 0");
        compare(result.formatted(4.5), result.formatted(20)).assertIs(1, "allocates");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jmh-one-fork           | 1 | slower: weaker evidence, from the iterations of one fork | 3.01
            jmh-allocation-grows   | 1 | allocates                                                | 24.0 to 2,400
            jmh-two-jdks-joined    | 1 | 1 slower, 1 same                                         | 1.50
            jmh-batch-size-changed | 0 | 1 same                                                   | 1.00
            jmh-graal-against-c2   | 2 | the compiler differs                                     | -XX:+UseJVMCICompiler
            jmh-version-changed    | 2 | single shot                                              | 1.34
            kotlinx-ops-per-sec    | 1 | slower                                                   | 2.00
            """)
    void theHardPairsGetTheirVerdicts(String name, int exit, String verdict, String detail) {
        Path pairs = Path.of("src/test/resources");
        Outcome.of("compare", pairs.resolve(name + ".old.json"), pairs.resolve(name + ".new.json"))
                .assertIs(exit, verdict, detail);
    }

    @Test
    void badFilesAreRefusedByName() throws IOException {
        String text = "[" + time("a", 1, "") + "]";
        Path good = file("\uFEFF" + text.replace(",", ",\r\n") + "\r\n");
        Outcome.of("compare", good, good).assertIs(0, "same");
        for (int length = 0; length < text.length(); length += 7) {
            Path cut = file(text.substring(0, length));
            Outcome.of("compare", good, cut).assertIs(2, cut.toString(), length == 0 ? "empty" : "truncated");
        }
        Outcome.of("compare", good, file("[]")).assertIs(2, "empty");
        Outcome.of("compare", good, file("{}")).assertIs(2, "not a list");
        Outcome.of("compare", good, file(text.replace("1.01", "\"NaN\""))).assertIs(2, "not a positive number");
        Outcome.of("compare", good, file(text.replace("ns/op", "ops/s"))).assertIs(2, "unit");
        Outcome.of("compare", good, folder.resolve("absent")).assertIs(2, "no such file");
    }

    @Test
    void namesStayText() throws IOException {
        String hostile = time("a|b`\\n\\u001b[2J<img src=x>@all", 1, "");
        assertThat(compare(hostile, hostile).out())
                .contains("<U+000A><U+001B>[2J")
                .doesNotContain("\u001b");
        assertThat(compare(hostile, hostile, "--format", "markdown").out())
                .contains("| `` a\\|b`<U+000A><U+001B>[2J<img src=x>@all (avgt) `` |");
    }

    @Test
    @Tag("slow")
    void realOutputIsReadInEveryMode() throws IOException, RunnerException {
        Path output = folder.resolve("real.json");
        var runs = new Runner(new OptionsBuilder()
                        .include("Variants.text$")
                        .param("value", "a")
                        .mode(Mode.All)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .forks(2)
                        .warmupIterations(0)
                        .measurementIterations(2)
                        .measurementTime(TimeValue.milliseconds(20))
                        .addProfiler("gc")
                        .resultFormat(ResultFormatType.JSON)
                        .result(output.toString())
                        .output(folder.resolve("log").toString())
                        .build())
                .run();
        Map<Key, Measurement> read =
                Matching.of(JmhFile.read(output), List.of(), Set.of()).before();
        assertThat(read.keySet()).extracting(Key::mode).containsExactlyInAnyOrder("thrpt", "avgt", "sample", "ss");
        read.forEach((key, measurement) -> {
            var run = runs.stream()
                    .filter(one -> one.getParams().getMode().shortLabel().equals(key.mode()))
                    .findFirst()
                    .orElseThrow();
            var first = run.getBenchmarkResults()
                    .iterator()
                    .next()
                    .getIterationResults()
                    .iterator()
                    .next();
            double score = first.getPrimaryResult().getScore();
            assertThat(measurement.forks()).hasSize(2);
            assertThat(measurement.forks().get(0).get(0))
                    .isCloseTo(key.mode().equals("thrpt") ? 1 / score : score, withinPercentage(1e-6));
            assertThat(measurement.allocation().forks()).hasSize(2).allMatch(Double::isFinite);
        });
        Outcome.of("compare", output, output).assertIs(0, "Passed");
        // A key that a later JMH adds has to be given a meaning.
        for (Object result : JSON.std.listFrom(output.toFile())) {
            assertThat(((Map<?, ?>) result).keySet().stream().map(String::valueOf))
                    .containsExactlyInAnyOrderElementsOf(SettingsTest.KEYS);
        }
    }
}
