package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClicksTest {
    private static final int EVENTS = 3000;
    private static final Clicks CLICKS = new Clicks(EVENTS, 1);

    @Test
    void withNoPenaltyTheRivalTakesOurSteps() {
        Sgd sgd = Clicks.sparse(0.1, 0);
        ClickLearner rival = ClickLearner.ftrl(0.1, 0, true);
        for (int event = 0; event < EVENTS; event++) {
            assertThat(rival.step(CLICKS, event)).isCloseTo(sgd.step(CLICKS.view(event, new Row())), within(1e-10));
        }
    }

    @Test
    void bothFormsOfTheRivalThresholdAlike() {
        ClickLearner one = ClickLearner.named("ftrl"), other = ClickLearner.named("ftrlBranchless");
        assertThat(one.pass(CLICKS, 0, EVENTS)).isCloseTo(other.pass(CLICKS, 0, EVENTS), within(1e-8));
        assertThat(one.model().nonZeroFeatures())
                .isEqualTo(other.model().nonZeroFeatures())
                .hasSizeBetween(10, 1000);
    }

    @Test
    @Tag("slow")
    void theStudyRuns(@TempDir Path folder) throws IOException {
        ClickStudy study = new ClickStudy(EVENTS, folder);
        assertThat(study.calls() + "\n" + study.saving() + study.quality())
                .contains("l1Publishing", "retake", "held-out loss");
        study.export();
        assertThat(Files.readAllLines(folder.resolve("clicks.train"))).hasSize(EVENTS);
    }
}
