package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ReproduceTest {
    @TempDir
    Path folder;

    @Test
    void everyClaimHoldsOnASmallSeededRun() throws IOException {
        Run run = Run.of("reproduce", "--steps", "6000000", "--seeds", "2", "--out", folder, "--json");
        assertThat(run.exit()).as(run.out()).isZero();
        assertThat((List<?>) run.get("claims")).hasSize(20);
        assertThat(folder.toFile().list()).hasSize(9);
    }

    @Test
    void aRunTooShortForTheTheoryExitsOne() {
        Run run = Run.of("reproduce", "--steps", "10000", "--seeds", "1", "--out", folder);
        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out()).containsPattern("richardson 3's .* NO");
    }
}
