package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the answers of exact solvers on public data. */
@EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
@Tag("slow")
class RealDataTest {
    private static Path data(String name) {
        return Path.of(System.getenv("LOCKSTEP_DATA"), name);
    }

    @Test
    void covertypeComesCloseToItsOptimum() throws IOException {
        Run run = Run.of("train", data("covtype.libsvm.binary.xz"), "--json");
        assertThat(run.get("backend.name")).isEqualTo("vector");
        assertThat(run.number("train.loss")).isBetween(0.5134857, 1.001 * 0.5134858);
        assertThat(run.number("passes")).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"a9a.gz, 0.3244130", "reuters_moneyfx.train.gz, 0.0800040"})
    void penalisedObjectivesComeWithinHalfAPercent(String name, double exact) throws IOException {
        Run run = Run.of("train", data(name), "--l2", "1e-4", "--scale", "none", "--passes", "100", "--json");
        assertThat(run.number("train.loss") + run.number("penalty")).isBetween(exact - 1e-7, 1.005 * exact);
    }

    @ParameterizedTest
    @CsvSource({"a9a.gz, a9a.t.gz, 0.32370", "reuters_moneyfx.train.gz, reuters_moneyfx.test.gz, 0.06877"})
    void testLossesComeWithinOnePercentOfATunedSolver(String train, String test, double exact) throws IOException {
        Run run = Run.of("train", data(train), "--test", data(test), "--json");
        assertThat(run.number("test.loss")).isLessThan(1.01 * exact);
        assertThat(run.get("converged")).isEqualTo(true);
        assertThat(run.get("warnings")).isEqualTo(List.of());
    }

    /** scikit-learn's multinomial regression has at best 0.8036 and 0.8827 there, at two different penalties. */
    @Test
    void twentyNewsgroupsComeOutBetterThanATunedSolver(@TempDir Path folder) throws IOException {
        List<String> lines;
        try (InputStream in = new GZIPInputStream(Files.newInputStream(data("news20.gz")))) {
            lines = new String(in.readAllBytes(), UTF_8).lines().toList();
        }
        Map<Boolean, List<String>> held = IntStream.range(0, lines.size())
                .boxed()
                .collect(Collectors.partitioningBy(
                        i -> i % 7 == 6, Collectors.mapping(lines::get, Collectors.toList())));
        Run run = Run.of(
                "train",
                Files.write(folder.resolve("train"), held.get(false)),
                "--test",
                Files.write(folder.resolve("test"), held.get(true)),
                "--json");
        assertThat(run.number("test.accuracy")).isGreaterThan(0.8036);
        assertThat(run.number("test.loss")).isLessThan(0.8827);
    }

    @Test
    void aTinyStepOnAdultIsReported() throws IOException {
        Run run = Run.of("train", data("a9a.gz"), "--step", "0.00001", "--passes", "1", "--json");
        assertThat(run.get("converged")).isEqualTo(false);
        assertThat(run.get("warnings").toString()).contains("has not converged");
        assertThat(run.err()).contains("warning: training has not converged");
    }

    @ParameterizedTest
    @CsvSource({"abalone, 2.19751", "cpusmall.gz, 9.81661"})
    void regressionsComeWithinAThousandthOfLeastSquares(String name, double exact) throws IOException {
        assertThat(Run.of("train", data(name), "--loss", "squared", "--json").number("train.rmse"))
                .isBetween(exact - 1e-5, 1.001 * exact);
    }

    @Test
    void covertypeInItsOwnOrderIsFoundToDrift() {
        assertThat(Run.of("train", data("covtype.libsvm.binary.xz"), "--stream").err())
                .contains("sorted or drifting");
    }

    @Test
    void otherProgramsTestFilesAreReadAsTheyMeanThem() throws IOException {
        assertThat(rowsOf("svmlight_classification.txt")).isEqualTo(6);
        assertThat(rowsOf("svmlight_invalid_order.txt")).isEqualTo(1);
        assertThat(rowsOf("test-1.libsvm")).isEqualTo(9);
        assertThat(rowsOf("sample_libsvm_data.txt")).isEqualTo(100);
        Run.of("train", data("format/svmlight_invalid.txt")).assertRefused("line 1", "label", "not a number");
        Run.of("train", data("format/svmlight_multilabel.txt")).assertRefused("multi-label");
    }

    private static double rowsOf(String name) throws IOException {
        return Run.of("train", data("format/" + name), "--loss", "squared", "--json")
                .number("rows");
    }
}
