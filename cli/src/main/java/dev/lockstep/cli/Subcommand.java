package dev.lockstep.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.output.CloseShieldWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command's two outputs: results on one, and everything else on the other. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency on Error Prone's annotations.
    static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }

    final void print(String format, Object... values) {
        spec.commandLine().getOut().println(format(format, values));
    }

    final void warn(String message) {
        spec.commandLine().getErr().println("lockstep: " + message);
    }

    final void printJson(Map<String, Object> object) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        JSON.std
                .with(JSON.Feature.PRETTY_PRINT_OUTPUT, JSON.Feature.WRITE_NULL_PROPERTIES)
                .write(object, CloseShieldWriter.wrap(out));
        out.println();
    }

    /** Flushes standard output, and throws if any of it was lost, which a PrintWriter or a PrintStream would only record. */
    static void requireWritten(CommandLine command) {
        if (command.getOut().checkError() || System.out.checkError()) {
            throw new IllegalStateException("cannot write to standard output");
        }
    }

    /** A JSON object of keys and values in turn, which keeps their order. */
    static Map<String, Object> object(@Nullable Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return object;
    }

    static double secondsSince(long nanoTime) {
        return (double) (System.nanoTime() - nanoTime) / 1e9;
    }
}
