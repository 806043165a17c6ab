package dev.lockstep.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * One benchmark with one value for each parameter.
 *
 * @param name what {@code --filter} matches, such as {@code grid/dense-cache-double-logistic-54/scalar}
 * @param method the benchmark's full name in JMH
 * @param operations how many operations one call counts as
 */
record Job(String name, String method, Map<String, String> parameters, int operations, int forks) {
    private static final int PRIMARY_FORKS = 5;
    private static final int OTHER_FORKS = 3;

    /** Every job, whether or not it can run here. */
    static List<Job> all() {
        List<Job> jobs = new ArrayList<>();
        for (Cell cell : Cell.GRID) {
            for (Baseline baseline : Baseline.values()) {
                if (baseline.runsOn(cell)) {
                    jobs.add(grid(cell, baseline));
                }
            }
        }
        // How the cost grows with d: dense rows in cache, and sparse ones of 40 non-zeros.
        for (int d : List.of(2048, 4096, 16_384)) {
            jobs.add(scaling(new Cell(false, false, false, true, d)));
        }
        for (int d : List.of(1024, 8192, 65_536)) {
            jobs.add(scaling(new Cell(true, true, false, true, d)));
        }
        for (String d : List.of("54", "1000")) {
            for (Baseline baseline : List.of(Baseline.LOCKSTEP, Baseline.NETLIB_VECTOR, Baseline.OPENBLAS)) {
                jobs.add(of(StepBenchmark.class, "mean", "d", d, "contender", baseline.key));
            }
            for (String method : List.of("single", "burst")) {
                jobs.add(of(StepBenchmark.class, method, "d", d, "contender", Baseline.LOCKSTEP.key));
            }
            for (String start : List.of("cold", "warmed")) {
                jobs.add(
                        of(ColdBenchmark.class, "steps", "d", d, "start", start).withForks(OTHER_FORKS));
            }
            jobs.add(of(ColdBenchmark.class, "warmUp", "d", d).withForks(OTHER_FORKS));
        }
        for (int d : ModelsBenchmark.FEATURES) {
            for (int models : ModelsBenchmark.MODELS) {
                ModelsBenchmark.CONTENDERS.forEach(baseline -> jobs.add(models(d, models, baseline)));
            }
        }
        for (Baseline baseline : List.of(Baseline.LOCKSTEP, Baseline.SCALAR)) {
            PrimitivesBenchmark.DENSE.forEach(method -> jobs.addAll(primitive(method, baseline)));
            PrimitivesBenchmark.SPARSE.forEach(method -> jobs.addAll(primitive(method, baseline)));
        }
        jobs.addAll(primitive("updateAndDot", Baseline.UNFUSED));
        for (Cell cell : BankBenchmark.CELLS) {
            for (int chains : List.of(3, 8)) {
                jobs.add(bank(cell, chains, "bank"));
                jobs.add(bank(cell, chains, "separate"));
            }
        }
        for (String data : List.of(Corpus.COVERTYPE, Corpus.NEWS)) {
            for (String order : List.of("GIVEN", "SHUFFLE")) {
                jobs.add(of(PassBenchmark.class, "pass", "data", data, "order", order)
                        .withForks(OTHER_FORKS));
            }
        }
        Stream.of(GateBenchmark.class.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(Benchmark.class))
                .map(method -> method.getName())
                .sorted()
                .forEach(method -> jobs.add(of(GateBenchmark.class, method).withForks(1)));
        jobs.addAll(List.of(click(ClickLearner.OURS), click(ClickLearner.PLAIN)));
        ClickLearner.RIVALS.forEach(rival -> jobs.add(click(rival)));
        for (Cell cell : SoftmaxBenchmark.CELLS) {
            jobs.addAll(softmax(cell, Baseline.LOCKSTEP));
            SoftmaxBenchmark.rivals(cell).forEach(rival -> jobs.addAll(softmax(cell, rival)));
        }
        for (Cell cell : AcceleratedBenchmark.CELLS) {
            jobs.addAll(List.of(
                    momentum(cell, AcceleratedBenchmark.ACCELERATED), momentum(cell, AcceleratedBenchmark.PLAIN)));
        }
        for (Cell cell : OnlineBenchmark.CELLS) {
            jobs.addAll(List.of(online(cell, OnlineBenchmark.TUNED), online(cell, OnlineBenchmark.FIXED)));
        }
        jobs.addAll(List.of(
                online(OnlineBenchmark.WIDE, OnlineBenchmark.TUNED),
                online(OnlineBenchmark.WIDE, OnlineBenchmark.LEAST_SQUARES)));
        for (String learner : List.of(OnlineBenchmark.FIXED, OnlineBenchmark.TUNED)) {
            jobs.addAll(
                    List.of(ranking(learner, RankingBenchmark.SHARED), ranking(learner, RankingBenchmark.SEPARATE)));
        }
        Stream.concat(MapBenchmark.OURS.stream(), MapBenchmark.LOOPS.stream()).forEach(form -> jobs.add(map(form)));
        jobs.addAll(List.of(reader("lockstep"), reader("liblinear")));
        for (String method : List.of("pass", "twentyPasses")) {
            jobs.addAll(List.of(train(method, 1), train(method, 2)));
        }
        for (String data : Corpus.FILES) {
            jobs.addAll(List.of(
                    fit("pass", data, FitBenchmark.LOCKSTEP),
                    fit("pass", data, FitBenchmark.LIBLINEAR),
                    fit("search", data, FitBenchmark.LIBLINEAR)));
        }
        return jobs;
    }

