package dev.lockstep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.LinearModel;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The files that each release wrote, on the vector back end and JDK 17, must open whole and go on under every back end. */
class StoredFilesTest {
    /** A folder that {@link StoredFiles} filled: how many files it has, and every section that the release could write. */
    record Release(String version, int files, String sections) {
        @Override
        public String toString() {
            return version;
        }
    }

    static List<Release> releases() {
        return List.of(
                new Release("0.1.0", 10, "INFO MODL OPTM FITS RSUM"),
                new Release("0.2.0", 39, "INFO MODL OPTM FITS RSUM VRDT HASH BASE ERRS SPRS DUAL CLSS ACCL KERN"),
                new Release(
                        "0.3.0",
                        45,
                        "INFO MODL OPTM FITS RSUM VRDT HASH ERRS SPRS DUAL CLSS ACCL KERN SCHM BNDS TUNE RSTR STAB TRND PRIO"));
    }

    /** How far a resumed fit's loss may lie above a recorded one, so that the trainer's policy is free to change. */
    private static final double SLACK = 1.25;

    record Stored(String version, String kind) {
        Path path() throws URISyntaxException {
            return file(version, kind);
        }
    }

    static Stream<Stored> files() {
        return releases().stream().flatMap(release -> kinds(release).map(kind -> new Stored(release.version(), kind)));
    }

    static Stream<Stored> resumableFits() {
        return files().filter(stored -> StoredFiles.RESUMABLE.containsKey(stored.kind()));
    }

    private static Stream<String> kinds(Release release) {
        return StoredFiles.KINDS.keySet().stream().filter(kind -> resource(release.version(), kind) != null);
    }

    private static URL resource(String folder, String kind) {
        return StoredFilesTest.class.getResource("/stored/" + folder + "/" + kind + ".model");
    }

