package dev.lockstep.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.LibSvm;
import dev.lockstep.sgd.LinearModel;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A service takes its last checkpoint on a thread that has been told to stop. */
@Tag("once")
class InterruptTest {
    private static final LinearModel MODEL = LinearModel.of(new double[] {1, 2, 3}, 4);

    @TempDir
    Path folder;

    @AfterEach
    void clearTheInterrupt() {
        Thread.interrupted();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void savingAndLoadingKeepTheStatus(boolean interrupted) throws IOException {
        Path file = Files.writeString(folder.resolve("model"), "before");
        Path rows = Files.writeString(folder.resolve("rows"), "1 1:2\n");
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        MODEL.save(file);
        assertThat(LinearModel.load(file)).isEqualTo(MODEL);
        assertThat(LibSvm.read(rows).size()).isOne();
        assertThat(Thread.interrupted()).isEqualTo(interrupted);
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("model", "rows");
    }

    @Test
    void anInterruptBetweenTwoWritesIsKept() throws IOException {
        Path file = folder.resolve("file");
        AtomicFile.write(file, out -> {
            out.write('a');
            Thread.currentThread().interrupt();
            out.write('b');
        });
        assertThat(Thread.interrupted()).isTrue();
        assertThat(file).hasContent("ab");
    }

    /** Some of these arrive while the thread waits for the disk. */
    @Test
    @Timeout(60)
    void aStreamOfInterruptsStopsNothing() throws Exception {
        Path file = folder.resolve("model");
        FutureTask<LinearModel> work = new FutureTask<>(() -> {
            for (int i = 0; i < 10; i++) {
                Thread.interrupted();
                MODEL.save(file);
            }
            return LinearModel.load(file);
        });
        Thread thread = new Thread(work);
        thread.start();
        while (!work.isDone()) {
            thread.interrupt();
        }
        assertThat(work.get()).isEqualTo(MODEL);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aZipFileTakesAModelAndGivesItBack(boolean interrupted) throws IOException {
        Path archive = folder.resolve("models.zip");
        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
            Files.createDirectory(zip.getPath("last"));
        }
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            MODEL.save(zip.getPath("last/model"));
            assertThat(Thread.interrupted()).isEqualTo(interrupted);
        }
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            assertThat(LinearModel.load(zip.getPath("last/model"))).isEqualTo(MODEL);
            assertThat(Thread.interrupted()).isEqualTo(interrupted);
        }
    }
}
