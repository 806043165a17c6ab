package dev.lockstep.check;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads JMH's JSON, or several such files joined, and kotlinx-benchmark's imitation of it. */
final class JmhFile {
    private static final int MAX_MEBIBYTES = 256;

    /** More than JMH's harness allocates in an iteration, which its GC profiler counts too: about 6 KB on JDK 17. */
    private static final double HARNESS_BYTES = 16_384;

    /** In sample mode it also builds histograms, of 4 KB for each power of two and a few objects for each bin. */
    private static final double HISTOGRAM_BYTES = 262_144, BIN_BYTES = 256;

    private static final Map<String, Double> NANOSECONDS = Map.of(
            "ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "sec", 1e9, "min", 60e9, "m", 60e9, "hr", 3600e9, "day",
            86_400e9);
    private static final Set<String> MODES = Set.of("thrpt", "avgt", "sample", "ss");

    private JmhFile() {}

    static List<Result> read(Path file) throws IOException {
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
            List<Result> results = new ArrayList<>();
            for (; parser.currentToken() != null; parser.nextToken()) {
                Map<List<?>, Integer> seen = new HashMap<>();
                for (Object entry : list(JSON.std.anyFrom(parser), "the file")) {
                    Map<?, ?> result = map(entry, "a result");
                    Key key = key(result);
                    Measurement measurement = measurement(key, result);
                    results.add(new Result(
                            key, measurement, seen.merge(List.of(key, measurement.settings()), 1, Integer::sum)));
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
        for (Object metric : optional(result, "secondaryMetrics").keySet()) {
            if (metric instanceof String label && label.startsWith(ExactParameters.PREFIX)) {
                int equals = label.lastIndexOf('=');
                byte[] chars = HexFormat.of().parseHex(label, equals + 1, label.length());
                parameters.put(
                        label.substring(ExactParameters.PREFIX.length(), equals),
                        ByteBuffer.wrap(chars).asCharBuffer().toString());
            }
        }
        return new Key(
                name,
                parameters,
                text(result, "mode"),
                result.get("threads") instanceof Number threads ? threads.intValue() : 1,
                Map.of());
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
        Map<?, ?> host = optional(result, "host");
        double vectorIterations = number(optional(secondary, "vectorIterations").get("score"));
        String backend = Double.isNaN(vectorIterations) || host.containsKey("backend")
                ? text(host, "backend")
                : vectorIterations > 0 ? "vector" : "scalar";
        Map<Setting, String> settings = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            settings.put(setting, setting.of(result));
        }
        double operations = key.mode().equals("ss") ? 1 : Math.max(1, iterationNanoseconds(result) / median(forks));
        return new Measurement(
                forks,
                allocation(secondary, operations, harnessBytes(key, primary)),
                result.get("measurementBatchSize") instanceof Number size ? Math.max(1, size.intValue()) : 1,
                backend,
                settings);
    }

    /** Takes the operations and the harness's bytes in one iteration. */
    private static Allocation allocation(Map<?, ?> secondary, double operations, double harnessBytes) {
        // Our suites count the bytes inside the timed calls, which leaves the harness out.
        if (secondary.containsKey("vectorIterations") && secondary.containsKey("allocatedBytes")) {
            List<List<Double>> counts = forks(optional(secondary, "allocatedBytes"));
            return new Allocation(median(counts), medians(counts), 0).times(1 / operations);
        }
        // Before 1.37 JMH put a middle dot before a profiler's names.
        Map<?, ?> gc = optional(
                secondary,
                secondary.containsKey("gc.alloc.rate.norm") ? "gc.alloc.rate.norm" : "\u00b7gc.alloc.rate.norm");
        double bytes = number(gc.get("score"));
        return Double.isNaN(bytes)
                ? Allocation.UNKNOWN
                : new Allocation(bytes, medians(forks(gc)), harnessBytes / operations);
    }

    private static double harnessBytes(Key key, Map<?, ?> primary) {
        if (!key.mode().equals("sample")) {
            return HARNESS_BYTES;
        }
        Object forks = primary.get("rawDataHistogram");
        int bins = list(forks == null ? List.of() : forks, "the raw data").stream()
                .flatMap(fork -> list(fork, "a fork").stream())
                .mapToInt(histogram -> list(histogram, "a histogram").size())
                .max()
                .orElse(0);
        return HARNESS_BYTES + HISTOGRAM_BYTES + BIN_BYTES * bins;
    }

    private static double median(List<List<Double>> forks) {
        return Quantile.median(forks.stream().flatMap(List::stream).toList());
    }

    private static List<Double> medians(List<List<Double>> forks) {
        return forks.stream().map(Quantile::median).toList();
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
