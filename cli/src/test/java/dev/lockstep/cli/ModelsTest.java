package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Many classes, and what becomes of a model once it is saved. */
class ModelsTest {
    @TempDir
    Path folder;

    /** One-based rows, whose label is the one with the highest of some noisy scores. With no labels it is the first score. */
    private Path rows(int size, String... labels) throws IOException {
        SplittableRandom random = new SplittableRandom(labels.length);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < size; i++) {
            double[] x = random.doubles(5, -1, 1).toArray();
            double[] z = IntStream.range(0, Math.max(1, labels.length))
                    .mapToDouble(c -> 3 * x[c] - c + random.nextGaussian())
                    .toArray();
            text.append(labels.length == 0 ? "" + z[0] : labels[SoftmaxLoss.top(z, 0, z.length)]);
            IntStream.range(0, 5)
                    .forEach(j -> text.append(" " + (j + 1) + ":" + (float) (j == 1 ? 100 + 30 * x[j] : x[j])));
            text.append('\n');
        }
        return Files.writeString(folder.resolve("rows" + labels.length), text);
    }

    private Path trained(Path rows, String options) {
        Path model = folder.resolve("model");
        Run run = Run.of(Stream.concat(
                        Stream.of("train", rows, "--model", model),
                        Stream.of(options.split(" ")).filter(it -> !it.isEmpty()))
                .toArray());
        assertThat(run.exit()).as(run.err()).isZero();
        return model;
    }

    private static double[] numbers(String text) {
        return Stream.of(text.strip().split("\\s+"))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    @Test
    void threeLabelsMakeASoftmaxWithAColumnForEachInAscendingOrder() throws IOException {
        Path rows = rows(600, "10", "+2", "-1"), model = trained(rows, "");
        Run run = Run.of("train", rows, "--test", rows, "--json");
        assertThat(run.get("loss")).isEqualTo("softmax");
        assertThat(((Map<?, ?>) run.get("test.classAccuracy")).keySet().toString())
                .isEqualTo("[-1, +2, 10]");
        assertThat(Run.of("train", rows, "--stream").out())
                .contains("softmax of 3 classes", "by class  -1: ")
                .doesNotContain("rmse");
        List<String> labels = Run.of("predict", model, rows).out().lines().toList();
        double[] scores = numbers(Run.of("predict", model, rows, "--scores").out()),
                p = numbers(Run.of("predict", model, rows, "--probabilities").out());
        assertThat(p).hasSize(1800);
        for (int i = 0; i < 600; i++) {
            assertThat(labels.get(i)).isEqualTo(List.of("-1", "+2", "10").get(SoftmaxLoss.top(p, 3 * i, 3)));
            assertThat(Math.log(p[3 * i] / p[3 * i + 2])).isCloseTo(scores[3 * i] - scores[3 * i + 2], within(1e-9));
            assertThat(p[3 * i] + p[3 * i + 1] + p[3 * i + 2]).isCloseTo(1, within(1e-12));
        }
        assertThat(Run.of("train", rows, "--resume", model, "--json").number("train.loss"))
                .isCloseTo(run.number("train.loss"), within(0.01));
        assertThat(Run.of("show", model).out())
                .contains("softmax", "-1, +2, 10", "saved by        Trainer")
                .containsPattern("(?m)^10 +\\S+ +1:\\d");
    }

    @Test
    void measurementsAreRefusedWithAdvice() throws IOException {
        Run.of("train", rows(50)).assertRefused("line 1", "fraction", "--loss squared");
        Path years = Files.writeString(folder.resolve("years"), "1990 1:1\n1991 1:2\n1995 1:3\n1995 1:4\n");
        Run.of("train", years).assertRefused("only once", "--loss squared");
        Run.of("train", years, "--stream").assertRefused("only once", "--loss squared");
        Run.of("train", rows(50), "--l1", "0.1").assertRefused("--loss squared");
        Run.of("train", rows(50, "1", "2", "3"), "--l1", "0.1", "--stream")
                .assertRefused("only two go with l1", "--positive");
        Run.of("train", rows(50, "1", "2", "3"), "--resume", trained(rows(50, "1", "2"), "--loss=hinge"))
                .assertRefused("3 classes", "train anew");
        Run.of("train", years, "--loss", "logistic").assertRefused("3 classes", "--positive", "--loss softmax");
    }

    @Test
    void twoClassesHaveAnAucAndRegressionAnR2() throws IOException {
        Run classes = Run.of("train", rows(300, "0", "1"), "--json");
        assertThat(classes.number("train.auc")).isBetween(classes.number("train.accuracy"), 1.0);
        assertThat(classes.get("train.rmse")).isNull();
        assertThat(Run.of("train", rows(300), "--loss", "squared", "--json").number("train.r2"))
                .isCloseTo(0.75, within(0.05));
        Path one = Files.writeString(folder.resolve("one"), "1 1:1\n");
        assertThat(Run.of("train", rows(300, "0", "1"), "--test", one, "--json").out())
                .contains("\"auc\" : null");
    }

    @Test
    void classWeightsSetTheOddsThatFeaturesLeaveOpen() throws IOException {
        Path rows = Files.writeString(
                folder.resolve("skewed"), ("1 1:1\n".repeat(6) + "2 1:1\n".repeat(3) + "3 1:1\n").repeat(2000));
        Map<String, double[]> wanted = Map.of(
                "--class-weight balanced", new double[] {1.0 / 3, 1.0 / 3, 1.0 / 3},
                "--class-weight balanced --stream", new double[] {1.0 / 3, 1.0 / 3, 1.0 / 3},
                "--class-weight 3=9,1=0.5", new double[] {0.2, 0.2, 0.6},
                "--class-weight balanced --positive 3", new double[] {0.5});
        wanted.forEach((options, p) -> assertThat(
                        numbers(Run.of("predict", trained(rows, options), rows, "--probabilities")
                                .out()
                                .lines()
                                .findFirst()
                                .orElseThrow()))
                .as(options)
                .containsExactly(p, within(0.02)));
        Run.of("train", rows, "--class-weight", "4=2").assertRefused("label 4", "never occurs");
        Run.of("train", rows, "--class-weight", "4=2", "--stream").assertRefused("label 4", "never occurs");
        Run.of("train", rows, "--class-weight", "1:2").assertRefused("LABEL=WEIGHT");
        Run.of("train", rows, "--class-weight", "1=-2").assertRefused("positive");
        Run.of("train", rows, "--class-weight", "1=2,+1=3").assertRefused("twice");
        Run.of("train", rows, "--class-weight", "balanced", "--loss", "squared").assertRefused("--class-weight");
    }

    @Test
    void rowsToPredictNeedNoLabels() throws IOException {
        Path rows = rows(40, "1", "2"), model = trained(rows, "");
        String text = Files.readString(rows),
                wanted = Run.of("predict", model, rows).out();
        for (String start : List.of("", " ", "qid:7 ")) {
            Path bare = Files.writeString(
                    folder.resolve("bare"), text.replaceAll("(?m)^\\S+ ", start).replace("\n", "\r\n"));
            assertThat(Run.of("predict", model, bare)).isEqualTo(new Run(0, wanted, ""));
            Run.of("train", bare).assertRefused("the label is missing");
        }
        Run mixed = Run.of("predict", model, Files.writeString(folder.resolve("mixed"), text.substring(2)));
        assertThat(mixed.out()).isEqualTo(wanted);
        assertThat(mixed.err()).contains("1 of the 40 rows have no label");
    }

    @Test
    void everyFileThatTheLibrarySavesIsShownAndPredicts() throws IOException {
        Path file = rows(60, "-1", "1"), saved = folder.resolve("saved");
        Rows rows = LibSvm.read(file),
                numbered =
                        rows.withLabels(
                                IntStream.range(0, 60).mapToDouble(i -> i % 3).toArray());
        Supplier<Sgd.Builder> builder = () -> Sgd.builder(6).stepSize(StepSize.constant(1e-4));
        Loss own = new Loss() {
            @Override
            public double value(double label, double score) {
                return Loss.hinge().value(label, score);
            }

            @Override
            public double derivative(double label, double score) {
                return Loss.hinge().derivative(label, score);
            }

            @Override
            public boolean isClassification() {
                return true;
            }
        };
        for (Sgd sgd : List.of(
                builder.get().build(),
                builder.get().loss(own).build(),
                Sgd.builder(6).build(),
                Sgd.builder(new Hashing(6, 1))
                        .stepSize(StepSize.constant(0.1))
                        .l1(0.01)
                        .build())) {
            sgd.train(rows);
            sgd.save(saved);
            assertOpens(saved, file, rows, List.of(sgd.model()));
            sgd.model().save(saved);
            assertOpens(saved, file, rows, List.of(sgd.model()));
        }
        Fit fit = Trainer.of(own).train(rows);
        fit.save(saved);
        assertOpens(saved, file, rows, List.of(fit.model()));
        Run.of("show", saved, "--chain", 1).assertRefused("--chain", "Bank");
        Bank bank = Sgd.builder(6)
                .buildBank(List.of(new Chain(StepSize.constant(1e-4), 0), new Chain(StepSize.constant(1e-5), 0)));
        bank.train(rows);
        bank.save(saved);
        assertOpens(saved, file, rows, List.of(bank.model(0)));
        assertThat(Run.of("show", saved, "--chain", 1, "--json").number("intercept"))
                .isEqualTo(bank.model(1).intercept());
        Softmax softmax = builder.get().buildSoftmax(3);
        softmax.train(numbered);
        List<LinearModel> each =
                IntStream.range(0, 3).mapToObj(softmax.model()::model).toList();
        softmax.save(saved);
        assertOpens(saved, file, rows, each);
        softmax.model().save(saved);
        assertOpens(saved, file, rows, each);
        Run.of("show", file).assertRefused("not a Lockstep model");
    }

    private static void assertOpens(Path saved, Path file, Rows rows, List<LinearModel> models) throws IOException {
        double[] scores = IntStream.range(0, rows.size())
                .boxed()
                .flatMapToDouble(i -> models.stream().mapToDouble(model -> model.predict(rows, i)))
                .toArray();
        assertThat(numbers(Run.of("predict", saved, file, "--scores").out())).containsExactly(scores);
        assertThat(Run.of("predict", saved, file).out()).hasLineCount(rows.size());
        assertThat(Run.of("show", saved).out()).contains("largest weights");
        assertThat(numbers(Run.of("show", saved, "--json")
                        .get("weights")
                        .toString()
                        .replaceAll("[\\[\\],]", "")))
                .containsExactly(models.stream()
                        .flatMapToDouble(model -> Arrays.stream(model.weights()))
                        .toArray());
    }

    static Stream<Arguments> kinds() {
        return Stream.of(
                Arguments.of("3 +7", ""),
                Arguments.of("3 +7", "--positive 3"),
                Arguments.of("3 +7", "--loss hinge --no-intercept"),
                Arguments.of("3 +7", "--loss softmax"),
                Arguments.of("5 -1 2 0", ""),
                Arguments.of("", "--loss squared"));
    }

    private Path rowsOf(String labels) throws IOException {
        return rows(200, labels.isEmpty() ? new String[0] : labels.split(" "));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void liblinearPredictsTheSame(String labels, String options) throws IOException {
        Path rows = rowsOf(labels), model = trained(rows, options), out = folder.resolve("out");
        Files.writeString(rows, Files.readString(rows).replaceFirst("\n", " 9:4\n"));
        Path exported = Files.writeString(
                folder.resolve("exported"),
                Run.of("show", model, "--format", "liblinear").out());
        de.bwaldvogel.liblinear.Predict.main(new String[] {"-q", rows.toString(), exported.toString(), out.toString()});
        double[] ours = numbers(Run.of("predict", model, rows).out());
        assertThat(Arrays.stream(ours).distinct().count()).isGreaterThan(1);
        assertThat(numbers(Files.readString(out))).containsExactly(ours, within(1e-5));
    }

    @Test
    void whatLiblinearCannotHoldIsRefused() throws IOException {
        Path zeroBased = Files.writeString(folder.resolve("zero"), "1 0:1\n2 0:-1\n");
        Run.of("show", trained(zeroBased, ""), "--format", "liblinear").assertRefused("feature 0", "counts from 1");
        Run.of("show", trained(rows(40, "0.5", "1"), ""), "--format", "liblinear")
                .assertRefused("0.5", "whole");
        Run rest = Run.of("show", trained(rows(90, "-1", "1", "2"), "--positive 1"), "--format", "liblinear");
        assertThat(rest.out()).contains("label 1 -2\n");
        assertThat(rest.err()).contains("-2 stands for");
    }

    @ParameterizedTest
    @MethodSource("kinds")
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_PYTHON", matches = ".+")
    @Tag("slow")
    void theManualsLinesMakeAScikitLearnModel(String labels, String options) throws IOException {
        Path rows = Files.move(rowsOf(labels), folder.resolve("test.svm")), model = trained(rows, options);
        Files.writeString(
                folder.resolve("model.json"), Run.of("show", model, "--json").out());
        String lines =
                Files.readString(Path.of("../docs/scikit-learn.md")).replaceAll("(?s).*```python\\R(.*?)```.*", "$1");
        boolean chances = labels.length() > 4;
        String printed = "print(*predictions" + (chances ? ", *model.predict_proba(x).ravel())" : ")");
        Process python = new ProcessBuilder(System.getenv("LOCKSTEP_PYTHON"), "-c", lines + printed)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String ours = Run.of("predict", model, rows).out()
                + (chances ? Run.of("predict", model, rows, "--probabilities").out() : "");
        assertThat(numbers(new String(python.getInputStream().readAllBytes(), UTF_8)))
                .containsExactly(numbers(ours), within(1e-9));
    }
}
