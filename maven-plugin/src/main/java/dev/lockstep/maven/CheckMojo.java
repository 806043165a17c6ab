package dev.lockstep.maven;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** Builds a git revision and the working tree, runs their JMH benchmarks in turns, and fails the build on a regression. */
@Mojo(name = "check", aggregator = true, defaultPhase = LifecyclePhase.VERIFY)
public final class CheckMojo extends ReportMojo {
    /** The git revision to compare with. */
    @Parameter(property = "lockstep.against", required = true)
    String against;

    /** The JMH jar that the build makes. */
    @Parameter(property = "lockstep.jar", defaultValue = "${project.build.directory}/benchmarks.jar")
    File jar;

    /** The shell command that builds it, from this project's folder. By default this Maven packages all the modules. */
    @Parameter(property = "lockstep.build")
    @Nullable
    String build;

    /** The benchmarks to run, as JMH matches them; by default all. */
    @Parameter(property = "lockstep.filter")
    @Nullable
    String filter;

    /** The seconds to spend measuring while verdicts stay unclear; by default 240. */
    @Parameter(property = "lockstep.budget")
    @Nullable
    Double budget;

    /** JMH options, in place of the check's short iterations. */
    @Parameter(property = "lockstep.jmh")
    @Nullable
    String jmh;

    /** Never keeps an old and a new fork alive together. */
    @Parameter(property = "lockstep.apart")
    boolean apart;

    @Parameter(defaultValue = "${settings.localRepository}", readonly = true)
    File localRepository;

    @Parameter(defaultValue = "${settings.offline}", readonly = true)
    boolean offline;

    @Parameter(defaultValue = "${session.request.userSettingsFile}", readonly = true)
    File settingsFile;

    @Parameter(defaultValue = "${session.request.globalSettingsFile}", readonly = true)
    File globalSettingsFile;

    @Parameter(defaultValue = "${session.request.userToolchainsFile}", readonly = true)
    File toolchainsFile;

    @Parameter(defaultValue = "${project.file}", readonly = true)
    File projectFile;

    @Parameter(defaultValue = "${session.request.inactiveProfiles}", readonly = true)
    List<String> inactiveProfiles;

    @Parameter(defaultValue = "${session.request.activeProfiles}", readonly = true)
    List<String> profiles;

    @Parameter(defaultValue = "${session.userProperties}", readonly = true)
    Properties userProperties;

    @Override
    List<String> arguments() {
        List<String> arguments = new ArrayList<>(List.of("check", "--against=" + against, "--apart=" + apart));
        // Each side is built in a copy, so the jar is named from the project's folder.
        arguments.add("--jar=" + basedir.toPath().relativize(jar.toPath()));
        arguments.add("--build=" + (build == null ? defaultBuild() : build));
        if (filter != null) {
            arguments.add("--filter=" + filter);
        }
        if (budget != null) {
            arguments.add("--budget=" + budget);
        }
        if (jmh != null) {
            arguments.add("--jmh=" + jmh);
        }
        return arguments;
    }

    /** This Maven, with the settings, profiles and properties that it was given. */
    private String defaultBuild() {
        List<String> words = new ArrayList<>(
                List.of(Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(), "-B", "-q"));
        words.addAll(List.of("-f", basedir.toPath().relativize(topmostPom()).toString()));
        Map.of("-s", settingsFile, "-gs", globalSettingsFile, "-t", toolchainsFile)
                .forEach((flag, file) -> {
                    if (file.isFile()) {
                        words.addAll(List.of(flag, file.getAbsolutePath()));
                    }
                });
        if (offline) {
            words.add("-o");
        }
        profiles.forEach(profile -> words.add("-P" + profile));
        inactiveProfiles.forEach(profile -> words.add("-P!" + profile));
        userProperties.forEach((name, value) -> words.add("-D" + name + "=" + value));
        words.addAll(List.of("-Dmaven.repo.local=" + localRepository, "-DskipTests", "package"));
        return words.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }

    /** A module that is built alone takes its siblings from the local repository, so both sides would time the same code. */
    private Path topmostPom() {
        Path pom = projectFile.toPath(), folder = basedir.toPath();
        while (!Files.exists(folder.resolve(".git")) && folder.getParent() != null) {
            folder = folder.getParent();
            if (Files.exists(folder.resolve("pom.xml"))) {
                pom = folder.resolve("pom.xml");
            }
        }
        return pom;
    }
}
