package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Objects;
import java.util.spi.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Steps wait for each other, and only inlining keeps the numbers between their parts in registers. */
class InliningTest {
    /** HotSpot's default {@code FreqInlineSize} on x86-64 and AArch64. */
    private static final int MOST_BYTES = 325;

    @ParameterizedTest
    @CsvSource({"LaneStepSimd, score", "SigmoidSimd, slopes", "LaneStepSimd, move", "DoubleDenseRowSimd, update"})
    void eachPartOfAStepIsSmallEnoughToInline(String type, String method) {
        String file =
                Objects.requireNonNull(Lanes.class.getResource(type + ".class")).toString();
        StringWriter listing = new StringWriter();
        ToolProvider.findFirst("javap")
                .orElseThrow()
                .run(new PrintWriter(listing), new PrintWriter(listing), "-c", file);
        List<String> code = listing.toString()
                .lines()
                .dropWhile(line -> !line.contains(" " + method + "("))
                .takeWhile(line -> !line.isBlank() && !line.equals("}"))
                .toList();
        String last = code.get(code.size() - 1);
        assertThat(last).endsWith("return");
        assertThat(Integer.parseInt(last.substring(0, last.indexOf(':')).strip()) + 1)
                .isLessThanOrEqualTo(MOST_BYTES);
    }
}
