package dev.lockstep.bench;

import dev.lockstep.check.Ratio;
import dev.lockstep.check.Table;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.util.Statistics;

/** A run's tables. Whatever was not run is left out. */
record Report(Results results) {
    /** Intervals are at 95%. */
    static final double RISK = 0.05;

    static String interval(Ratio ratio) {
        return ratio.describe(RISK);
    }

    String text() {
        return section("Nanoseconds a step", times())
                + section(
                        "Each baseline's time over Lockstep's, with 95% intervals; above 1, Lockstep is faster",
                        ratios())
                + section("Targets, as geometric means over the cells that ran", new Targets(results).table())
                + section("Other suites", others())
                + section("Latency in nanoseconds, reading the clock included", latencies());
    }

    private static String section(String title, Table table) {
        return table.toString().isEmpty() ? "" : title + "\n\n" + table;
    }

    private Table times() {
        return grid(List.of(Baseline.values()), (cell, job) -> Table.number(results.score(job)));
    }

    private Table ratios() {
        return grid(
                Stream.of(Baseline.values())
                        .filter(baseline -> baseline != Baseline.LOCKSTEP)
                        .toList(),
                (cell, job) -> results.ratio(job, Job.grid(cell, Baseline.LOCKSTEP))
                        .map(Report::interval)
                        .orElse(""));
    }

    private Table grid(List<Baseline> wanted, BiFunction<Cell, Job, String> figure) {
        List<Baseline> columns = wanted.stream()
                .filter(baseline -> Cell.GRID.stream().anyMatch(cell -> results.has(Job.grid(cell, baseline))))
                .toList();
        Table table =
                new Table(Stream.concat(Stream.of("cell"), columns.stream().map(column -> column.key))
                        .toList());
        for (Cell cell : Cell.GRID) {
            List<String> figures = columns.stream()
                    .map(baseline -> Job.grid(cell, baseline))
                    .map(job -> results.has(job) ? figure.apply(cell, job) : "")
                    .toList();
            if (!figures.stream().allMatch(String::isEmpty)) {
                table.add(Stream.concat(Stream.of(cell.toString()), figures.stream())
                        .toList());
            }
        }
        return table;
    }

    private Table others() {
        Table table = new Table(List.of("benchmark", "time (95% interval)", "unit"));
        results.byName().forEach((name, result) -> {
            if (!name.startsWith("grid/") && result.getParams().getMode() != Mode.SampleTime) {
                table.add(List.of(
                        name,
                        interval(Ratio.mean(Results.forks(result))),
                        result.getPrimaryResult().getScoreUnit()));
            }
        });
        return table;
    }

    private Table latencies() {
        Table table = new Table(List.of("benchmark", "median", "p99", "p99.9", "maximum"));
        results.byName().forEach((name, result) -> {
            if (result.getParams().getMode() == Mode.SampleTime) {
                Statistics samples = result.getPrimaryResult().getStatistics();
                Stream<String> figures = DoubleStream.of(50, 99, 99.9, 100)
                        .map(samples::getPercentile)
                        .mapToObj(Table::number);
                table.add(Stream.concat(Stream.of(name), figures).toList());
            }
        });
        return table;
    }
}
