package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.Table;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.internal.simd.Jit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("once")
class StreamsTest {
    private static final Rows ROWS =
            Table.random(new SplittableRandom(1), 50, 4).rows(false, Precision.DOUBLE);

    @Test
    void allThatIsSavedFollowsOneAnotherInOneStream(@TempDir Path folder) throws IOException {
        Sgd sgd = Sgd.builder(4).stepSize(StepSize.constant(0.1)).build();
        Bank bank = Sgd.builder(4).buildBank(List.of(new Chain(StepSize.constant(0.1), 0)));
        Softmax softmax = Sgd.builder(4).buildSoftmax(3);
        sgd.train(ROWS);
        bank.train(ROWS);
        softmax.step(new double[] {1, 2, 3, 4}, 2);
        Fit fit = Trainer.logistic().step(0.1).train(ROWS);
        Path file = folder.resolve("all");
        try (OutputStream out = Files.newOutputStream(file)) {
            sgd.save(out);
            sgd.checkpoint().save(out);
            bank.save(out);
            softmax.save(out);
            sgd.model().save(out);
            softmax.model().save(out);
            fit.save(out);
            out.write(42);
        }
        try (InputStream in = Files.newInputStream(file)) {
            assertThat(Sgd.load(in).toBytes()).isEqualTo(sgd.toBytes());
            assertThat(Sgd.load(in, Loss.logistic()).toBytes()).isEqualTo(sgd.toBytes());
            assertThat(Bank.load(in).toBytes()).isEqualTo(bank.toBytes());
            assertThat(Softmax.load(in).toBytes()).isEqualTo(softmax.toBytes());
            assertThat(LinearModel.load(in)).isEqualTo(sgd.model());
            assertThat(SoftmaxModel.load(in)).isEqualTo(softmax.model());
            assertThat(Fit.load(in).model()).isEqualTo(fit.model());
            assertThat(in.read()).isEqualTo(42);
        }
    }

    @Test
    void everyCutAndEveryChangedByteIsRefused() {
        byte[] whole = Sgd.builder(2).build().toBytes();
        for (int at = 0; at < whole.length; at++) {
            byte[] changed = whole.clone();
            changed[at] ^= (byte) 0xC1;
            for (byte[] bytes : List.of(Arrays.copyOf(whole, at), changed)) {
                assertThatExceptionOfType(ModelFormatException.class)
                        .isThrownBy(() -> Sgd.load(new ByteArrayInputStream(bytes)));
            }
        }
    }

    @Test
    void aSmallCheckpointTakesLittleMemoryToWrite() {
        Sgd sgd = Sgd.builder(8).stepSize(StepSize.constant(0.1)).build();
        assertThat(sgd.toBytes().length).isLessThan(700);
        long before = Jit.allocatedBytes();
        sgd.toBytes();
        assertThat(Jit.allocatedBytes() - before).isBetween(500L, 8000L);
    }
}
