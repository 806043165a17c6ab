package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Intervals, acceleration and kernels on the command line. */
class MethodsTest {
    @TempDir
    Path folder;

    /** The label is a parabola in column 1 and a line in column 2. Columns 4 and 5 are one and the same. */
    private Path rows() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 1200; i++) {
            double a = random.nextDouble(-2, 2), b = random.nextDouble(0, 100), c = random.nextDouble();
            text.append(a * a + b / 50 + " 1:" + a + " 2:" + b + " 4:" + c + " 5:" + c + "\n");
        }
        return Files.writeString(folder.resolve("rows"), text);
    }

    @Test
    void intervalsAreIndexedByFeatureAndShownAgain() throws IOException {
        Path model = folder.resolve("model");
        Run run = Run.of("train", rows(), "--loss", "squared", "--intervals", "--stream", "--json", "--model", model);
        List<?> errors = (List<?>) run.get("standardErrors");
        assertThat(errors.stream().map(error -> error != null)).containsExactly(false, true, true, false, false, false);
        assertThat((Double) ((List<?>) run.get("weights")).get(2)).isCloseTo(0.02, within(3 * (Double) errors.get(2)));
        assertThat(run.number("interceptStandardError")).isBetween(0.05, 0.15);
        assertThat(run.err()).contains("no interval for columns 4, 5");
        Run shown = Run.of("show", model, "--json");
        for (String key : List.of("weights", "standardErrors", "intercept", "interceptStandardError", "warnings")) {
            assertThat(shown.get(key)).isEqualTo(run.get(key));
        }
        assertThat(Run.of("show", model).out())
                .contains("95% interval", "columns 4, 5")
                .containsPattern("\\n +2 .* to 0.02")
                .containsPattern("\\n +5 .* none");
    }

    @Test
    void predictNeedsNoOptionsForAKernel() throws IOException {
        Path model = folder.resolve("model"), rows = rows();
        Run run = Run.of(
                "train",
                rows,
                "--loss",
                "squared",
                "--kernel",
                "rbf",
                "--kernel-features",
                100,
                "--bandwidth",
                "auto",
                "--json",
                "--model",
                model);
        assertThat(run.number("train.r2")).isGreaterThan(0.99);
        assertThat(run.number("features")).isEqualTo(6);
        Run shown = Run.of("show", model, "--json");
        assertThat(shown.number("bandwidth")).isEqualTo(run.number("bandwidth"));
        assertThat(shown.number("kernelFeatures")).isEqualTo(100);
        Run predicted =
                Run.of("predict", model, Files.writeString(folder.resolve("new"), "1:1 2:50 4:0.5 5:0.5 9:1\n"));
        assertThat(Double.parseDouble(predicted.out())).isCloseTo(2, within(0.1));
        Run.of("show", model, "--format", "liblinear").assertRefused("kernel");
    }

    @Test
    void accelerationReportsBothSteps() throws IOException {
        Path model = folder.resolve("model");
        Run run = Run.of(
                "train",
                rows(),
                "--loss",
                "squared",
                "--accelerate",
                "--step",
                0.05,
                "--average-from",
                20,
                "--json",
                "--model",
                model);
        assertThat(run.number("momentumStep")).isCloseTo(0.01, within(1e-15));
        assertThat(Run.of("show", model, "--json").get("average")).isEqualTo("linear from step 20");
    }

    @Test
    void optionsThatDoNotGoTogetherAreNamed() throws IOException {
        Path rows = rows();
        Run.of("train", rows, "--accelerate").assertRefused("squared with acceleration");
        Run.of("train", rows, "--bandwidth", "auto").assertRefused("--kernel", "--bandwidth");
        Run.of("train", rows, "--kernel-features", 5).assertRefused("kernel features");
        Run.of("train", rows, "--kernel", "rbf", "--bandwidth", "wide").assertRefused("--bandwidth is 'wide'");
        Run.of("train", "-", "--stream", "--intervals").assertRefused("read only once", "--intervals");
    }
}
