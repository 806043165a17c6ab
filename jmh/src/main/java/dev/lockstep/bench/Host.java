package dev.lockstep.bench;

import dev.lockstep.kernel.Backend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The machine and checkout that benchmarks run on. */
final class Host {
    private Host() {}

    /** The repository's root, which the launcher passes on. */
    static Path home() {
        return Path.of(System.getProperty("lockstep.home", "."))
                .toAbsolutePath()
                .normalize();
    }

    static Map<String, Object> describe() throws IOException {
        Map<String, Object> host = new LinkedHashMap<>();
        host.put("cpu", cpu());
        host.put("jdk", Runtime.version().toString());
        host.put("backend", Backend.current().name());
        host.put("bits", Backend.current().bits());
        return host;
    }

    /** Virtual machines often hide the product's name, so the family and model come along. */
    private static String cpu() throws IOException {
        Path info = Path.of("/proc/cpuinfo");
        Map<String, String> fields = new LinkedHashMap<>();
        if (Files.exists(info)) {
            for (String line : Files.readAllLines(info)) {
                String[] field = line.split("\\s*:\\s*", 2);
                fields.putIfAbsent(field[0], field[field.length - 1]);
            }
        }
        return fields.containsKey("model name")
                ? fields.get("model name") + " (family " + fields.get("cpu family") + ", model " + fields.get("model")
                        + ")"
                : System.getProperty("os.arch");
    }
}
