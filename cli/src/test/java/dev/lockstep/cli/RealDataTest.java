package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the answers of exact solvers on public data. */
@EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
class RealDataTest {
    private static Path data(String name) {
        return Path.of(System.getenv("LOCKSTEP_DATA"), name);
    }

    @Test
    void covertypeComesCloseToItsOptimum() throws IOException {
        Run run = Run.of("train", data("covtype.libsvm.binary.xz"), "--json");
        assertThat(run.get("backend.name")).isEqualTo("vector");
        assertThat(run.number("train.loss")).isBetween(0.5134857, 0.5145);
    }

    @ParameterizedTest
    @CsvSource({"a9a.gz, 0.3244130", "reuters_moneyfx.train.gz, 0.0800040"})
    void penalisedObjectivesComeWithinHalfAPercent(String name, double exact) throws IOException {
        Run run = Run.of("train", data(name), "--l2", "1e-4", "--scale", "none", "--passes", "100", "--json");
        assertThat(run.number("train.loss") + run.number("penalty")).isBetween(exact - 1e-7, 1.005 * exact);
    }
}
