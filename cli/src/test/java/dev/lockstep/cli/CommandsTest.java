package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
    private static final String ROWS = "2 1:-1 2:0.5\n4 1:1\n2 1:-2 3:1\n4 1:0.5 2:1\n2 1:0.7\n".repeat(20);

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void infoAndDemoRunOnTheVectorBackEnd() {
        assertThat(Run.of("info").out()).contains("back end  vector");
        assertThat(Run.of("demo").out())
                .contains("Back end: vector", "last iterate")
                .containsPattern("differ by \\d\\.\\de-1\\d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bzip2", "xz"})
    void archivesGiveThePlainResultUnlessTruncated(String format) throws IOException {
        Path archive = folder.resolve("archive");
        try (OutputStream out =
                new CompressorStreamFactory().createCompressorOutputStream(format, Files.newOutputStream(archive))) {
            out.write(ROWS.getBytes(UTF_8));
        }
        assertThat(Run.of("train", archive, "--json").get("train"))
                .isEqualTo(Run.of("train", file("plain", ROWS), "--json").get("train"));
        byte[] whole = Files.readAllBytes(archive);
        for (int length : new int[] {8, whole.length / 2, whole.length - 3}) {
            Files.write(archive, Arrays.copyOf(whole, length));
            Run.of("train", archive).assertRefused(archive + ", line ", "truncated");
        }
    }

    @Test
    void featuresThatOnlyTheTestFileHasCountAsZero() throws IOException {
        Path train = file("train", ROWS);
        Run run = Run.of("train", train, "--test", file("test", ROWS.replace("\n", " 90:5\n")), "--json");
        assertThat(run.get("test")).isEqualTo(run.get("train"));
        assertThat(run.number("rows")).isEqualTo(100);
    }

    @Test
    void badInputGetsOneLineAndExitTwo() throws IOException {
        Path train = file("train", ROWS);
        Run.of("train", folder.resolve("absent")).assertRefused("absent: no such file");
        Run.of("train", folder).assertRefused(folder.toString(), "directory");
        Run.of("train").assertRefused("FILE");
        Run.of("train", train, "--loss", "cubic").assertRefused("--loss", "cubic");
        Run.of("train", train, "--step", "big").assertRefused("auto or a number");
        Run.of("train", train, "--step", "1", "--l2", "1").assertRefused("below 1");
        Run.of("train", train, "--average", "exponential").assertRefused("--forget");
        Run.of("train", train, "--loss", "squared", "--step", "100").assertRefused("diverged at step", "smaller step");
        Run.of("train", train, "--test", file("test", "2\n\n3 1:1\n")).assertRefused("test, line 3", "label 3 never");
        Run.of("train", file("three", ROWS + "7 1:1\n")).assertRefused("three", "(2, 4, 7)", "--positive LABEL");
    }
}
