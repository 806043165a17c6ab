package dev.lockstep.bench;

import static dev.lockstep.bench.Baseline.LOCKSTEP;

import dev.lockstep.check.Ratio;
import dev.lockstep.check.Table;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.util.Statistics;

/** The speed that Lockstep aims for, set against a run. */
final class Targets {
    private static final List<Baseline> NETLIB = List.of(Baseline.NETLIB_VECTOR, Baseline.OPENBLAS, Baseline.F2J);

    private final Results results;
    private final Table table = new Table(List.of("what", "measured", "target", "met"));

    Targets(Results results) {
        this.results = results;
    }

    Table table() {
        List<Baseline> scalar = List.of(Baseline.SCALAR);
        List<Baseline> loops = List.of(Baseline.SCALAR, Baseline.TEXTBOOK);
        atLeast(2.2, "dense, cache: netlib / Lockstep", speedUps("dense-cache.*\\d", NETLIB));
        atLeast(2, "dense, cache, d = 16: netlib / Lockstep", speedUps("dense-cache.*-16", NETLIB));
        atLeast(1.8, "dense, stream: netlib / Lockstep", speedUps("dense-stream.*\\d", NETLIB));
        atLeast(2, "dense, stream, d = 54: netlib / Lockstep", speedUps("dense-stream.*-54", NETLIB));
        atLeast(5, "dense, cache, double, d >= 256: scalar / Lockstep", speedUps("dense-cache-double.*\\d{3}", scalar));
        atLeast(9, "dense, cache, float, d >= 256: scalar / Lockstep", speedUps("dense-cache-float.*\\d{3}", scalar));
        atLeast(
                0.5,
                "dense, stream, d >= 1,000: read / Lockstep",
                speedUps("dense-stream.*\\d{4}", List.of(Baseline.READ)));
        atLeast(
                1.1,
                "dense, stream, d = 1,000 and 10,000: netlib / Lockstep",
                speedUps("dense-stream.*-10000?", NETLIB));
        singleSteps("54");
        singleSteps("1000");
        manyModels(loops);
        List<Ratio> sparseBlocks = speedUps("sparse.*(?<![sS]tep)", loops);
        atLeast(1.15, "sparse blocks: faster loop / Lockstep", sparseBlocks);
        atLeast(1, "sparse blocks, worst cell: faster loop / Lockstep", least(sparseBlocks));
        atLeast(1, "one sparse step: faster loop / Lockstep", speedUps("sparse.*-step", loops));
        atLeast(1, "one sparse step: faster loop / kernel", speedUps("sparse.*-step", loops, Baseline.KERNEL));
        atLeast(1.5, "sparse: scikit-learn / Lockstep", speedUps("sparse.*\\d", List.of(Baseline.SKLEARN)));
        atLeast(1, "scoring: dgemv / Lockstep", speedUps(".*-score", NETLIB));
        atLeast(1, "scoring, cache: dgemv / Lockstep", speedUps("dense-cache.*-score", NETLIB));
        primitives();
        closestCell();
        atLeast(
                0.95,
                "worst cell: scalar / the scalar back end",
                least(ratios(Baseline.SCALAR, Baseline.SCALAR_BACKEND)));
        busyJvm();
        everyFork();
        atLeast(1.7, "three separate runs / a bank of 3", bankSpeedUps(3));
        atLeast(3, "eight separate runs / a bank of 8", bankSpeedUps(8));
        atLeast(
                1.5,
                "clicks: faster scalar FTRL / an adaptive L1 step",
                least(ClickLearner.RIVALS.stream()
                        .flatMap(rival -> results.ratio(Job.click(rival), Job.click(ClickLearner.OURS)).stream())
                        .toList()));
        SoftmaxBenchmark.CELLS.forEach(this::softmax);
        AcceleratedBenchmark.CELLS.forEach(this::acceleration);
        online();
        for (String form : MapBenchmark.OURS) {
            for (String order : MapBenchmark.LOOPS) {
                atLeast(
                        5,
                        "feature map, " + form + ": loops " + order + " / Lockstep",
                        results.ratio(Job.map(order), Job.map(form)).stream().toList());
            }
        }
        Job reader = Job.reader("lockstep");
        if (results.has(reader)) {
            double[] speeds = Arrays.stream(results.forks(reader))
                    .map(millis -> 1000 * ReaderBenchmark.MEGABYTES / millis)
                    .toArray();
            atLeast(300, "reader, MB/s", List.of(Ratio.mean(speeds)));
        }
        atLeast(
                4,
                "reader: liblinear-java / Lockstep",
                results.ratio(Job.reader("liblinear"), reader).stream().toList());
        atLeast(
                1.7,
                "Covertype, 20 passes: one thread / two",
                results.ratio(Job.train("twentyPasses", 1), Job.train("twentyPasses", 2)).stream()
                        .toList());
        atLeast(1, "no options: one fit of liblinear-java / Lockstep", fitSpeedUps("pass"));
        atLeast(5, "no options: liblinear-java's search for C / Lockstep", fitSpeedUps("search"));
        for (String d : List.of("54", "1000")) {
            Job warmUp = Job.of(ColdBenchmark.class, "warmUp", "d", d);
            if (results.has(warmUp)) {
                atMost(700, "warmUp(), d = " + d + ", ms", results.score(warmUp));
            }
        }
        return table;
    }

