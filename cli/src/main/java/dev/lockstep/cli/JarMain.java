package dev.lockstep.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The entry point of {@code java -jar}. No manifest entry can add the vector module, so a second JVM is started with it. */
public final class JarMain {
    private static final String MODULE = "jdk.incubator.vector";

    private JarMain() {}

    /** Runs a command and exits. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        // A runtime made by jlink may lack what a second JVM would need.
        if (ModuleLayer.boot().findModule(MODULE).isPresent()
                || ModuleFinder.ofSystem().find(MODULE).isEmpty()
                || ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
            Main.main(arguments);
            return;
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("--add-modules", MODULE, "-Djava.awt.headless=true"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        // What these hold is among the input arguments already.
        builder.environment().keySet().removeAll(List.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS"));
        Process child = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
        System.exit(child.waitFor());
    }
}
