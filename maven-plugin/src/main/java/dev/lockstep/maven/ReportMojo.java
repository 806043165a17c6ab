package dev.lockstep.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.plugins.annotations.Parameter;

/** Runs a command of the check, writes its Markdown report, and fails the build as its exit code says. */
abstract class ReportMojo extends AbstractMojo {
    /** Set for the builds that the check starts, which would otherwise start it again if a goal is bound to a phase. */
    private static final String NESTED = "LOCKSTEP_NESTED_BUILD";

    /** The least change in time or allocation that matters, in percent. */
    @Parameter(property = "lockstep.threshold", defaultValue = "10")
    double threshold;

    /** Fails on an inconclusive benchmark too. */
    @Parameter(property = "lockstep.strict")
    boolean strict;

    /** Lets a benchmark vanish. */
    @Parameter(property = "lockstep.allowMissing")
    boolean allowMissing;

    /** Compares even if the JDK, its compiler or the CPU differs. */
    @Parameter(property = "lockstep.ignoreEnvironment")
    boolean ignoreEnvironment;

    /** Where the Markdown report goes. */
    @Parameter(property = "lockstep.report", defaultValue = "${project.build.directory}/lockstep-report.md")
    File report;

    /** Skips the goal. */
    @Parameter(property = "lockstep.skip")
    boolean skip;

    @Parameter(defaultValue = "${basedir}", readonly = true)
    File basedir;

    @Parameter(defaultValue = "${plugin}", readonly = true)
    PluginDescriptor plugin;

    /** The subcommand and its own arguments. */
    abstract List<String> arguments();

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        if (skip || System.getenv(NESTED) != null) {
            getLog().info("Skipping the regression check.");
            return;
        }
        try {
            // An earlier report must not outlive a run that cannot compare.
            Path target = report.toPath(), draft = target.resolveSibling(target.getFileName() + ".tmp");
            Files.deleteIfExists(target);
            Files.createDirectories(report.getAbsoluteFile().getParentFile().toPath());
            draft.toFile().deleteOnExit();
            try {
                int exit = run(draft);
                if (exit > 1 || Files.size(draft) == 0) {
                    throw new MojoExecutionException("The benchmarks could not be compared; the cause is above.");
                }
                List<String> lines = Files.readAllLines(Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE));
                lines.forEach(getLog()::info);
                if (exit != 0) {
                    throw new MojoFailureException(lines.get(lines.size() - 1) + " The report is in " + report);
                }
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new MojoExecutionException("Cannot run the regression check: " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MojoExecutionException("The regression check was interrupted.", e);
        }
    }

    /** The check gets a JVM of its own, because it ends all of that JVM's child processes when it is done. */
    private int run(Path output) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder(command()).directory(basedir).redirectOutput(output.toFile());
        builder.environment().put(NESTED, "true");
        Process process = builder.start();
        Thread stop = new Thread(process::destroy);
        Runtime.getRuntime().addShutdownHook(stop);
        try (BufferedReader messages = process.errorReader(UTF_8)) {
            // Maven's log is silent under -q, where the cause of a failure must still show.
            List<String> lines = messages.lines().peek(getLog()::info).toList();
            int exit = process.waitFor();
            if (exit != 0 && !getLog().isInfoEnabled()) {
                lines.forEach(getLog()::error);
            }
            return exit;
        } finally {
            process.destroy();
            Runtime.getRuntime().removeShutdownHook(stop);
        }
    }

    private List<String> command() {
        File jar = Objects.requireNonNull(plugin.getArtifactMap().get(plugin.getGroupId() + ":lockstep-check"))
                .getFile();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dfile.encoding=UTF-8",
                // By default the JVM logs to standard output, which is the report.
                "-Xlog:disable",
                "-Xlog:all=warning:stderr",
                "-jar",
                jar.toString()));
        command.addAll(arguments());
        command.addAll(List.of(
                "--format=markdown",
                "--threshold=" + threshold,
                "--strict=" + strict,
                "--allow-missing=" + allowMissing,
                "--ignore-environment=" + ignoreEnvironment));
        return command;
    }
}
