package dev.lockstep.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Names this machine's processor, which JMH's results leave out. */
public final class Cpu {
    private Cpu() {}

    /** Virtual machines often hide the product's name, so the family and model come along. */
    public static String name() throws IOException {
        Path info = Path.of("/proc/cpuinfo");
        Map<String, String> fields = new HashMap<>();
        if (Files.exists(info)) {
            for (String line : Files.readAllLines(info)) {
                String[] field = line.split("\\s*:\\s*", 2);
                fields.putIfAbsent(field[0], field[field.length - 1]);
            }
        }
        return fields.containsKey("model name")
                ? "%s (family %s, model %s)"
                        .formatted(fields.get("model name"), fields.get("cpu family"), fields.get("model"))
                : System.getProperty("os.arch");
    }
}