    private void softmax(Cell cell) {
        Job ours = Job.softmax(cell, LOCKSTEP).get(0);
        Stream<Job> rivals = SoftmaxBenchmark.rivals(cell).stream().flatMap(rival -> Job.softmax(cell, rival).stream());
        atLeast(
                cell.sparse() ? 2.5 : 2,
                "softmax, " + cell.layout() + ", " + cell.use().call + ": " + (cell.sparse() ? "scalar" : "netlib")
                        + " / Lockstep",
                results.fastest(rivals).flatMap(rival -> results.ratio(rival, ours)).stream()
                        .toList());
    }

    private void acceleration(Cell cell) {
        String what = cell.layout() + ", d = " + cell.features() + ", " + cell.use().call + ": accelerated / plain";
        results.ratio(
                        Job.momentum(cell, AcceleratedBenchmark.ACCELERATED),
                        Job.momentum(cell, AcceleratedBenchmark.PLAIN))
                .ifPresent(ratio -> add(what, Report.interval(ratio), "at most 2.2", ratio.value() <= 2.2));
    }

    private void online() {
        for (Cell cell : OnlineBenchmark.CELLS) {
            String what =
                    cell.layout() + ", " + cell.loss() + ", d = " + cell.features() + ": self-tuning / fixed step";
            results.ratio(Job.online(cell, OnlineBenchmark.TUNED), Job.online(cell, OnlineBenchmark.FIXED))
                    .ifPresent(ratio -> add(what, Report.interval(ratio), "at most 3", ratio.value() <= 3));
        }
        atLeast(
                10,
                "d = 256: recursive least squares / self-tuning",
                results
                        .ratio(
                                Job.online(OnlineBenchmark.WIDE, OnlineBenchmark.LEAST_SQUARES),
                                Job.online(OnlineBenchmark.WIDE, OnlineBenchmark.TUNED))
                        .stream()
                        .toList());
        for (String learner : List.of(OnlineBenchmark.FIXED, OnlineBenchmark.TUNED)) {
            atLeast(
                    5,
                    "ranking: fixed, row by row / " + learner + ", candidates",
                    results
                            .ratio(
                                    Job.ranking(OnlineBenchmark.FIXED, RankingBenchmark.SEPARATE),
                                    Job.ranking(learner, RankingBenchmark.SHARED))
                            .stream()
                            .toList());
        }
    }

    private List<Ratio> bankSpeedUps(int chains) {
        return BankBenchmark.CELLS.stream()
                .flatMap(cell ->
                        results.ratio(Job.bank(cell, chains, "separate"), Job.bank(cell, chains, "bank")).stream())
                .toList();
    }

    private void manyModels(List<Baseline> loops) {
        atLeast(2, "many models: faster loop / kernel", modelSpeedUps(ModelsBenchmark.MODELS, loops, Baseline.KERNEL));
        atLeast(1, "100 models: faster loop / an Sgd each", modelSpeedUps(List.of(100), loops, LOCKSTEP));
        atLeast(0.4, "20,000 models: faster loop / an Sgd each", modelSpeedUps(List.of(20_000), loops, LOCKSTEP));
    }

    private List<Ratio> modelSpeedUps(List<Integer> counts, List<Baseline> loops, Baseline ours) {
        return ModelsBenchmark.FEATURES.stream()
                .flatMap(d -> counts.stream()
                        .flatMap(models ->
                                againstFastest(loops, ours, baseline -> Job.models(d, models, baseline)).stream()))
                .toList();
    }

    private void primitives() {
        Stream.concat(PrimitivesBenchmark.DENSE.stream(), PrimitivesBenchmark.SPARSE.stream())
                .forEach(method -> atLeast(
                        1,
                        method + ", worst cell: plain loop / Lockstep",
                        least(primitiveSpeedUps(method, Baseline.SCALAR))));
        atLeast(
                1,
                "updateAndDot, worst cell: its two parts / itself",
                least(primitiveSpeedUps("updateAndDot", Baseline.UNFUSED)));
    }

    private List<Ratio> primitiveSpeedUps(String method, Baseline rival) {
        List<Job> ours = Job.primitive(method, LOCKSTEP), theirs = Job.primitive(method, rival);
        return IntStream.range(0, ours.size())
                .boxed()
                .flatMap(i -> results.ratio(theirs.get(i), ours.get(i)).stream())
                .toList();
    }

    private List<Ratio> speedUps(String cells, List<Baseline> rivals) {
        return speedUps(cells, rivals, LOCKSTEP);
    }

