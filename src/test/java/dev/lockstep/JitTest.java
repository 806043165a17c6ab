package dev.lockstep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs last, when the other tests have polluted the JIT's profiles. A JIT cliff shows as boxed vectors. */
@Order(Integer.MAX_VALUE)
class JitTest {
    @Test
    @Tag("slow")
    void noKernelAllocatesOnceWarm() {
        assertThat(Workloads.warm(Workloads.all())).isEmpty();
    }

    @Test
    @Tag("histories")
    void noHistoryLeavesAKernelAllocating() throws IOException {
        Map<JitHistory, Process> children = new EnumMap<>(JitHistory.class);
        for (JitHistory history : JitHistory.values()) {
            children.put(history, Jvm.start(history.flags(), JitHistory.class, history.name()));
        }
        for (JitHistory history : JitHistory.values()) {
            assertThat(linesOf(children.get(history))).as(history.name()).contains("allocating {}");
        }
    }

    @Test
    void theProbeSeesAllocation() {
        assertThat(Workloads.bytesAllocatedBy(() -> System.identityHashCode(new long[100])))
                .isGreaterThanOrEqualTo(800);
    }

    @Test
    @Tag("histories")
    void coldAndWarmGiveTheSameBits() throws IOException {
        List<String> lines = linesOf(Jvm.start(List.of(), Workloads.class));
        List<String> here = Workloads.all().entrySet().stream()
                .map(entry -> entry.getKey() + " " + entry.getValue().getAsLong())
                .toList();
        assertThat(lines).contains("allocating {}");
        assertThat(after("cold ", lines)).isEqualTo(after("warm ", lines)).isEqualTo(here);
    }

    private static List<String> linesOf(Process child) throws IOException {
        return new String(child.getInputStream().readAllBytes(), UTF_8).lines().toList();
    }

    private static List<String> after(String prefix, List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }
}
