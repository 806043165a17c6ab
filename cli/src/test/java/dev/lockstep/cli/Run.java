package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Map;

/** What one command printed and returned. */
record Run(int exit, String out, String err) {
    static Run of(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Run(exit, out.toString(), err.toString());
    }

    /** The value at a dotted path in the JSON output. */
    Object get(String path) throws IOException {
        assertThat(exit).as(err).isZero();
        Object value = JSON.std.mapFrom(out);
        for (String key : path.split("\\.", -1)) {
            value = ((Map<?, ?>) value).get(key);
        }
        return value;
    }

    double number(String path) throws IOException {
        return ((Number) get(path)).doubleValue();
    }

    void assertRefused(String... words) {
        assertThat(exit).isEqualTo(2);
        assertThat(out).isEmpty();
        assertThat(err).startsWith("lockstep: ").contains(words).hasLineCount(1);
    }
}