    private static Path file(String folder, String kind) throws URISyntaxException {
        return Path.of(resource(folder, kind).toURI());
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aReleaseWroteItsFilesAndTheyHaveAllItsSections(Release release) throws Exception {
        assertThat(kinds(release)).hasSize(release.files());
        Set<String> tags = new HashSet<>();
        for (String kind : kinds(release).toList()) {
            Map<String, byte[]> sections = sections(file(release.version(), kind));
            assertThat(new String(sections.get("INFO"), UTF_8).substring(Integer.BYTES))
                    .as("the writer of %s", kind)
                    .isEqualTo(release.version());
            tags.addAll(sections.keySet());
        }
        assertThat(tags).containsExactlyInAnyOrder(release.sections().split(" "));
    }

    /** Splits the container as docs/formats.md gives it, without the reader that is under test. */
    private static Map<String, byte[]> sections(Path file) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file)).position("LOCKSTEP".length() + Integer.BYTES);
        Map<String, byte[]> sections = new HashMap<>();
        while (in.remaining() > Integer.BYTES) {
            byte[] tag = new byte[4];
            byte[] body = new byte[in.get(tag).getInt()];
            in.get(body);
            sections.put(new String(tag, UTF_8), body);
        }
        return sections;
    }

    @ParameterizedTest
    @MethodSource("files")
    void aFileOpensPredictsAndResumesAsInItsRelease(Stored stored) throws Exception {
        assertAsRecorded(stored, stored.path());
    }

    @ParameterizedTest
    @MethodSource("files")
    void aFileLosesNothingWhenItIsSavedAgain(Stored stored, @TempDir Path folder) throws Exception {
        Path copy = folder.resolve("copy");
        StoredFiles.KINDS.get(stored.kind()).copier().copy(stored.path(), copy);
        assertAsRecorded(stored, copy);
    }

    /** An older record has fewer facts, as its release showed fewer. */
    private static void assertAsRecorded(Stored stored, Path file) throws Exception {
        Map<String, Object> recorded =
                JSON.std.mapFrom(Files.readString(stored.path().resolveSibling(stored.kind() + ".json")));
        Map<String, Object> facts = StoredFiles.KINDS.get(stored.kind()).facts(file);
        assertThat(recorded).isNotEmpty();
        double tolerance = stored.kind().endsWith("float") ? 1e-5 : 1e-12;
        assertAll(stored.toString(), recorded.keySet().stream().map(name -> () -> {
            if (recorded.get(name) instanceof List<?> numbers) {
                double[] expected = numbers.stream()
                        .mapToDouble(number -> ((Number) number).doubleValue())
                        .toArray();
                assertThat((double[]) facts.get(name)).as(name).containsExactly(expected, within(tolerance));
            } else if (recorded.get(name) instanceof Number loss) {
                assertThat((Double) facts.get(name)).as(name).isBetween(0.0, SLACK * loss.doubleValue());
            } else {
                assertThat(facts.get(name)).as(name).isEqualTo(recorded.get(name));
            }
        }));
    }

    /** With a step too small to learn anything, only the stored state and scaling can give a good model. */
    @ParameterizedTest
    @MethodSource("resumableFits")
    void aFitResumesFromItsState(Stored stored) throws Exception {
        Fit fit = StoredFiles.openFit(stored.kind(), stored.path());
        Rows rows = StoredFiles.RESUMABLE.get(stored.kind());
        Fit resumed = Trainer.resuming(fit).step(1e-9).passes(1).train(rows);
        assertThat(resumed.steps()).as("%s", stored).isGreaterThan(fit.steps());
        assertThat(resumed.evaluate(rows).loss())
                .as("%s", stored)
                .isLessThan(SLACK * fit.evaluate(rows).loss());
    }

    @ParameterizedTest
    @MethodSource("releases")
    void whatWasGivenComesBackExactly(Release release) throws Exception {
        assertThat(LinearModel.load(file(release.version(), "linear"))).isEqualTo(StoredFiles.START);
        assertThat(Bank.load(file(release.version(), "bank")).chains()).isEqualTo(StoredFiles.CHAINS);
    }

    /** A resuming trainer refuses any option but the stored one, and shuffles by the stored seed. */
    @ParameterizedTest
    @MethodSource("releases")
    void aFitKeepsTheOptionsThatNoAccessorShows(Release release) throws Exception {
        Fit fit = Fit.load(file(release.version(), "fit"));
        Rows rows = StoredFiles.RESUMABLE.get("fit");
        Trainer trainer = StoredFiles.options(Trainer.resuming(fit)).passes(1);
        double[] byItsOwnSeed = Table.flat(trainer.train(rows).model());
        assertThat(Table.flat(trainer.seed(41).train(rows).model())).containsExactly(byItsOwnSeed, within(1e-12));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aFitWithoutStateDoesNotResume(Release release) throws Exception {
        Fit fit = Fit.load(file(release.version(), "fit-stateless"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(fit))
                .withMessageContaining("state");
    }

    /** The files in the folder textbook, of format 1, hold one pass over these rows. A formula makes them, so that no generator's algorithm matters. */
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

    @Test
    void aFitWithEveryOptionGivenResumesAsTheTextbookRecursion() throws Exception {
        Fit fit = Fit.load(file("textbook", "fit"));
        assertThat(List.of(fit.className(true), fit.className(false))).containsExactly("+1", "-1");
        assertThat(Table.flat(fit.model())).containsExactly(afterPasses(1, 0.05), within(1e-12));
        LinearModel resumed = Trainer.resuming(fit)
                .step(0.05)
                .average(Average.linear())
                .passes(1)
                .train(table().rows(false, Precision.DOUBLE))
                .model();
        assertThat(Table.flat(resumed)).containsExactly(afterPasses(2, 0.05), within(1e-12));
    }

    @Test
    void aBankResumesAsTheTextbookRecursion() throws Exception {
        Bank bank = Bank.load(file("textbook", "bank"));
        bank.train(table().rows(true, Precision.DOUBLE));
        for (int k = 0; k < 5; k += 2) {
            assertThat(Table.flat(bank.model(k))).containsExactly(afterPasses(2, 0.05 / (k + 1)), within(1e-12));
        }
    }
}
