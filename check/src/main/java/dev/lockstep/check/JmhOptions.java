package dev.lockstep.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The user's options for JMH, reconciled with those that the check has to set. */
final class JmhOptions {
    /** JMH takes one dash or two, and a value after a space, after an equals sign or, for a single letter, at once. */
    private static final Pattern OURS_TOO = Pattern.compile("--?(?:(f|prof|rf|rff|bm|p)(?:=(.*))?|(f)(\\d+))");

    /** The values of these are the JVM's flags, which may look like anything. */
    private static final Pattern JVM_FLAGS = Pattern.compile("--?jvmArgs\\w*");

    private static final Set<String> OUTPUTS = Set.of("rf", "rff");

    private final List<String> others = new ArrayList<>();
    private final List<String> modes = new ArrayList<>();
    private final List<String> parameters = new ArrayList<>();
    private String gc = "gc";
    private int forks;

    JmhOptions(String text) {
        List<String> words = Pattern.compile("\\s+")
                .splitAsStream(text)
                .filter(word -> !word.isEmpty())
                .toList();
        for (int i = 0; i < words.size(); i++) {
            Matcher option = OURS_TOO.matcher(words.get(i));
            if (!option.matches()
                    || (i > 0 && JVM_FLAGS.matcher(words.get(i - 1)).matches())) {
                others.add(words.get(i));
            } else if (option.group(3) != null) {
                take("f", option.group(4));
            } else {
                take(
                        option.group(1),
                        option.group(2) != null ? option.group(2) : ++i < words.size() ? words.get(i) : "");
            }
        }
    }

    private void take(String name, String value) {
        if (OUTPUTS.contains(name)) {
            throw new IllegalArgumentException(
                    "--jmh has -" + name + ", but check reads JMH's results itself; use --format json");
        } else if (name.equals("f")) {
            if (!value.matches("[1-9]\\d{0,3}")) {
                throw new IllegalArgumentException("--jmh has -f '" + value + "'; it must be 1 to 9999 forks");
            }
            forks = Integer.parseInt(value);
        } else if (name.equals("bm")) {
            modes.addAll(List.of("-bm", value));
        } else if (name.equals("p")) {
            parameters.add(value);
        } else if (value.matches("(gc|org\\.openjdk\\.jmh\\.profile\\.GCProfiler)(:.*)?")) {
            gc = value;
        } else {
            others.addAll(List.of("-prof", value));
        }
    }

    /** The least number of forks that the user wants on a side, or 0. */
    int forks() {
        return forks;
    }

    /** The options for one fork of each of a benchmark's variants, or only of the one given. */
    List<String> forOneFork(@Nullable Key variant) {
        List<String> options = new ArrayList<>(List.of("-f", "1", "-prof", gc));
        List<String> values = new ArrayList<>(parameters);
        if (variant != null) {
            // JMH splits a value at commas, and only ASCII is sure to survive a command line.
            // For any other value, all of that parameter's values run.
            variant.parameters().forEach((name, value) -> {
                if (value.matches("[\\p{Print}&&[^,]]+")) {
                    values.removeIf(given -> given.startsWith(name + "="));
                    values.add(name + "=" + value);
                }
            });
        }
        values.forEach(value -> options.addAll(List.of("-p", value)));
        options.addAll(variant == null ? modes : List.of("-bm", variant.mode()));
        options.addAll(others);
        return options;
    }
}
