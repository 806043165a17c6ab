package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.lockstep.data.LibSvm;
import dev.lockstep.fit.Fit;
import dev.lockstep.sgd.LinearModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as other programs write them, and disks and shells as other machines have them. */
class FilesTest {
    private static final String ROWS = "0 1:1.00 2:.25\n1 1:1.00 2:.75\n";
    private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    @TempDir
    Path folder;

    private Path clean, model;

    @BeforeEach
    void save() throws IOException {
        clean = Files.writeString(folder.resolve("clean"), ROWS);
        model = folder.resolve("model");
        LinearModel.of(new double[] {0, 1, 4}, 0).save(model);
    }

    private Run scores(byte[] file) throws IOException {
        return Run.of("predict", model, Files.write(folder.resolve("rows"), file), "--scores");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 1:1.00 2: .25\n1 1:1.00 2: .75", "0 qid: 3 1:\t1 2:  .25 \r\n1: 1 2: .75"})
    void blanksMayFollowAColon(String rows) throws IOException {
        assertThat(scores(rows.getBytes(UTF_8)).out().lines().map(Double::valueOf))
                .containsExactly(2.0, 4.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bzip2", "xz"})
    void zerosMayPadAnArchiveAndNothingElseMay(String format) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        for (int padding : new int[] {0, 3, 70_001}) {
            try (OutputStream member = new CompressorStreamFactory().createCompressorOutputStream(format, file)) {
                member.write(ROWS.getBytes(UTF_8));
            }
            file.write(new byte[padding]);
        }
        assertThat(scores(file.toByteArray())).isEqualTo(scores(ROWS.repeat(3).getBytes(UTF_8)));
        file.write('x');
        scores(file.toByteArray()).assertRefused("damaged");
    }

    @Test
    void weightsAndPartFilesAreRecognised() throws IOException {
        Path weighted = Files.writeString(folder.resolve("weighted"), "1:0.5 1:2\n");
        Run.of("train", weighted).assertRefused("label:weight", "--class-weight");
        Run.of("predict", model, weighted).assertRefused("label:weight");
        Files.writeString(folder.resolve("part-00000-c000.libsvm"), ROWS);
        Run.of("train", folder).assertRefused("part files", "cat part-*");
        assertThatIOException().isThrownBy(() -> LibSvm.read(folder)).withMessageContaining("part files");
    }

    @Test
    void aModelIsSavedThroughLinksToAFileThatIsNotYetThere() throws IOException {
        Path inner = Files.createDirectory(folder.resolve("inner")), link = folder.resolve("link");
        Files.createSymbolicLink(link, Path.of("inner/second"));
        Files.createSymbolicLink(inner.resolve("second"), Path.of("../target"));
        Run.of("train", clean, "--model", link, "--plot", folder.resolve("target"))
                .assertRefused("also the model");
        assertThat(Run.of("train", clean, "--model", link).exit()).isZero();
        assertThat(link).isSymbolicLink();
        assertThat(LinearModel.load(folder.resolve("target")).features()).isEqualTo(3);

        Path circle = Files.createSymbolicLink(folder.resolve("circle"), Path.of("circle"));
        Run.of("train", clean, "--model", circle).assertRefused("circle");
        Path astray = Files.createSymbolicLink(folder.resolve("astray"), Path.of("absent/model"));
        Run.of("train", clean, "--model", astray).assertRefused("absent/model", "does not exist");
    }

    private Path pipeOf(Path file) throws IOException, InterruptedException {
        Path pipe = folder.resolve(file.getFileName() + ".pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        new ProcessBuilder("cp", file.toString(), pipe.toString()).start();
        return pipe;
    }

    @Test
    void modelsAndRowsMayComeThroughPipes() throws IOException, InterruptedException {
        assertThat(Run.of("predict", pipeOf(model), pipeOf(clean), "--scores")
                        .out()
                        .lines()
                        .map(Double::valueOf))
                .containsExactly(2.0, 4.0);

        Path trained = folder.resolve("trained"), plot = folder.resolve("plot.svg");
        assertThat(Run.of("train", clean, "--model", trained).exit()).isZero();
        assertThat(Run.of("train", clean, "--resume", pipeOf(trained), "--plot", plot)
                        .exit())
                .isZero();
        assertThat(plot).isNotEmptyFile();
    }

    @ParameterizedTest
    @ValueSource(strings = {"java.base", "java.base,jdk.incubator.vector"})
    void theJarTrainsOnARuntimeThatLacksModules(String modules) throws IOException {
        ProcessBuilder jar = new ProcessBuilder(
                JAVA.toString(),
                "--limit-modules=" + modules,
                "-cp",
                System.getProperty("java.class.path"),
                JarMain.class.getName(),
                "train",
                clean.toString(),
                "--model",
                model.toString());
        assertThat(outputOf(jar)).containsPattern("back end +scalar").doesNotContain("Exception", "Error");
        assertThat(Fit.load(model).labels()).containsExactly(0.0, 1.0);
    }

    private String inOwnJvm(String shell, String flag, Object... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("sh", "-c", shell + "; exec \"$@\"", "sh", JAVA.toString(), flag));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        return outputOf(new ProcessBuilder(command));
    }

    private static String outputOf(ProcessBuilder program) throws IOException {
        Process process = program.redirectErrorStream(true).start();
        // A hang then fails the test, and does not stop the build.
        CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES).execute(process::destroyForcibly);
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void aWriteThatFailsNamesItsFileAndLeavesTheOldOne() throws IOException {
        byte[] before = Files.readAllBytes(model);
        assertThat(inOwnJvm("ulimit -f 0", "-XX:-UsePerfData", "train", clean, "--model", model))
                .contains("lockstep: cannot write " + model + ": ");
        assertThat(model).hasBinaryContent(before);
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("clean", "model");
    }

    @Test
    void streamingIsAdvisedOnlyToWhoeverDoesNotStream() throws IOException {
        Path large = Files.writeString(folder.resolve("large"), ROWS.repeat(400_000));
        assertThat(inOwnJvm(":", "-Xmx16m", "train", large)).contains("the data does not fit", "--stream");
        assertThat(inOwnJvm(":", "-Xmx8m", "train", large, "--stream"))
                .contains("does not fit", "-Xmx")
                .doesNotContain("--stream");
    }

    /** The launcher finds a built jar, and a stand-in for Java prints what it is given. */
    @Test
    void theLauncherFindsItsHomeThroughLinksWithoutRealpath() throws IOException {
        Path home = Files.createDirectory(folder.resolve("a home"));
        Files.copy(Path.of("../lockstep"), home.resolve("lockstep"));
        String script = """
                mkdir -p tools 'a home/cli/target' && touch 'a home/cli/target/lockstep.jar' 'a home/cli/target/lockstep.jar.built'
                for tool in bash dirname readlink find; do ln -s "$(command -v $tool)" tools; done
                printf '#!/bin/sh\\necho "$@"' > tools/java && chmod +x tools/java
                ln -s '../a home/lockstep' tools/near && ln -s tools/near far
                unset JAVA_HOME; PATH=$PWD/tools bash far info
                """;
        assertThat(outputOf(new ProcessBuilder("sh", "-c", script).directory(folder.toFile())))
                .contains("-Dlockstep.home=" + home.toRealPath() + " ", "Main info")
                .doesNotContain("realpath");
    }
}
