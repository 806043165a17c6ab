package dev.lockstep.check;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. Exit 0 is no regression, 1 a regression, and 2 that nothing could be compared. */
@Command(
        name = "lockstep",
        description = "A performance regression check for JMH suites.",
        subcommands = {CompareCommand.class, CheckCommand.class})
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    Main() {}

    public static void main(String[] arguments) {
        int exit = Commands.CANNOT_RUN;
        try {
            exit = Commands.of(new Main()).execute(arguments);
        } catch (OutOfMemoryError e) {
            System.err.println("lockstep: the results do not fit the heap; raise -Xmx");
        } catch (Error e) {
            // Left uncaught, it would exit with 1.
            System.err.println("lockstep: " + e);
        }
        System.exit(exit);
    }
}
