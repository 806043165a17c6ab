package dev.lockstep.check;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What JMH records of how a benchmark ran. A value is empty where a result does not say. */
enum Setting {
    /** Before the whole version, so that the JDKs of a joined file still find each other after an update. */
    JAVA(
            "Java release",
            Role.SEPARATES,
            result -> text(result, "jdkVersion").replaceFirst("^1\\.", "").replaceFirst("\\D.*", "")),
    JDK("JDK", Role.DECLINES, result -> (text(result, "vmName") + " " + text(result, "jdkVersion")).strip()),
    CPU("CPU", Role.DECLINES, result -> result.get("host") instanceof Map<?, ?> host ? text(host, "cpu") : ""),
    COMPILER("compiler", Role.DECLINES, Setting::compiler),
    JMH("JMH version", Role.SEPARATES, result -> text(result, "jmhVersion")),
    SHOT("meaning of a single shot's score", Role.DECLINES, Setting::shot),
    BUILD("JVM's build", Role.SEPARATES, result -> text(result, "vmVersion")),
    FLAGS("list of JVM flags", Role.SEPARATES, Setting::flags),
    BATCH("batch size", Role.SEPARATES, result -> text(result, "measurementBatchSize")),
    FORKING("process", Role.SEPARATES, Setting::forking),
    ADVANCED("list of kotlinx-benchmark's advanced options", Role.SEPARATES, result -> text(result, "advanced")),
    JVM("JVM's path", Role.NAMED, result -> text(result, "jvm")),
    WARM_UP("warm-up", Role.NAMED, result -> iterations(result, "warmup") + batches(result)),
    MEASUREMENT("measurement", Role.NAMED, result -> iterations(result, "measurement"));

    /** What follows from a difference. Each role includes those before it. */
    enum Role {
        /** The report says so. */
        NAMED,
        /** Such results of one file are not pooled. */
        SEPARATES,
        /** Such results are compared only on request. */
        DECLINES
    }

    /** From this release of JMH 1, a single shot is divided by its {@code @OperationsPerInvocation}. */
    private static final int FIRST_TO_DIVIDE_SHOTS = 35;

    final String words;
    final Role role;

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    private final Function<Map<?, ?>, String> reader;

    Setting(String words, Role role, Function<Map<?, ?>, String> reader) {
        this.words = words;
        this.role = role;
        this.reader = reader;
    }

    String of(Map<?, ?> result) {
        return reader.apply(result);
    }

    private static String text(Map<?, ?> object, String key) {
        return object.get(key) == null ? "" : String.valueOf(object.get(key));
    }

    private static String flags(Map<?, ?> result) {
        if (!(result.get("jvmArgs") instanceof List<?> flags)) {
            return "";
        }
        return flags.isEmpty() ? "none" : flags.stream().map(String::valueOf).collect(Collectors.joining(" "));
    }

    private static String compiler(Map<?, ?> result) {
        String flags = flags(result), level = last(flags, "-XX:TieredStopAtLevel=(\\d)", "4");
        if (flags.isEmpty()) {
            return "";
        }
        if (last(flags, "-X(int|mixed|comp)", "").equals("int") || level.equals("0")) {
            return "the interpreter";
        }
        if (!level.equals("4")
                || last(flags, "-XX:CompilationMode=(\\S+)", "").equals("quick-only")
                || last(flags, "-XX:([+-])NeverActAsServerClassMachine", "-").equals("+")) {
            return "C1";
        }
        // GraalVM names JVMCI in its version, and uses it unless told otherwise.
        String byDefault = text(result, "vmVersion").contains("jvmci") ? "+" : "-";
        return last(flags, "-XX:([+-])(?:UseJVMCICompiler|UseGraalJIT)", byDefault)
                        .equals("+")
                ? "Graal"
                : "C2";
    }

    /** Of a flag that is given twice, the JVM takes the last. */
    private static String last(String flags, String pattern, String otherwise) {
        return Pattern.compile("(?<!\\S)" + pattern + "(?!\\S)")
                .matcher(flags)
                .results()
                .map(found -> found.group(1))
                .reduce(otherwise, (earlier, later) -> later);
    }

    private static String shot(Map<?, ?> result) {
        Matcher release = Pattern.compile("1\\.(\\d{1,4})").matcher(text(result, "jmhVersion"));
        if (!text(result, "mode").equals("ss") || !release.lookingAt()) {
            return "";
        }
        return Integer.parseInt(release.group(1)) < FIRST_TO_DIVIDE_SHOTS
                ? "an invocation's time"
                : "an operation's time";
    }

    private static String forking(Map<?, ?> result) {
        return switch (text(result, "forks")) {
            case "" -> "";
            case "0" -> "JMH's own";
            default -> "a fork";
        };
    }

    private static String iterations(Map<?, ?> result, String phase) {
        String count = text(result, phase + "Iterations"), time = text(result, phase + "Time");
        return count.isEmpty() ? time : count + " x " + time;
    }

    private static String batches(Map<?, ?> result) {
        String size = text(result, "warmupBatchSize");
        return size.isEmpty() || size.equals("1") ? "" : " in batches of " + size;
    }
}
