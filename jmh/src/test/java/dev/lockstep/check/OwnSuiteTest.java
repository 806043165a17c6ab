package dev.lockstep.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

class OwnSuiteTest {
    @Test
    @Tag("slow")
    void theCheckReadsTheBackEndFromOurCounters(@TempDir Path folder) throws IOException, RunnerException {
        Path output = folder.resolve("real.json");
        new Runner(new OptionsBuilder()
                        .include("PrimitivesBenchmark.sparseDot$")
                        .param("precision", "double")
                        .param("d", "16")
                        .param("contender", "scalar")
                        .forks(1)
                        .warmupIterations(0)
                        .measurementIterations(2)
                        .measurementTime(TimeValue.milliseconds(20))
                        .resultFormat(ResultFormatType.JSON)
                        .result(output.toString())
                        .output(folder.resolve("log").toString())
                        .build())
                .run();
        assertThat(JmhFile.read(output))
                .extracting(result -> result.measurement().backend())
                .containsExactly("vector");
    }
}
