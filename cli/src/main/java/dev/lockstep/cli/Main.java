package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.kernel.Backend;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. Exit 0 is success, 1 a failed claim, and 2 bad input or usage. */
@Command(
        name = "lockstep",
        description = "Averaged stochastic gradient descent on linear models, on SIMD kernels.",
        footer = "%nThe launcher in the repository also runs bench, compare and check.",
        subcommands = {
            DemoCommand.class,
            TrainCommand.class,
            PredictCommand.class,
            ShowCommand.class,
            ReproduceCommand.class,
            InfoCommand.class
        })
public final class Main {
    private static final int BAD_INPUT = 2;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Main() {}

    /** Runs a command and exits. */
    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setExecutionStrategy(Main::execute)
                .setParameterExceptionHandler((e, arguments) -> complain(
                        e.getCommandLine(),
                        e.getMessage() + " (see '"
                                + e.getCommandLine().getCommandSpec().qualifiedName() + " --help')"))
                .setExecutionExceptionHandler((e, command, parsed) -> complain(command, explain(e)));
    }

    private static int execute(CommandLine.ParseResult parsed) {
        CommandLine command = parsed.commandSpec().commandLine();
        try {
            Backend.current();
            int exit = new CommandLine.RunLast().execute(parsed);
            Subcommand.requireWritten(command);
            return exit;
        } catch (IllegalStateException e) {
            return complain(command, String.valueOf(e.getMessage()));
        } catch (OutOfMemoryError e) {
            String heap = " does not fit the heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB; ";
            CommandLine.ParseResult asked = parsed.subcommand();
            boolean holdsRows =
                    asked != null && asked.commandSpec().userObject() instanceof TrainCommand train && !train.stream;
            return complain(
                    command,
                    holdsRows
                            ? "the data" + heap
                                    + "train with --stream, which holds only the model, or raise -Xmx in JAVA_OPTS"
                            : "the model, with a few blocks of rows," + heap + "raise -Xmx in JAVA_OPTS");
        }
    }

    /** Anything that is not the user's doing is rethrown, and keeps its stack trace. */
    private static String explain(Exception e) throws Exception {
        if (e instanceof UncheckedIOException unchecked) {
            return explain(requireNonNull(unchecked.getCause()));
        }
        if (e instanceof NoSuchFileException) {
            return e.getMessage() + ": no such file or folder";
        }
        if (e instanceof AccessDeniedException) {
            return e.getMessage() + ": permission denied";
        }
        if (e instanceof IOException || e instanceof IllegalArgumentException || e instanceof IllegalStateException) {
            return String.valueOf(e.getMessage());
        }
        throw e;
    }

    private static int complain(CommandLine command, String message) {
        command.getErr().println("lockstep: " + message);
        return BAD_INPUT;
    }
}
