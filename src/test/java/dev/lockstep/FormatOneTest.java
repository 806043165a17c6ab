package dev.lockstep;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.LinearModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files of format 1, made by the vector back end on JDK 17, must open and go on under every back end and release. */
class FormatOneTest {
    /** Sixty rows of three features, by a formula, so that no generator's algorithm matters. */
    private static Table table() {
        double[][] x = new double[60][3];
        IntStream.range(0, 180).forEach(i -> x[i / 3][i % 3] = (i * i % 17 - 8) / 8.0);
        return new Table(
                        x,
                        IntStream.range(0, 60)
                                .mapToDouble(i -> x[i][0] + i % 3 > 1 ? 1 : -1)
                                .toArray(),
                        new double[60])
                .unweighted();
    }

    private static Recipe recipe() {
        Recipe recipe = new Recipe();
        recipe.l2 = 0.1;
        recipe.average = "linear";
        return recipe;
    }

    private static double[] afterPasses(int passes, double step) {
        Table table = table();
        Literal literal = new Literal(recipe(), 3, step, 0.1);
        IntStream.range(0, 60 * passes).forEach(i -> literal.step(table.x[i % 60], table.labels[i % 60], 1));
        return literal.estimate();
    }

    private static Path fixture(String name) throws java.net.URISyntaxException {
        return Path.of(FormatOneTest.class.getResource("/format-1/" + name).toURI());
    }

    @Test
    void aFitOpensAndResumes() throws Exception {
        Fit fit = Fit.load(fixture("fit.model"));
        assertThat(List.of(fit.className(true), fit.className(false))).containsExactly("+1", "-1");
        assertThat(Table.flat(fit.model())).containsExactly(afterPasses(1, 0.05), within(1e-12));
        LinearModel resumed = Trainer.resuming(fit)
                .average(Average.linear())
                .passes(1)
                .train(table().rows(false, Precision.DOUBLE))
                .model();
        assertThat(Table.flat(resumed)).containsExactly(afterPasses(2, 0.05), within(1e-12));
    }

    @Test
    void aBankOpensAndResumes() throws Exception {
        Bank bank = Bank.load(fixture("bank.model"));
        bank.train(table().rows(true, Precision.DOUBLE));
        for (int k = 0; k < 5; k += 2) {
            assertThat(Table.flat(bank.model(k))).containsExactly(afterPasses(2, 0.05 / (k + 1)), within(1e-12));
        }
    }

    static Set<String> kinds() {
        return FormatOneFiles.KINDS.keySet();
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void aFileOpensPredictsAndResumesAsInItsRelease(String kind) throws Exception {
        Path file = fixture("0.1.0/" + kind + ".model");
        assertThat(Files.readString(file, ISO_8859_1)).as("its writer").contains("0.1.0");
        Map<String, Object> recorded = JSON.std.mapFrom(Files.readString(fixture("0.1.0/" + kind + ".json")));
        Map<String, Object> facts = FormatOneFiles.KINDS.get(kind).facts(file);
        assertThat(facts).as(kind).containsOnlyKeys(recorded.keySet());
        double tolerance = kind.endsWith("float") ? 1e-5 : 1e-12;
        assertSoftly(softly -> recorded.forEach((name, value) -> {
            if (value instanceof List<?> numbers) {
                double[] expected = numbers.stream()
                        .mapToDouble(number -> ((Number) number).doubleValue())
                        .toArray();
                softly.assertThat((double[]) facts.get(name))
                        .as("%s, %s", kind, name)
                        .containsExactly(expected, within(tolerance));
            } else {
                softly.assertThat(facts.get(name)).as("%s, %s", kind, name).isEqualTo(value);
            }
        }));
    }

    @Test
    void whatWasGivenComesBackExactly() throws Exception {
        assertThat(LinearModel.load(fixture("0.1.0/linear.model"))).isEqualTo(FormatOneFiles.START);
        assertThat(Bank.load(fixture("0.1.0/bank.model")).chains()).isEqualTo(FormatOneFiles.CHAINS);
    }

    /** A resuming trainer refuses any option but the stored one, and shuffles by the stored seed. */
    @Test
    void aFitKeepsTheOptionsThatNoAccessorShows() throws Exception {
        Fit fit = Fit.load(fixture("0.1.0/fit.model"));
        Rows rows = FormatOneFiles.raw(0, 200, FormatOneFiles.Labels.TWO_CLASSES);
        Trainer trainer = FormatOneFiles.options(Trainer.resuming(fit)).passes(1);
        double[] byItsOwnSeed = Table.flat(trainer.train(rows).model());
        assertThat(Table.flat(trainer.seed(41).train(rows).model())).containsExactly(byItsOwnSeed, within(1e-12));
    }

    @Test
    void aFitWithoutStateDoesNotResume() throws Exception {
        Fit fit = Fit.load(fixture("0.1.0/fit-stateless.model"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(fit))
                .withMessageContaining("state");
    }

    /** Writes the two fixtures outside the releases' folders. A later format gets its own, and these stay. */
    public static void main(String[] arguments) throws IOException {
        Rows rows = table().rows(false, Precision.DOUBLE);
        Trainer.logistic()
                .step(0.05)
                .l2(0.1)
                .average(Average.linear())
                .order(Order.GIVEN)
                .scale(false)
                .passes(1)
                .train(rows)
                .withSpellings(List.of(new LibSvm.Label(1, "+1", 1)))
                .save(Path.of(arguments[0], "fit.model"));
        Bank bank = recipe().bank(3, Precision.DOUBLE, 5);
        bank.train(rows);
        bank.save(Path.of(arguments[0], "bank.model"));
    }
}
