package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;

/** Sets up a command so that bad input, bad usage or lost output gets one message and exit code 2. */
public final class Commands {
    static final int CANNOT_RUN = 2;

    private Commands() {}

    public static CommandLine of(Object command) {
        return new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setExecutionStrategy(Commands::execute)
                .setParameterExceptionHandler(
                        (e, arguments) -> complain(e.getCommandLine(), e.getMessage() + " (see --help)"))
                // Exit code 1 means a regression, so not even a bug may end in it.
                .setExecutionExceptionHandler((e, line, parsed) -> complain(line, explain(e)));
    }

    private static int execute(CommandLine.ParseResult parsed) {
        int exit = new CommandLine.RunLast().execute(parsed);
        CommandLine line = parsed.commandSpec().commandLine();
        // Neither a PrintWriter nor the PrintStream under it throws when a write fails.
        return line.getOut().checkError() || System.out.checkError()
                ? complain(line, "cannot write to standard output")
                : exit;
    }

    private static String explain(Exception e) {
        if (e instanceof NoSuchFileException) {
            return e.getMessage() + ": no such file or folder";
        }
        boolean worded =
                e instanceof IOException || e instanceof IllegalArgumentException || e instanceof IllegalStateException;
        return worded && !(e instanceof FileSystemException) ? String.valueOf(e.getMessage()) : e.toString();
    }

    /** Spells out what could drive a terminal, break a line or reorder it. */
    static String printable(String text) {
        return Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]")
                .matcher(text)
                .replaceAll(found -> "<U+%04X>".formatted(found.group().codePointAt(0)));
    }

    private static int complain(CommandLine line, String message) {
        line.getErr()
                .println("lockstep: " + message.lines().map(Commands::printable).collect(Collectors.joining("\n")));
        return CANNOT_RUN;
    }
}
