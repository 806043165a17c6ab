package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** C2 inlines only short methods. Some of ours must be, and some must not. */
@Tag("once")
class InliningTest {
    /** HotSpot's default {@code FreqInlineSize} on x86-64 and AArch64. */
    private static final int MOST_BYTES = 325;

    /** Steps wait for each other, and only inlining keeps the numbers between their parts in registers. */
    @ParameterizedTest
    @CsvSource({
        "LaneStepSimdFma, score",
        "SigmoidSimdFma, derivatives",
        "LaneStepSimdFma, move",
        "DoubleDenseSimdFma, axpy",
        "DoubleDenseSimdFma, update"
    })
    void eachPartOfAStepIsSmallEnoughToInline(String type, String method) throws Exception {
        assertThat(methods(folder().resolve(type + ".class"))
                        .filter(code -> code.get(0).contains(" " + method + "(")))
                .singleElement()
                .satisfies(code -> assertThat(bytes(code)).isLessThanOrEqualTo(MOST_BYTES));
    }

    /** A caller that inlines several sweeps can run out of room, and box. */
    @Test
    void theBuildPadsASweepThatIsNotMarked() throws Exception {
        assertThat(methods(folder().resolve("DoubleSparseSimdFma.class"))
                        .filter(code -> code.get(0).contains(" update(")))
                .singleElement()
                .satisfies(code -> assertThat(bytes(code)).isGreaterThan(MOST_BYTES));
    }

    /** Inlined late in a user's large method, {@code lane(i)} may box. */
    @Test
    void noMethodThatTakesALaneCanBeInlined() throws Exception {
        try (Stream<Path> files = Files.list(folder())) {
            assertThat(files.filter(file -> file.toString().endsWith("Fma.class"))
                            .flatMap(InliningTest::methods)
                            .filter(code ->
                                    code.stream().anyMatch(line -> line.matches(".*Vector\\.(lane|withLane):.*"))))
                    .hasSizeGreaterThan(20)
                    .allSatisfy(code -> assertThat(bytes(code)).as(code.get(0)).isGreaterThan(MOST_BYTES));
        }
    }

    private static Path folder() throws Exception {
        return Path.of(Objects.requireNonNull(Lanes.class.getResource("Lanes.class"))
                        .toURI())
                .getParent();
    }

    /** Each method's lines in javap's listing. */
    private static Stream<List<String>> methods(Path file) {
        StringWriter listing = new StringWriter();
        ToolProvider.findFirst("javap")
                .orElseThrow()
                .run(new PrintWriter(listing), new PrintWriter(listing), "-p", "-c", file.toString());
        return Stream.of(listing.toString().split("\\R\\R"))
                .map(method -> method.lines().filter(line -> !line.equals("}")).toList());
    }

    private static int bytes(List<String> code) {
        String last = code.get(code.size() - 1);
        assertThat(last).matches(" *\\d+: (\\w?return|goto .*)");
        return Integer.parseInt(last.substring(0, last.indexOf(':')).strip()) + 1;
    }
}
