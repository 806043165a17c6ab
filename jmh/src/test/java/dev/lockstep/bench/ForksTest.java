package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForksTest {
    @Test
    void aFailedForkNamesWhatItThrew(@TempDir Path out) throws IOException {
        Forks forks = new Forks(out, true);
        Job job = Job.of(GridBenchmark.class, "pass", "cell", "nonsense");
        assertThatIOException()
                .isThrownBy(() -> forks.run(job, 0))
                .withMessageContainingAll("grid/nonsense failed", "'nonsense' is no cell", "jmh.log");
    }
}
