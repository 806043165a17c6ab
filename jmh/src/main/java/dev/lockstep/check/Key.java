package dev.lockstep.check;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What makes two results the same benchmark. */
record Key(String benchmark, Map<String, String> parameters, String mode, int threads) {
    /** Without the package, which makes tables wide and says little. */
    String shortName() {
        return toString().replaceFirst("^([a-z_][a-z0-9_]*\\.)+(?=[A-Z])", "");
    }

    @Override
    public String toString() {
        String values = new TreeMap<>(parameters)
                .entrySet().stream().map(parameter -> " " + parameter).collect(Collectors.joining());
        return benchmark + values + " (" + mode + (threads == 1 ? "" : ", " + threads + " threads") + ")";
    }
}
