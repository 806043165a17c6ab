package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Tag;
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
                .contains("Back end: vector", "last iterate", "extrapolated")
                .containsPattern("differ by \\d\\.\\de-1\\d");
    }

    @Test
    void anL1PenaltyZeroesWeightsAndIsKeptOnResuming() throws IOException {
        Path rows = file("rows", ROWS), model = folder.resolve("model");
        assertThat(Run.of("train", rows, "--json").number("nonZeros")).isGreaterThan(1);
        Run run = Run.of("train", rows, "--l1", "0.15", "--model", model, "--json");
        assertThat(run.number("nonZeros")).isEqualTo(1);
        assertThat(run.get("adaptive")).isEqualTo(true);
        assertThat(Run.of("train", rows, "--resume", model, "--json").number("penalty"))
                .isCloseTo(run.number("penalty"), within(0.01));
        assertThat(Run.of("predict", model, rows).out()).hasLineCount(100);
        assertThat(Run.of("train", rows, "--adaptive", "--stream").out()).contains("adaptive", "non-zero");
        assertThat(Run.of("train", rows, "--l1", "0.1", "--step", "0.1", "--json")
                        .get("adaptive"))
                .isEqualTo(false);
        Run.of("train", rows, "--l1", "0.1", "--richardson", "2").assertRefused("richardson", "l1");
        Run.of("train", rows, "--adaptive", "--decay", "0.5").assertRefused("decay", "adaptive");
        Run.of("train", rows, "--l1", "-1").assertRefused("l1");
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
        Run.of("train", train, "--loss", "cubic").assertRefused("loss", "cubic");
        Run.of("train", train, "--step", "big").assertRefused("auto or a number");
        Run.of("train", train, "--step", "1", "--l2", "1").assertRefused("below 1");
        Run.of("train", train, "--average", "exponential").assertRefused("--forget");
        Run.of("train", train, "--loss", "squared", "--step", "100").assertRefused("diverged at step", "smaller step");
        Run.of("train", train, "--test", file("test", "2\n\n3 1:1\n")).assertRefused("test, line 3", "label 3 never");
        Run.of("train", file("three", ROWS + "7 1:1\n"), "--loss", "logistic")
                .assertRefused("three, line 101", "(2, 4, 7)", "--positive LABEL");
    }

    @Test
    void labelPairsStandardInputAndLocalesGiveOneResult() throws IOException {
        Run clean = Run.of("train", file("clean", ROWS), "--json");
        for (String pair : List.of("0 1", "1 2", "-1 +1.0")) {
            String[] labels = pair.split(" ", -1);
            String text = Pattern.compile("(?m)^[24]")
                    .matcher(ROWS)
                    .replaceAll(label -> labels[label.group().equals("2") ? 0 : 1]);
            assertThat(Run.of("train", file("pair", text), "--json").get("train"))
                    .isEqualTo(clean.get("train"));
        }
        InputStream in = System.in;
        Locale locale = Locale.getDefault();
        try {
            System.setIn(new ByteArrayInputStream(ROWS.getBytes(UTF_8)));
            Locale.setDefault(Locale.forLanguageTag("tr-TR"));
            assertThat(Run.of("train", "-", "--json", "--order", "shuffle", "--loss", "LOGISTIC")
                            .get("train"))
                    .isEqualTo(clean.get("train"));
            assertThat(Run.of("train", folder.resolve("clean"), "--order", "given")
                            .out())
                    .containsPattern("loss \\d\\.\\d+");
        } finally {
            System.setIn(in);
            Locale.setDefault(locale);
        }
    }

    @Test
    void predictAgreesWithTrain() throws IOException {
        Path train = file("train", ROWS.replace("\n4 ", "\n+4.0 "));
        Path model = folder.resolve("model");
        Run trained = Run.of("train", train, "--model", model, "--json");
        Run predicted = Run.of("predict", model, train);
        List<String> truth = Files.readAllLines(train).stream()
                .map(line -> line.split(" ", -1)[0])
                .toList();
        List<String> labels = predicted.out().lines().toList();
        assertThat(IntStream.range(0, 100)
                                .filter(i -> labels.get(i).equals(truth.get(i)))
                                .count()
                        / 100.0)
                .isEqualTo(trained.number("train.accuracy"));
        assertThat(predicted.err()).contains(String.format(Locale.ROOT, "loss %.7g", trained.number("train.loss")));

        double[] scores = numbers(Run.of("predict", model, train, "--scores"));
        double[] probabilities = numbers(Run.of("predict", model, train, "--probabilities"));
        double loss = IntStream.range(0, 100)
                        .mapToDouble(i -> Math.log1p(Math.exp(truth.get(i).equals("2") ? scores[i] : -scores[i])))
                        .sum()
                / 100;
        assertThat(loss).isCloseTo(trained.number("train.loss"), within(1e-14));
        assertThat(Math.log(probabilities[1] / (1 - probabilities[1]))).isCloseTo(scores[1], within(1e-9));
        assertThat(Run.of("predict", model, file("dummies", "0 1:1 99:1\n")).err())
                .contains("no metrics");
        Run.of("predict", train, train).assertRefused("not a Lockstep model");
    }

    private static double[] numbers(Run run) {
        return run.out().lines().mapToDouble(Double::parseDouble).toArray();
    }

    @Test
    void aRunResumesInMemoryOrAsAStream() throws IOException {
        Path train = file("train", ROWS);
        Path model = folder.resolve("model");
        Run whole = Run.of("train", train, "--step", "0.1", "--average", "linear", "--passes", "5", "--json");
        Run.of("train", train, "--step", "0.1", "--average", "linear", "--passes", "2", "--model", model);
        assertThat(Run.of("train", train, "--resume", model, "--step", "0.1", "--passes", "3", "--json")
                        .get("train"))
                .isEqualTo(whole.get("train"));
        Run streamed = Run.of(
                "train", file("wider", ROWS + "4 70:1\n"), "--stream", "--resume", model, "--test", train, "--json");
        assertThat(streamed.number("features")).isEqualTo(71);
        assertThat(streamed.number("test.loss")).isLessThan(Math.log(2));
        Run.of("train", train, "--resume", model, "--loss", "hinge").assertRefused("--loss is hinge", "logistic");
    }

    @Test
    void badOutputPathsAreRefusedBeforeTheDataIsRead() throws IOException {
        Path bad = file("bad", "not rows");
        Run.of("train", bad, "--model", folder.resolve("absent/model")).assertRefused("folder does not exist");
        Run.of("train", bad, "--plot", folder).assertRefused("it is a folder");
        Run.of("train", bad, "--model", bad).assertRefused("it is the data file");
        Run.of("train", "-", "--stream", "--passes", "2").assertRefused("only one pass");
        Run.of("train", file("one", "# c\n3 1:1\n3 2:1\n"), "--stream").assertRefused("one, line 2", "one class only");
    }

    @Test
    void thePlotIsWellFormed() throws Exception {
        Path plot = folder.resolve("plot.svg");
        assertThat(Run.of("train", file("train", ROWS), "--plot", plot, "--threads", "2")
                        .exit())
                .isZero();
        var factory = javax.xml.parsers.DocumentBuilderFactory.newInstance();
        factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
        assertThat(factory.newDocumentBuilder()
                        .parse(plot.toFile())
                        .getElementsByTagName("path")
                        .getLength())
                .isGreaterThan(10);
    }

    @Test
    @Tag("slow")
    void dataTooBigForTheHeapPointsToStreamingWhichThenWorks() throws IOException, InterruptedException {
        Path big = file("big", ROWS.repeat(25_000));
        for (boolean stream : new boolean[] {false, true}) {
            Process java = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx64m",
                            "-Dlockstep.backend=scalar",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Main.class.getName(),
                            "train",
                            big.toString(),
                            "--step=0.01",
                            stream ? "--stream" : "--json")
                    .redirectErrorStream(true)
                    .start();
            String output = new String(java.getInputStream().readAllBytes(), UTF_8);
            assertThat(output).contains(stream ? "2,500,000 rows" : "--stream").doesNotContain("\tat ");
            assertThat(java.waitFor()).isEqualTo(stream ? 0 : 2);
        }
    }
}