    static Job models(int d, int models, Baseline baseline) {
        Job job = of(ModelsBenchmark.class, "pass", "d", "" + d, "models", "" + models, "contender", baseline.key);
        return new Job(job.name, job.method, job.parameters, ManyModels.STEPS, job.forks);
    }

    /** One for each precision and length. A sparse row of 75 entries is like one of text. */
    static List<Job> primitive(String method, Baseline baseline) {
        List<String> lengths = PrimitivesBenchmark.SPARSE.contains(method)
                ? List.of("16", "54", "75", "1000")
                : List.of("16", "54", "1000");
        return Stream.of("double", "float")
                .flatMap(precision -> lengths.stream()
                        .map(d -> of(
                                        PrimitivesBenchmark.class,
                                        method,
                                        "precision",
                                        precision,
                                        "d",
                                        d,
                                        "contender",
                                        baseline.key)
                                .withForks(OTHER_FORKS)))
                .toList();
    }

    static Job click(String learner) {
        Job job = of(ClickBenchmark.class, "pass", "learner", learner);
        return new Job(job.name, job.method, job.parameters, Clicks.EVENTS, job.forks);
    }

    /** One for each way in which the contender can hold its weights. */
    static List<Job> softmax(Cell cell, Baseline baseline) {
        boolean blas = baseline != Baseline.LOCKSTEP && !cell.sparse();
        return Stream.of(SoftmaxContender.BY_FEATURE, SoftmaxContender.BY_CLASS)
                .limit(blas ? 2 : 1)
                .map(matrix -> of(
                                SoftmaxBenchmark.class,
                                "pass",
                                "cell",
                                cell.toString(),
                                "matrix",
                                matrix,
                                "contender",
                                baseline.key)
                        .perRowOf(cell)
                        .withForks(baseline.isPrimary() ? PRIMARY_FORKS : OTHER_FORKS))
                .toList();
    }

    static Job momentum(Cell cell, String rule) {
        return of(AcceleratedBenchmark.class, "pass", "cell", cell.toString(), "rule", rule)
                .perRowOf(cell);
    }

    static Job online(Cell cell, String learner) {
        return of(OnlineBenchmark.class, "pass", "cell", cell.toString(), "learner", learner)
                .perRowOf(cell);
    }

    static Job ranking(String learner, String form) {
        return of(RankingBenchmark.class, "pass", "learner", learner, "form", form);
    }

    static Job map(String form) {
        Job job = of(MapBenchmark.class, "pass", "form", form);
        return new Job(job.name, job.method, job.parameters, MapBenchmark.ROWS, job.forks);
    }

    static Job reader(String reader) {
        return of(ReaderBenchmark.class, "pass", "reader", reader).withForks(OTHER_FORKS);
    }

    static Job fit(String method, String data, String solver) {
        return of(FitBenchmark.class, method, "data", data, "solver", solver).withForks(OTHER_FORKS);
    }

    static Job train(String method, int threads) {
        return of(TrainBenchmark.class, method, "data", Corpus.COVERTYPE, "threads", "" + threads);
    }

    static Job grid(Cell cell, Baseline baseline) {
        return of(GridBenchmark.class, "pass", "cell", cell.toString(), "contender", baseline.key)
                .perRowOf(cell)
                .withForks(baseline.isPrimary() ? PRIMARY_FORKS : OTHER_FORKS);
    }

    private static Job scaling(Cell cell) {
        Job job = grid(cell, Baseline.LOCKSTEP);
        return new Job("scaling/" + cell, job.method, job.parameters, job.operations, OTHER_FORKS);
    }

    static Job bank(Cell cell, int chains, String form) {
        return of(BankBenchmark.class, "pass", "cell", cell.toString(), "chains", "" + chains, "form", form)
                .perRowOf(cell)
                .withForks(OTHER_FORKS);
    }

    /** A suite's main method is called {@code pass}, and stays out of the name. */
    static Job of(Class<?> suite, String method, String... namesAndValues) {
        String name = suite.getSimpleName().replace("Benchmark", "").toLowerCase(Locale.ROOT);
        StringBuilder path = new StringBuilder(method.equals("pass") ? name : name + "/" + method);
        Map<String, String> parameters = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            parameters.put(namesAndValues[i], namesAndValues[i + 1]);
            path.append('/').append(namesAndValues[i + 1]);
        }
        return new Job(path.toString(), suite.getName() + "." + method, parameters, 1, PRIMARY_FORKS);
    }

    private Job perRowOf(Cell cell) {
        return new Job(name, method, parameters, cell.rows(), forks);
    }

    Job withForks(int count) {
        return new Job(name, method, parameters, operations, count);
    }

    Baseline baseline() {
        return Baseline.of(parameters.getOrDefault("contender", Baseline.LOCKSTEP.key));
    }

    /** The file of real data that it needs, if any. */
    @Nullable
    String data() {
        String cell = parameters.get("cell");
        return cell != null ? Cell.parse(cell).use().data() : parameters.get("data");
    }

    /** Whether {@code --quick} keeps this job: many models, and training and steps in the double logistic cells, against the main baselines. */
    boolean isQuick() {
        return name.matches(
                "models/.*/(kernel|lockstep|scalar)|grid/\\w+-\\w+-double-logistic-\\d+(-step)?/(lockstep|kernel|scalar|netlibVector|openblas|c|read|unfused)");
    }
}
