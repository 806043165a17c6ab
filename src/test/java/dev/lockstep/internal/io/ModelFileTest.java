package dev.lockstep.internal.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.Jvm;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class ModelFileTest {
    @TempDir
    Path folder;

    private static Fit fit() {
        Rows rows = Table.random(new SplittableRandom(1), 40, 5).rows(true, Precision.DOUBLE);
        return Trainer.logistic().step(0.1).richardson(2).l2(0.01).passes(2).train(rows);
    }

    @Test
    void theFileNamesTheVersionThatIsBuilt() {
        assertThat(ModelFile.LIBRARY_VERSION).isEqualTo(System.getProperty("test.version"));
    }

    @Test
    void everyKindOfFileOpensAsAModel() throws IOException {
        Path file = folder.resolve("model");
        Fit fit = fit();
        fit.withoutState().save(file);
        assertThat(LinearModel.load(file)).isEqualTo(fit.model());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(Fit.load(file)))
                .withMessageContaining("without the optimizer's state");
        assertRefused(() -> Sgd.load(file), "holds no optimizer");

        Sgd sgd = new Recipe().builder(2, Precision.DOUBLE).build();
        sgd.step(new double[] {1, 2}, 1);
        sgd.save(file);
        assertThat(LinearModel.load(file)).isEqualTo(sgd.model());
        assertRefused(() -> Bank.load(file, Loss.logistic()), "an Sgd, not a Bank");
        assertRefused(() -> Sgd.load(file, Loss.hinge()), "the logistic loss, not the hinge loss");

        fit.model().save(file);
        assertThat(LinearModel.load(file)).isEqualTo(fit.model());
        assertThat(folder.toFile().list()).containsExactly("model");
    }

    private static void assertRefused(ThrowingCallable call, String cause) {
        assertThatExceptionOfType(ModelFormatException.class).isThrownBy(call).withMessageContaining(cause);
    }

    @Test
    void damageAndNewerFormatsAreRefusedByName() throws IOException {
        Path file = folder.resolve("model");
        fit().save(file);
        byte[] whole = Files.readAllBytes(file);
        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= 0x10;
            assertRefused(() -> Fit.load(Files.write(file, flipped)), at >= 8 && at < 12 ? "newer" : "damaged");
            byte[] cut = Arrays.copyOf(whole, at);
            assertRefused(() -> Fit.load(Files.write(file, cut)), file.toString());
        }
    }

    @Test
    void onlyFormatOneMayHaveUnknownSections() throws IOException {
        Path file = folder.resolve("model");
        fit().save(file);
        assertThat(ByteBuffer.wrap(Files.readAllBytes(file)).getInt(8)).isEqualTo(3);

        assertThat(LinearModel.load(Files.write(file, withUnknownSection(1))).intercept())
                .isEqualTo(7);
        for (int format : new int[] {2, 3}) {
            Files.write(file, withUnknownSection(format));
            assertRefused(() -> LinearModel.load(file), "section MORE, which is none that Lockstep");
        }
        assertRefused(() -> LinearModel.load(Files.write(file, withUnknownSection(4))), "format 4, newer");
    }

    /** The tag replaces that of the first section, which no reader needs. */
    private static byte[] withUnknownSection(int format) {
        byte[] bytes = new SectionWriter(out ->
                        out.section(Section.MODEL).putDoubles(new double[1]).putDouble(7))
                .toBytes();
        ByteBuffer.wrap(bytes).putInt(8, format).put(12, "MORE".getBytes(ISO_8859_1));
        mendChecksum(bytes, 0, bytes.length - 4);
        return bytes;
    }

    /** The checksum is mended after each mutation, so that the parser itself meets it. */
    @Test
    @Timeout(60)
    void aMutatedFileGivesAFitOrOurOwnException() throws IOException {
        Path file = folder.resolve("model");
        fit().save(file);
        byte[] whole = Files.readAllBytes(file);
        SplittableRandom random = new SplittableRandom(2);
        int nested = new String(whole, ISO_8859_1).lastIndexOf("LOCKSTEP");
        int opened = 0;
        for (int trial = 0; trial < 6000; trial++) {
            byte[] mutant = whole.clone();
            for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
                mutant[random.nextInt(mutant.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 2));
            }
            mendChecksum(mutant, nested, mutant.length - 8);
            mendChecksum(mutant, 0, mutant.length - 4);
            try {
                assertThat(Fit.load(Files.write(file, mutant)).className(true)).isNotNull();
                opened++;
            } catch (ModelFormatException refusal) {
                assertThat(refusal).hasMessageStartingWith(file.toString());
            }
        }
        assertThat(opened).isBetween(500, 5500);
    }

    /** A huge number goes in at every place of a file, so every count meets one. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noDamagedCountMakesTheReaderTakeMuchMemory(boolean kernel) throws IOException {
        Path file = folder.resolve("model");
        Rows rows = Rows.ones(new int[] {0, 1, 2}, new int[] {1, 5000}, 5001, new double[] {-1, 1});
        Trainer trainer = Trainer.logistic().step(0.1).passes(1);
        (kernel ? trainer.rbfKernel(true).kernelFeatures(2).bandwidth(1) : trainer)
                .train(rows)
                .withDenseRows(1, 5000)
                .save(file);
        byte[] whole = Files.readAllBytes(file);
        int nested = new String(whole, ISO_8859_1).lastIndexOf("LOCKSTEP");
        for (int at = 12; at < whole.length - 12; at++) {
            for (int count : new int[] {1 << 27, Integer.MAX_VALUE}) {
                byte[] mutant = whole.clone();
                ByteBuffer.wrap(mutant).putInt(at, count);
                mendChecksum(mutant, nested, mutant.length - 8);
                mendChecksum(mutant, 0, mutant.length - 4);
                Files.write(file, mutant);
                long before = Jit.allocatedBytes();
                Throwable thrown = catchThrowable(() -> Fit.load(file));
                assertThat(Jit.allocatedBytes() - before).as("at byte %d", at).isLessThan(64 << 20);
                assertThat(thrown == null || thrown instanceof ModelFormatException)
                        .as("%s", thrown)
                        .isTrue();
            }
        }
    }

    private static void mendChecksum(byte[] bytes, int from, int to) {
        ByteBuffer.wrap(bytes).putInt(to, ModelFile.checksum(Arrays.copyOfRange(bytes, from, to), to - from));
    }

    @Test
    @Timeout(60)
    void aProcessKilledWhileSavingLeavesAWholeModel() throws IOException, InterruptedException {
        Path file = folder.resolve("model");
        Process saver = Jvm.start(List.of(), Saver.class, file.toString());
        try {
            // A second file in the folder is the draft of a save in progress.
            while (saver.isAlive() && !(Files.exists(file) && folder.toFile().list().length > 1)) {
                Thread.onSpinWait();
            }
            assertThat(saver.isAlive()).isTrue();
        } finally {
            saver.destroyForcibly().waitFor();
        }
        assertThat(LinearModel.load(file).features()).isEqualTo(Saver.FEATURES);
    }

    static final class Saver {
        static final int FEATURES = 4_000_000;

        public static void main(String[] arguments) throws IOException {
            LinearModel model =
                    LinearModel.of(new SplittableRandom(1).doubles(FEATURES).toArray(), 1);
            for (int i = 0; i < 1000; i++) {
                model.save(Path.of(arguments[0]));
            }
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void savingOverAPrivateFileKeepsItPrivate(@TempDir Path home) throws IOException {
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rw-------");
        Path path = Files.createFile(home.resolve("private"), PosixFilePermissions.asFileAttribute(ownerOnly));
        LinearModel.of(new double[1], 0).save(path);
        assertThat(Files.getPosixFilePermissions(path)).isEqualTo(ownerOnly);
    }
}
