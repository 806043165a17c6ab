package dev.lockstep.sgd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HasherTest {
    /** So wide that an index is the hash's magnitude. */
    private static final int WIDEST = Integer.MAX_VALUE;

    /** From scikit-learn 1.9: FeatureHasher's index at two widths, its sign, and murmurhash3_32 with the seed 42. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            '', 0, 0, 1, 142593372
            a, 354738, 850, 1, -1293573533
            ab, 10401, 305, -1, -684913081
            abc, 158726, 294, -1, 1313807976
            abcd, 878442, 978, 1, -396302900
            site=example.org, 407766, 374, 1, -1943013661
            user=-9223372036854775808, 892264, 208, -1, 537204758
            größe, 813505, 705, -1, -17952791
            東京, 61118, 102, -1, 1062145983
            😀 ok, 264512, 896, 1, 2058434483
            a=1^b=2, 651504, 192, 1, -1095479771
            the quick brown fox jumps over the lazy dog, 942847, 767, 1, -1423496381
            """)
    void aNameLandsWhereScikitLearnPutsIt(String name, int wide, int narrow, int sign, int seeded) {
        assertLands(new Hashing(1 << 20, 0), name, wide, sign);
        assertLands(new Hashing(1000, 0), name, narrow, sign);
        assertLands(new Hashing(WIDEST, 42), name, Math.abs(seeded), Integer.signum(seeded));
    }

    private static void assertLands(Hashing hashing, String name, int index, int sign) {
        Hasher hasher = new Hasher(hashing);
        hasher.add("what lies behind a name must not count, however long");
        hasher.clear();
        assertThat(hasher.index(hasher.addNumber(name, 2.5))).isEqualTo(index);
        assertThat(hasher.value(0)).isEqualTo(2.5 * sign);
    }

    @Test
    void soDoesOneWhoseHashIsTheLeastInt() {
        Hasher hasher = new Hasher(new Hashing(1000, 0));
        assertThat(hasher.index(hasher.add(new byte[] {85, 7, 111, -125}, 0, 4)))
                .isEqualTo(648);
        assertThat(hasher.value(0)).isEqualTo(-1);
    }

    /** Any chars at all, halves of surrogate pairs among them. */
    private static String text(SplittableRandom random) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(9); left > 0; left--) {
            int[] range = List.of(new int[] {0, 0x80}, new int[] {0x7F, 0x802}, new int[] {0xD7F0, 0xE010})
                    .get(random.nextInt(3));
            text.append((char) random.nextInt(range[0], range[1]));
        }
        return text.toString();
    }

    @Property(tries = 300, seed = "1")
    void everyFormIsItsNameInUtf8(@ForAll long id) {
        SplittableRandom random = new SplittableRandom(id);
        String field = text(random), category = text(random);
        byte[] padded = ("." + category + ".").getBytes(UTF_8);
        Hasher hasher = new Hasher(new Hashing(WIDEST, random.nextInt()));
        assertNamed(hasher, hasher.add(CharBuffer.wrap(field)), field, 1);
        assertNamed(hasher, hasher.addCategory(field, category), field + "=" + category, 1);
        assertNamed(hasher, hasher.addCategory(field, padded, 1, padded.length - 2), field + "=" + category, 1);
        assertNamed(hasher, hasher.addId(field, id), field + "=" + id, 1);
        int cross = hasher.addCross(hasher.addNumber(field, -3), hasher.addNumber(padded, 1, padded.length - 2, 0.5));
        assertNamed(hasher, cross, field + "^" + category, -1.5);
    }

    private static void assertNamed(Hasher hasher, int entry, String name, double value) {
        byte[] bytes = name.getBytes(UTF_8);
        int expected = hasher.addNumber(bytes, 0, bytes.length, value);
        assertThat(hasher.index(entry)).isEqualTo(hasher.index(expected));
        assertThat(hasher.value(entry)).isEqualTo(hasher.value(expected));
    }

    @Test
    void aRowOutgrowsItsRoomAndARefusedEntryAddsNothing() {
        Hasher hasher = new Hasher(new Hashing(1000, 0));
        double[] weights =
                new SplittableRandom(1).ints(1000, -9, 9).asDoubleStream().toArray();
        for (int i = 0; i < 3000; i++) {
            assertThat(hasher.addId("field", i)).isEqualTo(i);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> hasher.addNumber("age", Double.NaN))
                .withMessageContaining("entry 3000");
        assertThatExceptionOfType(IndexOutOfBoundsException.class).isThrownBy(() -> hasher.addCross(0, 3000));
        assertThatExceptionOfType(IndexOutOfBoundsException.class).isThrownBy(() -> hasher.add(new byte[2], 1, 2));
        assertNamed(hasher, hasher.addCross(0, 2999), "field=0^field=2999", 1);
        assertThat(LinearModel.of(weights, 0).predict(hasher.row()))
                .isEqualTo(IntStream.range(0, 3002)
                        .mapToDouble(i -> hasher.value(i) * weights[hasher.index(i)])
                        .sum());
    }

    @Test
    void modelsAndFilesRecordTheHashing(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("model");
        for (Hashing hashing : List.of(new Hashing(100, 7), new Hashing(10_000, -7))) {
            Sgd.Builder builder = Sgd.builder(hashing).adaptive(hashing.seed() < 0);
            Bank bank = builder.buildBank(List.of(new Chain(StepSize.constant(1), 0)));
            Sgd sgd = builder.stepSize(StepSize.constant(1)).build();
            Hasher hasher = new Hasher(hashing);
            hasher.add("word");
            sgd.step(hasher.row().label(1));
            sgd.save(file);
            assertThat(Sgd.load(file).hashing()).contains(hashing);
            assertThat(LinearModel.load(file))
                    .isEqualTo(sgd.model())
                    .isEqualTo(sgd.publisher().model());
            sgd.model().save(file);
            assertThat(LinearModel.load(file).hashing()).contains(hashing);
            assertThat(Bank.fromBytes(bank.toBytes(), Loss.logistic())
                            .select(0, 1)
                            .model()
                            .hashing())
                    .contains(hashing);

            Sgd.Builder other = Sgd.builder(new Hashing(hashing.width(), 8))
                    .adaptive(hashing.seed() < 0)
                    .stepSize(StepSize.constant(1));
            assertThatIllegalArgumentException().isThrownBy(() -> sgd.merge(other.build()));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> other.start(sgd.model()))
                    .withMessageContaining("hashing");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> sgd.widen(20_000))
                    .withMessageContaining("hashing");
            hasher.clear();
            assertThatExceptionOfType(RefusedRowException.class)
                    .isThrownBy(() -> sgd.step(hasher.row()))
                    .withMessageContaining("label");
        }
        assertThat(LinearModel.of(new double[1], 0).hashing()).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> new Hashing(0, 0)).withMessageContaining("width");
    }
}
