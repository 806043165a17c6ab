package dev.lockstep.data;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class LibSvmTest {
    private static Rows read(byte[] text) throws IOException {
        try (LibSvm reader = LibSvm.open(new ByteArrayInputStream(text), "in.txt", LibSvm.DEFAULT_MAX_INDEX)) {
            return reader.readAll();
        }
    }

    private static Rows read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1 0:0.5 3:-20\n-1\n1 2:1\n",
                "1 0:0.5 3:-20\r\n-1\r\n1 2:1\r\n",
                "1 0:0.5 3:-20\r-1\r1 2:1\r",
                "\uFEFF1 0:0.5 3:-20\n-1\n1 2:1\n",
                "  1\t0:0.5    3:-20 \t\n-1 \n1 2:1 \n",
                "\n\n1 0:0.5 3:-20\n \n-1\n1 2:1\n\n",
                "# é, 1:2\n1 0:0.5 3:-20 # x\n-1#y\n1 2:1#z",
                "1 0:0.5 3:-20\n-1\n1 2:1",
                "1 qid:7 0:0.5 3:-20\n-1 qid:7\n1 qid:8 2:1\n",
                "1 3:-20 0:0.5\n-1\n1 2:1\n",
                "+1 0:.5 3:-20.\n-1.0\n1.0 2:+1\n",
                "1e0 0:5E-1 3:-2e+1\n-1\n1 02:1.00000000000000000000\n"
            })
    void everyFormGivesTheCleanResult(String text) throws IOException {
        Rows rows = read(text);
        assertThat(rows.features()).isEqualTo(4);
        assertThat(IntStream.range(0, rows.size()).mapToDouble(rows::label)).containsExactly(1.0, -1.0, 1.0);
        assertThat(IntStream.rangeClosed(0, 3).map(rows::offset)).containsExactly(0, 2, 2, 3);
        assertThat(rows.indices()).containsExactly(0, 3, 2);
        assertThat(rows.doubleValues()).containsExactly(0.5, -20, 1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1 1:NaN|must be finite",
                "1 1:-inf|must be finite",
                "1 1:1e999|must be finite",
                "nan 1:1|must be finite",
                "1 2:1 1:1 2:3|index 2 is repeated",
                "1 -2:1|index -2 is negative",
                "1 1.5:1|not a whole number",
                "1 16777217:1|above the limit of 16777216",
                "1 99999999999999999999999:1|above the limit",
                "1,0 2:2.5|multi-label",
                "1,0.5,3|CSV",
                "age;height|CSV",
                "1 0.5 3|CSV or another table",
                "2:3.5 11:26|label is missing",
                "python 2:2.5|is not a number",
                "1 1:0,5|decimals with a point",
                "1 1:|at index 1, the value is missing",
                "1 1: 2:3|at index 1, the value is missing",
                "1 1: x|'x' is not a number",
                "-1:0.5 2:3|label:weight",
                "1 1:1e|is not a number",
                "1 1:2f|is not a number",
                "1 1:2\u001b[0m|<U+001B>"
            })
    void faultsAreNamedWithFileAndLine(String line, String cause) {
        assertThatExceptionOfType(LibSvmFormatException.class)
                .isThrownBy(() -> read("1 1:1\r\n\n" + line + "\n"))
                .withMessageStartingWith("in.txt, line 3: ")
                .withMessageContaining(cause);
    }

    @Test
    void filesWithoutRowsOrInOtherEncodingsAreRefused() {
        for (String text : new String[] {"", "\n# nothing\n"}) {
            assertThatExceptionOfType(LibSvmFormatException.class)
                    .isThrownBy(() -> read(text))
                    .withMessageContaining("empty");
        }
        assertThatExceptionOfType(LibSvmFormatException.class)
                .isThrownBy(() -> read("1 1:1\n".getBytes(UTF_16)))
                .withMessageContaining("save it as UTF-8");
    }

    @Test
    void numbersAreRoundedAsTheJdkRoundsThem() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        String[] numbers = IntStream.range(0, 200_000)
                .mapToObj(i -> String.format(
                        Locale.ROOT,
                        "%." + random.nextInt(20) + (i % 4 == 0 ? "e" : "f"),
                        random.nextGaussian() * Math.pow(10, random.nextInt(-5, 12))))
                .toArray(String[]::new);
        // One row of several megabytes, between short ones, also makes the buffer grow.
        String row = IntStream.range(0, numbers.length)
                .mapToObj(i -> i + ":" + numbers[i])
                .collect(Collectors.joining(" "));
        Rows rows = read("1\n".repeat(700_000) + "1 " + row + "\n1\n");
        assertThat(rows.size()).isEqualTo(700_002);
        assertThat(IntStream.range(0, numbers.length)
                        .filter(i -> rows.doubleValues()[i] != Double.parseDouble(numbers[i])))
                .isEmpty();
    }

    @Test
    void labelsKeepTheirFirstSpelling() throws IOException {
        try (LibSvm reader = LibSvm.open(new ByteArrayInputStream("+1\n1.0\n-0\n0\n".getBytes(UTF_8)), "in", 1)) {
            reader.readAll();
            assertThat(reader.labels()).containsExactly(new LibSvm.Label(1, "+1", 1), new LibSvm.Label(0, "-0", 3));
        }
    }

    @Test
    void anEndlessLineIsRefusedAtTheLimit() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return '1';
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                Arrays.fill(buffer, offset, offset + length, (byte) '1');
                return length;
            }
        };
        assertThatExceptionOfType(LibSvmFormatException.class)
                .isThrownBy(() -> LibSvm.open(endless, "in", 1).readAll())
                .withMessage("in, line 1: the line is longer than 128 MiB");
    }

    @Test
    void parsingInParallelGivesTheSameRowsAndTheSameFault() throws IOException {
        String text = IntStream.range(0, 300_000)
                .mapToObj(i -> i / 100_000 + " " + i % 977 + ":" + i + "\r\n")
                .collect(Collectors.joining());
        ExecutorService executor = Executors.newFixedThreadPool(3);
        Function<String, LibSvm> open = rows -> LibSvm.open(new ByteArrayInputStream(rows.getBytes(UTF_8)), "in", 1000)
                .threads(3, executor);
        try (LibSvm reader = open.apply(text)) {
            assertThat(Arrays.equals(reader.readAll().doubleValues(), read(text).doubleValues()))
                    .isTrue();
            assertThat(reader.labels()).extracting(LibSvm.Label::line).containsExactly(1L, 100_001L, 200_001L);
            assertThatIOException()
                    .isThrownBy(() -> open.apply(text + "1 x\n" + text + "y\n").readAll())
                    .withMessageContaining("line 300001:");
        } finally {
            executor.shutdown();
        }
    }

    @Test
    @Timeout(60)
    @Tag("slow")
    void aMutatedFileGivesRowsOrOurOwnException() throws IOException {
        byte[] clean =
                "\uFEFF+1 qid:3 1:0.5 7:-2e3 # c\r\n-1 9:1.25E-2 2:4\n\n2\t3:0.12345678901234567890".getBytes(UTF_8);
        byte[] alphabet = "0123456789:.,-+eEq# \t\r\n".getBytes(UTF_8);
        SplittableRandom random = new SplittableRandom(3);
        int refused = 0;
        for (int trial = 0; trial < 10_000; trial++) {
            byte[] mutant =
                    Arrays.copyOf(clean, random.nextInt(4) == 0 ? random.nextInt(1, clean.length) : clean.length);
            for (int changes = random.nextInt(4); changes > 0; changes--) {
                mutant[random.nextInt(mutant.length)] =
                        random.nextInt(4) == 0 ? (byte) random.nextInt() : alphabet[random.nextInt(alphabet.length)];
            }
            try {
                Rows rows = read(mutant);
                assertThat(rows.isOnes() || Arrays.stream(rows.doubleValues()).allMatch(Double::isFinite))
                        .isTrue();
                assertThat(Arrays.stream(rows.indices()).allMatch(index -> index >= 0 && index < rows.features()))
                        .isTrue();
            } catch (LibSvmFormatException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 9000);
    }
}
