package dev.lockstep.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.check.Cpu;
import dev.lockstep.check.Ratio;
import dev.lockstep.kernel.Backend;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;

/** What a run measured, by the jobs' names. A job's figure is the geometric mean of its forks. */
record Results(Map<String, RunResult> byName) {
    boolean has(Job job) {
        return byName.containsKey(job.name());
    }

    double[] forks(Job job) {
        return forks(requireNonNull(byName.get(job.name())));
    }

    static double[] forks(RunResult result) {
        return result.getBenchmarkResults().stream()
                .mapToDouble(fork -> fork.getPrimaryResult().getScore())
                .toArray();
    }

    double score(Job job) {
        return Ratio.mean(forks(job)).value();
    }

    /** One job's time over another's, if both ran. */
    Optional<Ratio> ratio(Job numerator, Job denominator) {
        return has(numerator) && has(denominator)
                ? Optional.of(Ratio.of(forks(numerator), forks(denominator)))
                : Optional.empty();
    }

    /** A counter of {@link Suite}, summed over all the forks; 0 for a benchmark that lacks it. */
    static double count(RunResult result, String counter) {
        Result<?> total = result.getSecondaryResults().get(counter);
        return total == null ? 0 : total.getScore();
    }

    /** The fastest of these that ran. */
    Optional<Job> fastest(Stream<Job> jobs) {
        return jobs.filter(this::has).min(Comparator.comparingDouble(this::score));
    }

    /** The cells that ran, each with its baselines' nanoseconds a step. */
    List<Map<String, Object>> cells() {
        List<Map<String, Object>> cells = new ArrayList<>();
        for (Cell cell : Cell.GRID) {
            Map<String, Double> times = new LinkedHashMap<>();
            for (Baseline baseline : Baseline.values()) {
                if (has(Job.grid(cell, baseline))) {
                    times.put(baseline.key, score(Job.grid(cell, baseline)));
                }
            }
            add(cell, "plain", times, cells, Map.of());
        }
        Map<String, Double> times = new LinkedHashMap<>();
        Stream.concat(Stream.of(ClickLearner.OURS), ClickLearner.RIVALS.stream())
                .filter(learner -> has(Job.click(learner)))
                .forEach(learner -> times.put(
                        learner.equals(ClickLearner.OURS) ? Baseline.LOCKSTEP.key : learner,
                        score(Job.click(learner))));
        add(new Cell(true, true, true, true, Clicks.HASHING.width(), Use.STEP), "dual", times, cells, Map.of());
        ModelsBenchmark.FEATURES.forEach(d -> ModelsBenchmark.MODELS.forEach(models -> addModels(d, models, cells)));
        SoftmaxBenchmark.CELLS.forEach(cell -> addSoftmax(cell, cells));
        AcceleratedBenchmark.CELLS.forEach(cell -> addAccelerated(cell, cells));
        return cells;
    }

    private void addModels(int d, int models, List<Map<String, Object>> cells) {
        Map<String, Double> times = new LinkedHashMap<>();
        ModelsBenchmark.CONTENDERS.stream()
                .filter(baseline -> has(Job.models(d, models, baseline)))
                .forEach(baseline -> times.put(baseline.key, score(Job.models(d, models, baseline))));
        add(new Cell(false, false, false, true, d, Use.STEP), "plain", times, cells, Map.of("models", models));
    }

    private void addAccelerated(Cell cell, List<Map<String, Object>> cells) {
        Map<String, Double> times = new LinkedHashMap<>();
        Stream.of(AcceleratedBenchmark.ACCELERATED, AcceleratedBenchmark.PLAIN)
                .filter(rule -> has(Job.momentum(cell, rule)))
                .forEach(rule -> times.put(
                        rule.equals(AcceleratedBenchmark.PLAIN) ? rule : Baseline.LOCKSTEP.key,
                        score(Job.momentum(cell, rule))));
        add(cell, "accelerated", times, cells, Map.of());
    }

    private void addSoftmax(Cell cell, List<Map<String, Object>> cells) {
        Map<String, Double> times = new LinkedHashMap<>();
        for (Baseline baseline : Baseline.values()) {
            fastest(Job.softmax(cell, baseline).stream()).ifPresent(job -> times.put(baseline.key, score(job)));
        }
        add(cell, "softmax", times, cells, Map.of("loss", "softmax", "classes", SoftmaxContender.classes(cell)));
    }

    private static void add(
            Cell cell,
            String rule,
            Map<String, Double> times,
            List<Map<String, Object>> cells,
            Map<String, Object> own) {
        if (!times.isEmpty()) {
            Map<String, Object> entry =
                    new TreeMap<>(Map.of("layout", cell.layout(), "memory", cell.memory(), "ns", times));
            entry.putAll(
                    Map.of("precision", cell.precision(), "loss", cell.loss(), "d", cell.features(), "rule", rule));
            entry.putAll(
                    Map.of("call", cell.use().call, "ones", cell.use() == Use.ONES, "storage", cell.use().storage));
            if (cell.use() == Use.UNEVEN || cell.use().data() != null) {
                entry.put("rows", cell.use().suffix.substring(1));
            }
            entry.putAll(own);
            cells.add(entry);
        }
    }

    /** Returns JMH's own JSON. Each result gains the keys {@code job} and {@code host}, which other tools ignore. */
    String toJmhJson() throws IOException {
        List<Object> entries = new ArrayList<>();
        Backend backend = Backend.current();
        for (Map.Entry<String, RunResult> named : byName.entrySet()) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            ResultFormatFactory.getInstance(ResultFormatType.JSON, new PrintStream(text, true, UTF_8))
                    .writeOut(List.of(named.getValue()));
            @SuppressWarnings("unchecked")
            Map<String, Object> entry =
                    (Map<String, Object>) JSON.std.listFrom(text.toByteArray()).get(0);
            boolean forcedScalar = named.getKey().endsWith(Baseline.SCALAR_BACKEND.key);
            entry.put("job", named.getKey());
            entry.put("forks", named.getValue().getBenchmarkResults().size());
            entry.put(
                    "host",
                    new TreeMap<>(Map.of(
                            "cpu",
                            Cpu.name(),
                            "backend",
                            forcedScalar ? "scalar" : backend.name(),
                            "bits",
                            forcedScalar ? 0 : backend.bits())));
            entries.add(entry);
        }
        return JSON.std.with(JSON.Feature.PRETTY_PRINT_OUTPUT).asString(entries);
    }
}
