package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that do not quite go together, and what a report says to repeat a fit. */
class TestFileTest {
    @TempDir
    Path folder;

    private static Path stored(String name) throws URISyntaxException {
        return Path.of(TestFileTest.class.getResource("/inputs/" + name + ".gz").toURI());
    }

    /** Each row's label is its number modulo the classes, and its first value is near that. */
    private Path rows(String name, int size, int classes, int firstIndex, String more) throws IOException {
        SplittableRandom random = new SplittableRandom(size);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < size; i++) {
            text.append(i % classes + " " + firstIndex + ":" + (i % classes + 0.4 * random.nextGaussian()) + " "
                    + (firstIndex + 1) + ":" + random.nextGaussian() + "\n");
        }
        return Files.writeString(folder.resolve(name), text + more);
    }

    @Test
    void anUnseenLabelCountsAsWrongAndIsNamed() throws Exception {
        Run run = Run.of("train", stored("gaps-and-singleton"), "--test", stored("gaps-and-singleton.t"), "--json");
        assertThat(run.number("test.accuracy")).isBetween(0.5, 0.98);
        assertThat(run.err()).contains("the label 2 never occurs", "count as wrong");
        for (int classes = 2; classes < 4; classes++) {
            for (String how : List.of("--seed=0", "--stream")) {
                Path train = rows("train", 200, classes, 1, "");
                Run clean = Run.of("train", train, "--test", rows("test", 99, classes, 1, ""), how, "--json");
                Run odd = Run.of("train", train, "--test", rows("test", 99, classes, 1, "9 1:0\n"), how, "--json");
                assertThat(odd.number("test.accuracy")).isCloseTo(0.99 * clean.number("test.accuracy"), within(1e-12));
                assertThat(odd.number("test.loss")).isEqualTo(clean.number("test.loss"));
                assertThat(odd.get("warnings").toString()).contains("line 100: the label 9");
            }
        }
    }

    @Test
    void filesThatCountFromDifferentIndicesAreRefused() throws Exception {
        Run.of("train", stored("one-based"), "--test", stored("zero-based"))
                .assertRefused("zero-based.gz seems zero-based");
        Path low = rows("low", 80, 2, 0, ""), high = rows("high", 90, 2, 1, "");
        Run.of("train", low, "--test", high).assertRefused("low seems zero-based");
        Run.of("train", high, "--test", low, "--stream").assertRefused("low seems zero-based");
        assertThat(Run.of("train", high, "--test", rows("stray", 90, 2, 1, "1 0:1\n"))
                        .exit())
                .isZero();
    }

    @Test
    void aHeaderLineIsNamed() throws Exception {
        Run.of("train", stored("file-header")).assertRefused("line 1", "header");
        Run.of("train", Files.writeString(folder.resolve("rows"), "# counts\r\n2 1\r\n\r\n1 1:2\r\n0 1:1\r\n"))
                .assertRefused("line 2", "header");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--seed 4",
                "--loss huber(0.5) --l1 0.01",
                "--loss hinge --threads 2",
                "--step 0.1 --no-intercept --class-weight 0=2,1=3",
                "--stream"
            })
    void theReportedFlagsRepeatAFit(String flags) throws IOException {
        Path rows = rows("rows", 300, 2, 1, "");
        Run first = Run.of(Stream.concat(Stream.of("train", rows, "--json"), Stream.of(flags.split(" ")))
                .toArray());
        Run again = Run.of(Stream.concat(Stream.of("train", rows, "--json"), ((List<?>) first.get("repeat")).stream())
                .toArray());
        assertThat(first.get("stepChosen")).isEqualTo(!flags.contains("--step"));
        for (String key : List.of("train", "step", "l2", "passes", "repeat")) {
            assertThat(again.get(key)).isEqualTo(first.get(key));
        }
    }

    @Test
    void aResumedModelKeepsItsClassWeightsAndTakesAThirdClass() throws IOException {
        Path model = folder.resolve("model"), rows = rows("rows", 300, 2, 1, "");
        double weighted = Run.of("train", rows, "--class-weight", "0=20", "--model", model, "--json")
                .number("train.loss");
        assertThat(Run.of("train", rows, "--resume", model, "--json").number("train.loss"))
                .isCloseTo(weighted, withinPercentage(5));
        assertThat(weighted).isGreaterThan(1.5 * Run.of("train", rows, "--json").number("train.loss"));
        assertThat(Run.of("train", rows("more", 300, 3, 1, ""), "--resume", model, "--json")
                        .get("labels"))
                .isEqualTo(List.of("0", "1", "2"));
    }

    @Test
    void softmaxHasIntervalsForEachClass() throws IOException {
        Path model = folder.resolve("model");
        Run run = Run.of("train", rows("rows", 300, 3, 1, ""), "--intervals", "--model", model, "--json");
        assertThat((List<?>) run.get("standardErrors"))
                .hasSize(3)
                .isEqualTo(Run.of("show", model, "--json").get("standardErrors"));
        assertThat(Run.of("show", model).out()).contains("class 2", "95% interval");
    }
}