    /** For each cell that matches, the time of its fastest rival over ours. */
    private List<Ratio> speedUps(String cells, List<Baseline> rivals, Baseline ours) {
        return Cell.GRID.stream()
                .filter(cell -> cell.toString().matches(cells))
                .flatMap(cell -> againstFastest(rivals, ours, baseline -> Job.grid(cell, baseline)).stream())
                .toList();
    }

    private Optional<Ratio> againstFastest(List<Baseline> rivals, Baseline ours, Function<Baseline, Job> job) {
        return rivals.stream()
                .flatMap(rival -> results.ratio(job.apply(rival), job.apply(ours)).stream())
                .min(Comparator.comparingDouble(Ratio::log));
    }

    private void closestCell() {
        List<Baseline> rivals = Stream.concat(NETLIB.stream(), Stream.of(Baseline.SCALAR, Baseline.TEXTBOOK))
                .toList();
        List<Ratio> ratios = speedUps(".*(?<!score)", rivals);
        boolean met = ratios.stream().allMatch(ratio -> ratio.high(Report.RISK) >= 1);
        for (Ratio closest : least(ratios)) {
            add("closest training cell: netlib or loops / Lockstep", Report.interval(closest), "reaches 1", met);
        }
    }

    private List<Ratio> ratios(Baseline numerator, Baseline denominator) {
        return Cell.GRID.stream()
                .flatMap(cell -> results.ratio(Job.grid(cell, numerator), Job.grid(cell, denominator)).stream())
                .toList();
    }

    private List<Ratio> fitSpeedUps(String method) {
        return Corpus.FILES.stream()
                .flatMap(data -> results
                        .ratio(
                                Job.fit(method, data, FitBenchmark.LIBLINEAR),
                                Job.fit("pass", data, FitBenchmark.LOCKSTEP))
                        .stream())
                .toList();
    }

    private static List<Ratio> least(List<Ratio> ratios) {
        return ratios.stream().min(Comparator.comparingDouble(Ratio::log)).stream()
                .toList();
    }

    private void busyJvm() {
        List<Ratio> ratios = ratios(Baseline.BUSY_JVM, LOCKSTEP);
        if (!ratios.isEmpty()) {
            Ratio mean = Ratio.geometricMean(ratios);
            add(
                    "after every loss and average / after one",
                    Report.interval(mean),
                    "at most 1.15",
                    mean.value() <= 1.15);
        }
    }

    private void singleSteps(String d) {
        Optional<Ratio> mean = againstFastest(
                NETLIB, LOCKSTEP, baseline -> Job.of(StepBenchmark.class, "mean", "d", d, "contender", baseline.key));
        atLeast(1.6, "one step, d = " + d + ": netlib / Lockstep", speedUps("dense.*-" + d + "-step", NETLIB));
        atLeast(
                1.6,
                "one step, d = " + d + ": netlib / kernel",
                speedUps("dense.*-" + d + "-step", NETLIB, Baseline.KERNEL));
        atLeast(
                1.6,
                "one step, d = " + d + ": netlib / Lockstep with L2",
                mean.stream().toList());
        RunResult bursts = results.byName()
                .get(Job.of(StepBenchmark.class, "burst", "d", d, "contender", LOCKSTEP.key)
                        .name());
        if (bursts != null) {
            Statistics samples = bursts.getPrimaryResult().getStatistics();
            atMost(
                    2,
                    "bursts of 16 steps, d = " + d + ": p99 / median",
                    samples.getPercentile(99) / samples.getPercentile(50));
        }
    }

    private void everyFork() {
        List<RunResult> ours = Cell.GRID.stream()
                .map(cell -> results.byName().get(Job.grid(cell, LOCKSTEP).name()))
                .filter(Objects::nonNull)
                .toList();
        if (!ours.isEmpty()) {
            atMost(
                    0,
                    "bytes allocated in all forks",
                    ours.stream()
                            .mapToDouble(result -> Results.count(result, "allocatedBytes"))
                            .sum());
            atMost(
                    5,
                    "slowest fork / its cell's median",
                    ours.stream().mapToDouble(Targets::cliff).max().orElseThrow());
        }
    }

    private static double cliff(RunResult result) {
        double[] forks = Arrays.stream(Results.forks(result)).sorted().toArray();
        return forks[forks.length - 1] / forks[(forks.length - 1) / 2];
    }

    private void atLeast(double target, String what, List<Ratio> ratios) {
        if (!ratios.isEmpty()) {
            Ratio mean = Ratio.geometricMean(ratios);
            add(what, Report.interval(mean), "at least " + target, mean.value() >= target);
        }
    }

    private void atMost(int target, String what, double measured) {
        add(what, Table.number(measured), "at most " + target, measured <= target);
    }

    private void add(String what, String measured, String target, boolean met) {
        table.add(List.of(what, measured, target, met ? "yes" : "NO"));
    }
}
