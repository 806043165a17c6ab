package dev.lockstep.check;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What makes two results the same benchmark.
 *
 * @param settings what tells it from other runs of it in the same file, such as the JDK; mostly empty
 */
record Key(String benchmark, Map<String, String> parameters, String mode, int threads, Map<String, String> settings) {
    Key under(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(settings);
        all.putAll(more);
        return new Key(benchmark, parameters, mode, threads, all);
    }

    Key withoutSettings() {
        return new Key(benchmark, parameters, mode, threads, Map.of());
    }

    /** Without the package, which makes tables wide and says little. */
    String shortName() {
        return toString().replaceFirst("^([a-z_][a-z0-9_]*\\.)+(?=[A-Z])", "");
    }

    @Override
    public String toString() {
        return benchmark + listed(parameters, " ", "=") + " (" + mode
                + (threads == 1 ? "" : ", " + threads + " threads") + listed(settings, ", ", " ") + ")";
    }

    private static String listed(Map<String, String> values, String before, String between) {
        return new TreeMap<>(values)
                .entrySet().stream()
                        .map(entry -> before + entry.getKey() + between + entry.getValue())
                        .collect(Collectors.joining());
    }
}
