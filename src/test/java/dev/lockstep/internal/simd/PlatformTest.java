package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.lockstep.kernel.Backend;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlatformTest {
    /** The build names the back end, as {@code scalar} or {@code vector[-BITS][-nofma]}, and this holds it to that. */
    @Test
    void theExpectedBackendRuns() {
        String expected = System.getProperty("test.backend", "vector");
        Backend backend = Backend.current();
        assertThat(expected).as(backend.reason()).startsWith(backend.name());
        if (expected.matches(".*\\d.*")) {
            assertThat(expected).contains("-" + backend.bits());
        }
        if (expected.endsWith("nofma")) {
            assertThat(backend.fma()).isFalse();
        }
        String suffix = !backend.isVector() ? "" : backend.fma() ? "SimdFma" : "SimdNoFma";
        assertThat(DoubleDense.SWEEPS.getClass()).hasToString(DoubleDense.class + suffix);
        assertThat(FloatDense.SWEEPS.getClass()).hasToString(FloatDense.class + suffix);
        assertThat(DoubleProducts.SWEEPS.getClass()).hasToString(DoubleProducts.class + suffix);
        assertThat(FloatProducts.SWEEPS.getClass()).hasToString(FloatProducts.class + suffix);
        assertThat(DoubleLanes.SWEEPS.getClass()).hasToString(DoubleLanes.class + suffix);
        assertThat(FloatLanes.SWEEPS.getClass()).hasToString(FloatLanes.class + suffix);
        assertThat(LaneStep.SWEEPS.getClass()).hasToString(LaneStep.class + suffix);
        assertThat(Sigmoid.SWEEPS.getClass()).hasToString(Sigmoid.class + suffix);
        assertThat(MixedDense.SWEEPS.getClass()).hasToString(MixedDense.class + suffix);
        assertThat(DoubleDensePair.SWEEPS.getClass()).hasToString(DoubleDensePair.class + suffix);
        assertThat(FloatDensePair.SWEEPS.getClass()).hasToString(FloatDensePair.class + suffix);
        String ofSparse = Lanes.WIDTH == 2 || Runtime.version().feature() >= 25 ? suffix : "";
        assertThat(DoubleSparse.SWEEPS.getClass()).hasToString(DoubleSparse.class + ofSparse);
        assertThat(FloatSparse.SWEEPS.getClass()).hasToString(FloatSparse.class + ofSparse);
        ChainStep step = new ChainStep(1, 0, true, 0, 1, 0, false, 1);
        assertThat(DoubleDenseLag.of(2 * DoubleDenseRow.L, LossKind.HINGE, step) != null)
                .isEqualTo(backend.isVector());
        assertThat(FloatDenseLag.of(2 * FloatDenseRow.L, LossKind.HINGE, step) != null)
                .isEqualTo(backend.isVector());
        assertThat(List.of(
                        DoubleDenseRow.of(16),
                        FloatDenseRow.of(16),
                        MixedDenseRow.of(16),
                        DoubleStep.of(16, 0, 0, LossKind.HINGE),
                        MixedStep.of(16, 0, 0, LossKind.HINGE)))
                .allMatch(sweeps -> sweeps.getClass().isHidden() == backend.isVector());
    }

    @Test
    void eachFallbackGivesItsReasonAndCure() {
        assertThat(choose(null, true, 256, Map.of()).bits()).isEqualTo(256);
        assertScalar(choose(null, false, 256, Map.of()), "was not added", "--add-modules jdk.incubator.vector");
        assertScalar(choose(null, true, 64, Map.of()), "64 bits", "MaxVectorSize");
        assertScalar(choose(null, true, 256, Map.of("TieredStopAtLevel", "3")), "C2", "TieredStopAtLevel");
        assertScalar(choose(null, true, 256, Map.of("UseCompiler", "false")), "C2", "-Xint");
        assertScalar(choose(null, true, 256, Map.of("CompilationMode", "quick-only")), "C2", "quick-only");
        assertScalar(choose("scalar", true, 256, Map.of()), "asks for it", "remove");
    }

    @Test
    void whereVectorsBoxTheyRunOnlyIfForced() {
        Map.of("UseAVX", "0", "UseSVE", "2", "EnableVectorSupport", "false").forEach((flag, value) -> {
            assertScalar(choose(null, true, 128, Map.of(flag, value)), "box", flag);
            assertThat(choose("vector", true, 128, Map.of(flag, value)).bits()).isEqualTo(128);
        });
        assertThat(choose(null, true, 128, Map.of("UseSVE", "0", "UseAVX", "1")).bits())
                .isEqualTo(128);
        assertScalar(choose(null, true, 128, Map.of("architecture", "ppc64le")), "POWER", "=vector");
    }

    @Test
    void aForcedBackendFailsRatherThanFallsBack() {
        assertThatIllegalStateException()
                .isThrownBy(() -> choose("vector", false, 256, Map.of()))
                .withMessageContaining("--add-modules");
        assertThatIllegalStateException()
                .isThrownBy(() -> choose("simd", true, 256, Map.of()))
                .withMessageContaining("scalar or vector");
    }

    private static void assertScalar(Platform platform, String reason, String cure) {
        assertThat(platform.isVector()).isFalse();
        assertThat(platform.reason()).contains(reason);
        assertThat(platform.cure()).contains(cure);
    }

    private static Platform choose(String forced, boolean module, int bits, Map<String, String> changed) {
        Map<String, String> flags =
                new HashMap<>(Map.of("UseCompiler", "true", "TieredCompilation", "true", "TieredStopAtLevel", "4"));
        flags.putAll(changed);
        return Platform.choose(
                forced,
                new Platform.Jvm(
                        name -> module || !name.endsWith("vector"),
                        name -> flags.getOrDefault(name, ""),
                        "mixed mode",
                        flags.getOrDefault("architecture", "amd64"),
                        17,
                        () -> bits));
    }
}
