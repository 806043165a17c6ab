package dev.lockstep.check;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads JMH's JSON. Results under one key, as from runs that were joined, count as more forks. */
final class JmhFile {
    private static final int MAX_MEBIBYTES = 256;

    /** More than JMH's harness allocates in an iteration, which its GC profiler counts too: about 6 KB on JDK 17. */
    private static final double HARNESS_BYTES = 16_384;

    private static final Map<String, Double> NANOSECONDS =
            Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "min", 60e9, "m", 60e9, "hr", 3600e9, "day", 86_400e9);
    private static final Set<String> MODES = Set.of("thrpt", "avgt", "sample", "ss");

    private JmhFile() {}

    static Map<Key, Measurement> read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException(file + ": it is a folder; name the JSON file in it");
        }
        if (Files.size(file) > MAX_MEBIBYTES << 20) {
            throw new IOException(file + ": it is larger than " + MAX_MEBIBYTES + " MiB");
        }
        try (JsonParser parser = JSON.std.createParser(Files.readAllBytes(file))) {
            if (parser.nextToken() == null) {
                throw new IOException(file + ": the file is empty; JMH writes it only when a run ends");
            }
            Map<Key, Measurement> results = new LinkedHashMap<>();
            for (; parser.currentToken() != null; parser.nextToken()) {
                for (Object entry : list(JSON.std.anyFrom(parser), "the file")) {
                    Map<?, ?> result = map(entry, "a result");
                    Key key = key(result);
                    results.merge(key, measurement(key, result), Measurement::plus);
                }
            }
            return results;
        } catch (JsonProcessingException e) {
            throw new IOException(file + ": the file is truncated, or is not JSON; JMH writes that with -rf json", e);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ": these are not usable JMH results: " + e.getMessage(), e);
        }
    }

    private static Key key(Map<?, ?> result) {
        if (!(result.get("benchmark") instanceof String name && MODES.contains(text(result, "mode")))) {
            throw new IllegalArgumentException("a result has no benchmark name or no known mode");
        }
        Map<String, String> parameters = new HashMap<>();
        optional(result, "params")
                .forEach((parameter, value) -> parameters.put(String.valueOf(parameter), String.valueOf(value)));
        return new Key(
                name,
                parameters,
                text(result, "mode"),
                result.get("threads") instanceof Number threads ? threads.intValue() : 1);
    }

    private static Measurement measurement(Key key, Map<?, ?> result) {
        Map<?, ?> primary = map(result.get("primaryMetric"), "the primaryMetric of " + key);
        DoubleUnaryOperator toTime = toNanoseconds(key, text(primary, "scoreUnit"));
        List<List<Double>> forks = forks(primary).stream()
                .map(fork -> fork.stream().map(toTime::applyAsDouble).toList())
                .toList();
        if (forks.stream().flatMap(List::stream).anyMatch(time -> !(time > 0 && Double.isFinite(time)))) {
            throw new IllegalArgumentException(key + " has a score that is not a positive number");
        }
        Map<?, ?> secondary = optional(result, "secondaryMetrics");
        // Before 1.37 JMH put a middle dot before a profiler's names.
        Map<?, ?> gc = optional(
                secondary,
                secondary.containsKey("gc.alloc.rate.norm") ? "gc.alloc.rate.norm" : "\u00b7gc.alloc.rate.norm");
        double operations = key.mode().equals("ss") ? 1 : Math.max(1, iterationNanoseconds(result) / median(forks));
        Map<?, ?> host = optional(result, "host");
        double vectorIterations = number(optional(secondary, "vectorIterations").get("score"));
        String backend = Double.isNaN(vectorIterations) || host.containsKey("backend")
                ? text(host, "backend")
                : vectorIterations > 0 ? "vector" : "scalar";
        String jdk = (text(result, "vmName") + " " + text(result, "jdkVersion")).strip();
        // Our suites count the bytes inside the timed calls, which leaves the harness out.
        boolean counted = secondary.containsKey("vectorIterations") && secondary.containsKey("allocatedBytes");
        return new Measurement(
                forks,
                counted ? median(forks(optional(secondary, "allocatedBytes"))) / operations : number(gc.get("score")),
                counted ? 0 : HARNESS_BYTES / operations,
                backend,
                jdk,
                text(host, "cpu"));
    }

    private static double median(List<List<Double>> forks) {
        List<Double> iterations = forks.stream().flatMap(List::stream).sorted().toList();
        return iterations.get((iterations.size() - 1) / 2);
    }

    /** Sample mode has a histogram for each iteration. Without raw data, the score stands for a single fork. */
    private static List<List<Double>> forks(Map<?, ?> metric) {
        boolean sampled = metric.containsKey("rawDataHistogram");
        Object raw = metric.get(sampled ? "rawDataHistogram" : "rawData");
        List<List<Double>> forks = list(raw == null ? List.of() : raw, "the raw data").stream()
                .map(fork -> list(fork, "a fork").stream()
                        .filter(iteration -> !List.of().equals(iteration))
                        .map(iteration -> sampled ? meanOfHistogram(iteration) : number(iteration))
                        .toList())
                .filter(fork -> !fork.isEmpty())
                .toList();
        return forks.isEmpty() ? List.of(List.of(number(metric.get("score")))) : forks;
    }

    private static double meanOfHistogram(Object histogram) {
        double sum = 0;
        double samples = 0;
        for (Object entry : list(histogram, "a histogram")) {
            List<?> bin = list(entry, "a histogram's bin");
            double count = bin.size() == 2 ? number(bin.get(1)) : Double.NaN;
            sum += Double.isNaN(count) ? count : count * number(bin.get(0));
            samples += count;
        }
        return sum / samples;
    }

    private static DoubleUnaryOperator toNanoseconds(Key key, String unit) {
        boolean rate = key.mode().equals("thrpt");
        Matcher matcher = Pattern.compile(rate ? "ops/(\\w+)" : "(\\w+)/op").matcher(unit);
        Double factor = matcher.matches() ? NANOSECONDS.get(matcher.group(1)) : null;
        if (factor == null) {
            throw new IllegalArgumentException(key + " has the unit '" + unit + "', which does not suit its mode");
        }
        return score -> rate ? factor / score : factor * score;
    }

    /** Where the file does not say, an iteration is taken to be so long that the harness does not show. */
    private static double iterationNanoseconds(Map<?, ?> result) {
        Matcher time = Pattern.compile("(\\d+) (\\w+)").matcher(text(result, "measurementTime"));
        return time.matches()
                ? Double.parseDouble(time.group(1)) * NANOSECONDS.getOrDefault(time.group(2), Double.POSITIVE_INFINITY)
                : Double.POSITIVE_INFINITY;
    }

    /** JMH writes a number that is not finite as a string. */
    private static double number(@Nullable Object value) {
        return value instanceof Number number ? number.doubleValue() : Double.NaN;
    }

    private static String text(Map<?, ?> object, String name) {
        return object.get(name) instanceof String text ? text : "";
    }

    private static Map<?, ?> optional(Map<?, ?> object, String name) {
        return object.get(name) instanceof Map<?, ?> map ? map : Map.of();
    }

    private static Map<?, ?> map(@Nullable Object value, String what) {
        if (value instanceof Map<?, ?> map) {
            return map;
        }
        throw new IllegalArgumentException(what + " is not an object");
    }

    private static List<?> list(@Nullable Object value, String what) {
        if (value instanceof List<?> list) {
            return list;
        }
        throw new IllegalArgumentException(what + " is not a list");
    }
}
