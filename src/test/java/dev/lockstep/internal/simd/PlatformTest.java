package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.lockstep.kernel.Backend;
import java.util.HashMap;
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
        String suffix = !backend.isVector() ? "" : backend.fma() ? "Simd" : "SimdNoFma";
        assertThat(DoubleDense.SWEEPS.getClass()).hasToString(DoubleDense.class + suffix);
        assertThat(FloatDense.SWEEPS.getClass()).hasToString(FloatDense.class + suffix);
        assertThat(DoubleDenseQuad.SWEEPS.getClass()).hasToString(DoubleDenseQuad.class + suffix);
        assertThat(FloatDenseQuad.SWEEPS.getClass()).hasToString(FloatDenseQuad.class + suffix);
        assertThat(DoubleLanes.SWEEPS.getClass()).hasToString(DoubleLanes.class + suffix);
        assertThat(FloatLanes.SWEEPS.getClass()).hasToString(FloatLanes.class + suffix);
        assertThat(LaneStep.SWEEPS.getClass()).hasToString(LaneStep.class + suffix);
        assertThat(Sigmoid.SWEEPS.getClass()).hasToString(Sigmoid.class + suffix);
        DoubleDenseWeights doubles = new DoubleDenseWeights(2 * DoubleDenseWeights.L);
        FloatDenseWeights floats = new FloatDenseWeights(2 * FloatDenseWeights.L);
        assertThat(DoubleDensePair.of(doubles).getClass()).hasToString(DoubleDensePair.class + suffix);
        assertThat(FloatDensePair.of(floats).getClass()).hasToString(FloatDensePair.class + suffix);
        assertThat(DoubleDenseRow.of(doubles).getClass().isHidden()).isEqualTo(backend.isVector());
        assertThat(FloatDenseRow.of(floats).getClass().isHidden()).isEqualTo(backend.isVector());
        assertThat(DoubleDenseLag.of(doubles, Slope.HINGE).isPresent()).isEqualTo(backend.isVector());
        assertThat(FloatDenseLag.of(floats, Slope.HINGE).isPresent()).isEqualTo(backend.isVector());
        suffix = backend.bits() == 128 ? suffix : "";
        assertThat(DoubleSparse.SWEEPS.getClass()).hasToString(DoubleSparse.class + suffix);
        assertThat(FloatSparse.SWEEPS.getClass()).hasToString(FloatSparse.class + suffix);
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
