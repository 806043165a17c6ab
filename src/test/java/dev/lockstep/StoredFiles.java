package dev.lockstep;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Interval;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Checkpoint;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Optimizer;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.SoftmaxModel;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a file of each kind, and beside it what the public API shows of it. {@link StoredFilesTest} looks again in the same
 * way. To store a release, add kinds for what is new in it, name it in that test, and run this on its jar:
 *
 * <pre>java --add-modules jdk.incubator.vector -cp RELEASE/cli/target/lockstep.jar StoredFiles.java FOLDER</pre>
 *
 * <p>That needs everything in one source file. The rows of a kind must never change, as older records depend on them.
 */
final class StoredFiles {
    /** More than a vector of doubles holds, and no multiple of one. */
    private static final int FEATURES = 11;

    /** Past 4,096 features, a model that is mostly zero is stored as sparse. */
    private static final int WIDE = 5000;

    enum Labels {
        REAL,
        SIGNS,
        ONE_CLASS,
        TWO_CLASSES,
        THREE_CLASSES,
        ZERO_TO_TWO,
        ZERO_TO_EIGHTEEN;

        double of(double score) {
            return switch (this) {
                case REAL -> score;
                case SIGNS -> score > 0 ? 1 : -1;
                case ONE_CLASS -> 3;
                case TWO_CLASSES -> score > 0 ? 7 : 3;
                case THREE_CLASSES -> score > 0.5 ? 2 : score > -0.5 ? 9 : 4;
                case ZERO_TO_TWO -> score > 0.5 ? 2 : score > -0.5 ? 1 : 0;
                case ZERO_TO_EIGHTEEN -> Math.floor(9.5 + 4.7 * score);
            };
        }
    }

    /** A loss of the user's own, which no file holds. */
    private record Pinball(double level) implements Loss {
        @Override
        public double value(double label, double score) {
            return derivative(label, score) * (score - label);
        }

        @Override
        public double derivative(double label, double score) {
            return score < label ? -level : 1 - level;
        }
    }

    private static final Loss OWN_LOSS = new Pinball(0.7);

    static final LinearModel START = LinearModel.of(features(-1), -1.0 / 3);

    /** The third diverges. */
    static final List<Chain> CHAINS =
            List.of(chain(0.01, 0.3), chain(0.02, 0.3), chain(1e6, 0), chain(0.03, 0), chain(0.007, 1.1));

    static final Map<String, Kind> KINDS = new LinkedHashMap<>();

    interface Writer {
        void write(Path path) throws IOException;
    }

    interface Observer {
        void observe(Path path, Facts facts) throws IOException;
    }

    /** The copier opens a file and saves it to another, in the format of the running release. */
    record Kind(Writer writer, Observer observer, Copier copier) {
        Map<String, Object> facts(Path path) throws IOException {
            Facts facts = new Facts();
            observer.observe(path, facts);
            return facts.all;
        }
    }

    interface Copier {
        void copy(Path from, Path to) throws IOException;
    }

    /** For each kind of fit that has state, rows that it has not seen. */
    static final Map<String, Rows> RESUMABLE = new LinkedHashMap<>();

    static {
        addModels();
        addOptimizers();
        addFits();
    }

    private StoredFiles() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        for (Map.Entry<String, Kind> entry : KINDS.entrySet()) {
            Path model = folder.resolve(entry.getKey() + ".model");
            entry.getValue().writer().write(model);
            String json = JSON.std
                    .with(JSON.Feature.PRETTY_PRINT_OUTPUT)
                    .asString(entry.getValue().facts(model));
            Files.writeString(folder.resolve(entry.getKey() + ".json"), json + "\n");
        }
    }

    private static void addModels() {
        linear("linear", () -> START);
        linear("linear-sparse", () -> wideModel(-1));
        linear(
                "linear-one-based",
                () -> Trainer.logistic().train(oneBased(0, 1, Labels.SIGNS)).model());
        linear("linear-hashed", () -> {
            Hashing hashing = new Hashing(1 << 20, -77);
            Sgd sgd = dual(Sgd.builder(hashing)).build();
            IntStream.range(0, 200).forEach(i -> sgd.step(hashed(hashing, i).label(i % 3 == 0 ? 1 : -1)));
            return sgd.model();
        });
        linear("linear-clamped", () -> {
            Sgd sgd = Sgd.builder(FEATURES).build();
            sgd.train(dense(0, Labels.SIGNS));
            return sgd.model();
        });
        softmaxModel("classes", StoredFiles::startClasses);
        softmaxModel("classes-sparse", () -> SoftmaxModel.of(List.of(wideModel(-1), wideModel(-4), wideModel(-5))));
    }

    private static void addOptimizers() {
        optimizer(
                "sgd-dense",
                from -> dense(from, Labels.SIGNS),
                () -> builder(Loss.logistic())
                        .average(Average.linear().from(70))
                        .start(START)
                        .startStep(13)
                        .build());
        optimizer(
                "sgd-float",
                from -> floats(dense(from, Labels.REAL)),
                () -> builder(Loss.squared())
                        .average(Average.uniform().from(250))
                        .precision(Precision.FLOAT)
                        .intercept(false)
                        .build());
        optimizer(
                "sgd-sparse",
                from -> sparse(from, Labels.REAL),
                () -> builder(Loss.huber(0.7))
                        .average(Average.exponential(0.97))
                        .start(START)
                        .build());
        optimizer(
                "sgd-richardson",
                from -> dense(from, Labels.SIGNS),
                () -> builder(Loss.logistic())
                        .average(Average.uniform().from(20))
                        .richardson(3)
                        .build());
        optimizer(
                "sgd-no-average",
                from -> sparse(from, Labels.SIGNS),
                () -> builder(Loss.hinge()).average(Average.none()).build());
        optimizer(
                "sgd-own-loss",
                from -> dense(from, Labels.REAL),
                () -> builder(OWN_LOSS).build());
        optimizer(
                "sgd-l1",
                from -> dense(from, Labels.REAL),
                () -> constant(Loss.squared())
                        .l1(0.03)
                        .l2(0.01)
                        .average(Average.uniform().from(20))
                        .build());
        optimizer(
                "sgd-adaptive",
                from -> sparse(from, Labels.SIGNS),
                () -> constant(Loss.logistic())
                        .adaptive(true)
                        .average(Average.exponential(0.97))
                        .build());
        optimizer(
                "sgd-hashed",
                from -> sparse(from, Labels.SIGNS),
                () -> dual(Sgd.builder(new Hashing(FEATURES, 5))).build());
        optimizer(
                "sgd-accelerated",
                from -> dense(from, Labels.REAL),
                () -> constant(Loss.squared())
                        .accelerated(true)
                        .momentumStep(3e-4)
                        .start(START)
                        .startStep(13)
                        .build());
        optimizer(
                "sgd-accelerated-sparse",
                from -> sparse(from, Labels.REAL),
                () -> constant(Loss.squared()).accelerated(true).build());
        optimizer(
                "bank",
                from -> dense(from, Labels.REAL),
                () -> Sgd.builder(FEATURES)
                        .loss(Loss.squared())
                        .average(Average.linear().from(30))
                        .start(START)
                        .buildBank(CHAINS));
        optimizer(
                "bank-sparse",
                from -> sparse(from, Labels.SIGNS),
                () -> Sgd.builder(FEATURES).buildBank(CHAINS.subList(0, 2)));
        optimizer(
                "bank-dual",
                from -> sparse(from, Labels.SIGNS),
                () -> Sgd.builder(FEATURES)
                        .l1(0.004)
                        .adaptive(true)
                        .buildBank(List.of(
                                new Chain(StepSize.constant(0.1), 0.02), new Chain(StepSize.constant(0.4), 0))));
        optimizer(
                "softmax",
                from -> dense(from, Labels.ZERO_TO_TWO),
                () -> builder(Loss.softmax())
                        .average(Average.linear().from(70))
                        .startStep(13)
                        .buildSoftmax(startClasses()));
        optimizer(
                "softmax-richardson",
                from -> dense(from, Labels.ZERO_TO_TWO),
                () -> builder(Loss.softmax()).richardson(2).intercept(false).buildSoftmax(3));
        optimizer(
                "softmax-many",
                from -> sparse(from, Labels.ZERO_TO_EIGHTEEN),
                () -> Sgd.builder(new Hashing(FEATURES, 6))
                        .stepSize(StepSize.constant(0.2))
                        .buildSoftmax(19));

        optimizer(
                "sgd-tuned",
                from -> dense(from, Labels.REAL),
                () -> Sgd.builder(FEATURES)
                        .loss(Loss.huber(0.7))
                        .missingValues(true)
                        .build());
        optimizer(
                "sgd-tuned-hashed",
                from -> sparse(from, Labels.SIGNS),
                () -> Sgd.builder(new Hashing(FEATURES, 5)).l1(0.004).l2(0.01).build());
        optimizer(
                "sgd-tuned-from-fit",
                from -> dense(from, Labels.SIGNS),
                () -> Trainer.logistic()
                        .classWeights(Map.of(1.0, 3.0))
                        .train(dense(900, Labels.SIGNS))
                        .optimizer());
        optimizer(
                "softmax-tuned",
                from -> dense(from, Labels.ZERO_TO_TWO),
                () -> Sgd.builder(FEATURES).buildSoftmax(3));

        IntFunction<Rows> rows = from -> sparse(from, Labels.SIGNS);
        optimizerFile("sgd-checkpoint", rows, path -> {
            Sgd sgd = dual(Sgd.builder(FEATURES)).build();
            Checkpoint checkpoint = sgd.checkpoint();
            sgd.train(rows.apply(0), 0, 150);
            checkpoint.retake();
            sgd.train(rows.apply(0), 150, 200);
            checkpoint.save(path);
        });
    }

    private static void addFits() {
        fit(
                "fit",
                from -> raw(from, 200, Labels.TWO_CLASSES),
                rows -> options(Trainer.logistic())
                        .seed(41)
                        .passes(3)
                        .train(rows)
                        .withSpellings(List.of(new LibSvm.Label(7, "+7.0", 1))));
        // The stream opens with the smaller label alone, so the state has the classes the other way round.
        fit(
                "fit-stream",
                from -> raw(from, 200, Labels.TWO_CLASSES),
                rows -> Trainer.logistic().richardson(2).stream(blocks -> {
                    blocks.accept(raw(0, 1100, Labels.ONE_CLASS));
                    blocks.accept(raw(1100, 3000, Labels.TWO_CLASSES));
                }));
        fit(
                "fit-float",
                from -> raw(from, 200, Labels.REAL),
                rows -> Trainer.of(Loss.huber(0.7))
                        .precision(Precision.FLOAT)
                        .intercept(false)
                        .step(0.002)
                        .passes(2)
                        .train(rows));
        fit(
                "fit-stateless",
                from -> raw(from, 200, Labels.THREE_CLASSES),
                rows -> Trainer.of(Loss.hinge())
                        .positiveLabel(4)
                        .order(Order.UNIFORM)
                        .l2(0.02)
                        .passes(4)
                        .train(rows)
                        .withoutState());
        fit(
                "fit-one-based",
                from -> oneBased(from, 1, Labels.TWO_CLASSES),
                rows -> Trainer.logistic().train(rows));
        fit(
                "fit-positive",
                from -> raw(from, 200, Labels.THREE_CLASSES),
                rows -> Trainer.of(Loss.hinge())
                        .positiveLabel(2)
                        .l2(0.01)
                        .threads(3, Runnable::run)
                        .seed(-5)
                        .train(rows));
        fit(
                "fit-squared",
                from -> dense(from, Labels.REAL),
                rows -> Trainer.of(Loss.squared())
                        .scale(false)
                        .average(Average.exponential(0.97))
                        .step(0.02)
                        .richardson(2)
                        .passes(3)
                        .train(rows));
        fit(
                "fit-own-loss",
                from -> raw(from, 200, Labels.REAL),
                rows -> Trainer.of(OWN_LOSS).step(0.02).passes(5).train(rows));
        // The labels do not first appear in ascending order, so the state numbers its classes otherwise than the model.
        fit(
                "fit-softmax",
                from -> oneBased(from, 1, Labels.THREE_CLASSES),
                rows -> Trainer.softmax().l2(0.01).train(rows).withSpellings(List.of(new LibSvm.Label(9, "09", 1))));
        fit(
                "fit-l1",
                from -> oneBased(from, WIDE / FEATURES, Labels.TWO_CLASSES),
                rows -> Trainer.logistic().l1(0.02).l2(0.01).train(rows));
        fit(
                "fit-accelerated",
                from -> raw(from, 200, Labels.REAL),
                rows -> Trainer.of(Loss.squared())
                        .accelerated(true)
                        .step(0.02)
                        .momentumStep(1e-4)
                        .passes(3)
                        .train(rows));
        fit(
                "fit-rbf",
                from -> raw(from, 200, Labels.REAL),
                rows -> Trainer.of(Loss.squared())
                        .rbfKernel(true)
                        .kernelFeatures(45)
                        .bandwidth(6.5)
                        .seed(41)
                        .train(rows));
        fit(
                "fit-rbf-softmax",
                from -> oneBased(from, 1, Labels.THREE_CLASSES),
                rows -> Trainer.softmax()
                        .rbfKernel(true)
                        .kernelFeatures(37)
                        .l2(0.001)
                        .seed(-5)
                        .train(rows));
        fit(
                "fit-intervals",
                from -> raw(from, 200, Labels.TWO_CLASSES),
                rows -> Trainer.logistic().intervals(true).train(rows));
        fit(
                "fit-softmax-intervals",
                from -> raw(from, 200, Labels.THREE_CLASSES),
                rows -> Trainer.softmax()
                        .classWeights(Map.of(9.0, 2.0))
                        .intervals(true)
                        .train(rows));
        // Two equal columns have no standard errors, and a stored warning says why.
        fit(
                "fit-intervals-collinear",
                from -> collinear(raw(from, 200, Labels.REAL)),
                rows -> Trainer.of(Loss.huber(0.7)).intervals(true).train(rows));
    }

    private static Chain chain(double step, double l2) {
        return new Chain(StepSize.decaying(step, 0.6, 40), l2);
    }

    private static Sgd.Builder builder(Loss loss) {
        return Sgd.builder(FEATURES)
                .loss(loss)
                .stepSize(StepSize.decaying(0.07, 0.6, 40))
                .l2(0.03);
    }

    private static Sgd.Builder constant(Loss loss) {
        return Sgd.builder(FEATURES).loss(loss).stepSize(StepSize.constant(0.04));
    }

    private static Sgd.Builder dual(Sgd.Builder builder) {
        return builder.stepSize(StepSize.constant(0.3)).adaptive(true).l1(0.004).average(Average.linear());
    }

    /** The options of the file named fit that no accessor shows. */
    static Trainer options(Trainer trainer) {
        return trainer.decay(0.2)
                .l2(0.01)
                .average(Average.linear().from(150))
                .scale(true)
                .intercept(true)
                .precision(Precision.DOUBLE);
    }

    private static LinearModel wideModel(int row) {
        double[] weights = new double[WIDE];
        IntStream.range(0, FEATURES).forEach(j -> weights[j * (WIDE / FEATURES)] = features(row)[j]);
        return LinearModel.of(weights, row / 3.0);
    }

    private static SoftmaxModel startClasses() {
        return SoftmaxModel.of(List.of(START, LinearModel.of(features(-4), 0.2), LinearModel.of(features(-5), 0.7)));
    }

    private static void linear(String name, Supplier<LinearModel> model) {
        KINDS.put(
                name,
                new Kind(
                        path -> model.get().save(path),
                        (path, facts) -> facts.note("as a LinearModel", LinearModel.load(path)),
                        (from, to) -> LinearModel.load(from).save(to)));
    }

    private static void softmaxModel(String name, Supplier<SoftmaxModel> model) {
        KINDS.put(
                name,
                new Kind(
                        path -> model.get().save(path),
                        (path, facts) -> facts.note("as a SoftmaxModel", SoftmaxModel.load(path)),
                        (from, to) -> SoftmaxModel.load(from).save(to)));
    }

    private static void optimizer(String name, IntFunction<Rows> rows, Supplier<Optimizer> builder) {
        optimizerFile(name, rows, path -> {
            // A fork and a fold on the way, so that no two of the stored counts are equal and no sum is zero.
            Optimizer built = builder.get();
            built.train(rows.apply(0), 0, 45);
            Optimizer fork = built.fork();
            fork.train(rows.apply(0), 45, 120);
            fork.fold();
            fork.train(rows.apply(0), 120, 200);
            fork.save(path);
        });
    }

    private static void optimizerFile(String name, IntFunction<Rows> rows, Writer writer) {
        Observer observer = (path, facts) -> {
            Optimizer opened = openOptimizer(name, path);
            facts.text("features", opened.features());
            facts.text("hashing", opened.hashing());
            facts.text("stepsUntilFold", opened.stepsUntilFold());
            facts.note("opened", opened);
            if (opened instanceof Bank bank) {
                facts.numbers(
                        "chains",
                        bank.chains().stream()
                                .flatMapToDouble(chain ->
                                        DoubleStream.of(chain.stepSize().initial(), chain.l2()))
                                .toArray());
            } else {
                facts.noteModel(path, opened instanceof Softmax);
            }
            opened.train(rows.apply(200));
            facts.note("resumed", opened);
            // Only a merge shows a shard's weight, and only a reset the start.
            if (!opened.isSelfTuning()) {
                Optimizer shard = opened.fork();
                shard.train(rows.apply(400));
                opened.merge(shard);
                facts.note("resumed and merged", opened);
            }
            opened.reset();
            facts.note("reset", opened);
        };
        KINDS.put(
                name,
                new Kind(
                        writer,
                        observer,
                        (from, to) -> openOptimizer(name, from).save(to)));
    }

    private static Optimizer openOptimizer(String name, Path path) throws IOException {
        return name.startsWith("bank")
                ? Bank.load(path)
                : name.startsWith("softmax")
                        ? Softmax.load(path)
                        : name.endsWith("own-loss") ? Sgd.load(path, OWN_LOSS) : Sgd.load(path);
    }

    static Fit openFit(String name, Path path) throws IOException {
        return name.endsWith("own-loss") ? Fit.load(path, OWN_LOSS) : Fit.load(path);
    }

    private interface Training {
        Fit on(Rows rows) throws IOException;
    }

    private static void fit(String name, IntFunction<Rows> rows, Training training) {
        Rows unseen = rows.apply(5000);
        if (!name.endsWith("stateless")) {
            RESUMABLE.put(name, unseen);
        }
        Observer observer = (path, facts) -> {
            Fit fit = openFit(name, path);
            if (fit.featureMap().isEmpty()) {
                facts.noteModel(path, fit.loss().equals(Loss.softmax()));
            }
            facts.noteOpened(fit, unseen);
            if (RESUMABLE.containsKey(name)) {
                facts.noteResumed(fit, unseen);
            }
        };
        KINDS.put(
                name,
                new Kind(
                        path -> training.on(rows.apply(0)).save(path),
                        observer,
                        (from, to) -> openFit(name, from).save(to)));
    }

    /**
     * What the public API shows. A string must stay the same, an array of numbers may differ by rounding, and a single number is
     * a loss that depends on the trainer's policy.
     */
    static final class Facts {
        private final Map<String, Object> all = new LinkedHashMap<>();

        void text(String name, Object... parts) {
            all.put(name, Stream.of(parts).map(String::valueOf).collect(Collectors.joining(", ")));
        }

        void numbers(String name, double... values) {
            all.put(name, values);
        }

        /** A checkpoint or a fit also opens as its bare model. */
        void noteModel(Path path, boolean softmax) throws IOException {
            if (softmax) {
                note("as a SoftmaxModel", SoftmaxModel.load(path));
            } else {
                note("as a LinearModel", LinearModel.load(path));
            }
        }

        void note(String when, LinearModel model) {
            int width = model.features();
            boolean fromOne = countsFromOne(width, model::predict);
            text(when + ": features, one-based, hashing", width, fromOne, model.hashing());
            if (width < 4096) {
                numbers(when + ": weights", model.weights());
            } else {
                int[] nonZero = model.nonZeroFeatures();
                text(when + ": non-zero features", Arrays.toString(nonZero));
                numbers(
                        when + ": weights",
                        IntStream.of(nonZero).mapToDouble(model::weight).toArray());
            }
            numbers(when + ": intercept", model.intercept());
            numbers(
                    when + ": predictions",
                    model.predict(probe(-2, width, fromOne)),
                    model.predict(probe(-3, width, fromOne)));
            model.hashing()
                    .ifPresent(hashing -> numbers(
                            when + ": predictions from names",
                            model.predict(hashed(hashing, 0)),
                            model.predict(hashed(hashing, 1))));
        }

        void note(String when, SoftmaxModel model) {
            // The first three show the layout, and the probabilities depend on all.
            IntStream.range(0, 3).forEach(c -> note(when + ", class " + c, model.model(c)));
            double[] chances = new double[model.classes()];
            boolean sparse = countsFromOne(model.features(), model.model(0)::predict);
            model.probabilitiesInto(probe(-2, model.features(), sparse), chances);
            numbers(when + ": probabilities", chances);
        }

        void note(String when, Optimizer optimizer) {
            text(when + ": steps", optimizer.steps());
            Row row = probe(-2, FEATURES, /* sparse= */ false);
            double[] iterate = new double[FEATURES];
            if (optimizer instanceof Sgd sgd) {
                numbers(when + ": iterate's intercept", sgd.copyIterateInto(iterate));
                numbers(when + ": iterate", iterate);
                numbers(when + ": score", sgd.predict(row));
                note(when, sgd.model());
            } else if (optimizer instanceof Softmax softmax) {
                double[] scores = new double[softmax.classes()];
                softmax.scoresInto(row, scores);
                numbers(when + ": scores", scores);
                numbers(
                        when + ": iterate's scores",
                        IntStream.range(0, scores.length)
                                .mapToDouble(c -> {
                                    double intercept = softmax.copyIterateInto(c, iterate);
                                    return LinearModel.of(iterate, intercept).predict(row);
                                })
                                .toArray());
            } else {
                noteChains(when, (Bank) optimizer, row);
            }
        }

        private void noteChains(String when, Bank bank, Row row) {
            double[] scores = new double[bank.chains().size()];
            bank.predictInto(row, scores);
            for (int k = 0; k < scores.length; k++) {
                String chain = when + ", chain " + k;
                text(chain + ": diverged", bank.hasDiverged(k));
                try {
                    note(chain, bank.model(k));
                    numbers(chain + ": score", scores[k]);
                } catch (DivergenceException e) {
                    text(chain + ": score", scores[k] + " since step " + e.step());
                }
            }
        }

        /** For softmax, those of its second class. */
        private static Stream<Optional<Interval>> intervals(Fit fit) {
            boolean softmax = fit.loss().equals(Loss.softmax());
            return Stream.concat(
                    IntStream.range(0, FEATURES).mapToObj(j -> softmax ? fit.interval(1, j) : fit.interval(j)),
                    Stream.of(softmax ? fit.interceptInterval(1) : fit.interceptInterval()));
        }

        void noteOpened(Fit fit, Rows rows) {
            Fit linear = fit.onMappedRows();
            if (fit.loss().equals(Loss.softmax())) {
                note("opened", linear.softmaxModel());
            } else {
                note("opened", linear.model());
            }
            noteSettled("opened", fit);
            text("opened: step, richardson, order", fit.step(), fit.richardson(), fit.order());
            text("opened: rows, passes, steps", fit.rows(), fit.passes(), fit.steps());
            text("opened: class weights, step was chosen", fit.classWeights(), fit.stepWasChosen());
            numbers("opened: l2", fit.l2());
            text("opened: momentum step, converged", fit.momentumStep(), fit.converged());
            numbers(
                    "opened: penalty, mean loss",
                    fit.penalty(),
                    fit.evaluate(rows).loss());
            text("not stored", List.of(fit.trials(), fit.curve(), fit.warnings(), fit.heldOut()));
            double[] labels = Arrays.copyOf(fit.predictLabels(rows), 8);
            if (fit.labels().isEmpty()) {
                numbers("opened: predicted values", labels);
            } else {
                text("opened: predicted labels", Arrays.toString(labels));
            }
            if (List.of(Loss.logistic(), Loss.softmax()).contains(fit.loss())) {
                numbers("opened: a row's probabilities", fit.probabilities(rows)[0]);
            }
            text("opened: has intervals", fit.hasIntervals());
            if (fit.hasIntervals()) {
                // A missing error is −1, as JSON has no NaN.
                numbers(
                        "opened: standard errors",
                        intervals(fit)
                                .mapToDouble(interval ->
                                        interval.map(Interval::standardError).orElse(-1.0))
                                .toArray());
            }
        }

        void noteResumed(Fit fit, Rows rows) {
            noteOptions("opened", fit);
            text(
                    "opened: average",
                    accepted(
                            Trainer.resuming(fit)::average,
                            Average.uniform(),
                            Average.linear(),
                            Average.linear().from(150),
                            Average.exponential(0.97)));
            Fit resumed = Trainer.resuming(fit).order(Order.GIVEN).passes(2).train(rows);
            noteSettled("resumed", resumed);
            noteOptions("resumed", resumed);
            text("resumed: passes", resumed.passes());
            all.put(
                    "resumed: penalised loss",
                    resumed.penalty() + resumed.evaluate(rows).loss());
        }

        /** What resuming must not change. */
        private void noteSettled(String when, Fit fit) {
            text(when + ": loss", fit.loss());
            text(when + ": labels", fit.labels());
            text(when + ": class names", fit.classNames());
            fit.positiveLabel()
                    .ifPresent(label -> text(
                            when + ": positive label, class names", label, fit.className(true), fit.className(false)));
            text(
                    when + ": adaptive, accelerated, kernel",
                    fit.adaptive(),
                    fit.momentumStep().isPresent(),
                    fit.featureMap().isPresent());
            fit.featureMap().ifPresent(map -> {
                boolean fromOne = countsFromOne(map.inputs(), fit::predictLabel);
                text(
                        when + ": kernel's inputs, one-based, features, bandwidth, seed",
                        map.inputs(),
                        fromOne,
                        map.features(),
                        map.bandwidth(),
                        map.seed());
                numbers(
                        when + ": mapped row",
                        map.mapInto(probe(-2, map.inputs(), fromOne), new double[map.features()]));
            });
        }

        /** No accessor shows these, but a resuming trainer accepts only the stored value. */
        private void noteOptions(String when, Fit fit) {
            Trainer trainer = Trainer.resuming(fit);
            text(
                    when + ": l1, l2, decay, scale, intercept, precision",
                    accepted(trainer::l1, 0.0, 0.02),
                    accepted(trainer::l2, 0.0, 0.001, 0.01),
                    accepted(trainer::decay, 0.0, 0.2),
                    accepted(trainer::scale, false, true),
                    accepted(trainer::intercept, false, true),
                    accepted(trainer::precision, Precision.DOUBLE, Precision.FLOAT));
        }

        /**
         * A model of one-based rows treats a dense row alike with and without a column 0: it takes both, or refuses both. Any other
         * takes only the full length.
         */
        private static boolean countsFromOne(int width, Consumer<double[]> predictor) {
            return accepted(predictor, new double[width], new double[width - 1]).size() != 1;
        }

        @SafeVarargs
        private static <T> List<T> accepted(Consumer<T> method, T... values) {
            List<T> accepted = new ArrayList<>();
            for (T value : values) {
                try {
                    method.accept(value);
                    accepted.add(value);
                } catch (IllegalArgumentException | IllegalStateException refused) {
                    // The value's absence from the list records the refusal.
                }
            }
            return accepted;
        }
    }

    /** A row to predict, whose entries are spread over the width as those of the training rows are. */
    private static Row probe(int row, int width, boolean sparse) {
        int[] columns =
                IntStream.range(0, FEATURES).map(j -> j * (width / FEATURES)).toArray();
        if (sparse) {
            return new Row().sparse(columns, features(row), 0, FEATURES);
        }
        double[] x = new double[width];
        IntStream.range(0, FEATURES).forEach(j -> x[columns[j]] = features(row)[j]);
        return new Row().dense(x, 0, width);
    }

    /** A name of each sort that a hasher takes. */
    private static Row hashed(Hashing hashing, int row) {
        Hasher hasher = new Hasher(hashing);
        hasher.add("word" + row % 3);
        hasher.addId("user", row % 3 - 1);
        hasher.addNumber("depth", 0.5 + row % 3);
        hasher.addCross(
                hasher.addCategory("site", "caf\u00e9" + row % 3), hasher.addCategory("device", "phone" + row % 2));
        return hasher.row();
    }

    /** StrictMath gives the same bits on every JVM. */
    private static double[] features(int row) {
        return IntStream.range(0, FEATURES)
                .mapToDouble(j -> StrictMath.sin((row + 0.5) * (j + StrictMath.sqrt(j + 0.5))))
                .toArray();
    }

    private static double[] labels(int from, int size, Labels label) {
        return IntStream.range(from, from + size)
                .mapToDouble(i -> features(i)[1] - features(i)[2] / 2 + StrictMath.sin((double) i * i) / 2)
                .map(label::of)
                .toArray();
    }

    private static double[] values(int from, int size) {
        return IntStream.range(from, from + size)
                .boxed()
                .flatMapToDouble(i -> DoubleStream.of(features(i)))
                .toArray();
    }

    private static Rows dense(int from, Labels label) {
        return Rows.dense(values(from, 200), FEATURES, labels(from, 200, label));
    }

    private static Rows floats(Rows rows) {
        float[] values = new float[rows.doubleValues().length];
        IntStream.range(0, values.length).forEach(i -> values[i] = (float) rows.doubleValues()[i]);
        return Rows.dense(
                values,
                FEATURES,
                IntStream.range(0, rows.size()).mapToDouble(rows::label).toArray());
    }

    /** Three entries a row. */
    private static Rows sparse(int from, Labels label) {
        int[] indices =
                IntStream.range(0, 600).map(i -> (i / 3 + i % 3 * 4) % FEATURES).toArray();
        double[] values = IntStream.range(0, 600)
                .mapToDouble(i -> features(from + i / 3)[indices[i]])
                .toArray();
        int[] offsets = IntStream.rangeClosed(0, 200).map(row -> 3 * row).toArray();
        return Rows.sparse(offsets, indices, values, FEATURES, labels(from, 200, label));
    }

    /** Rows that need scaling: columns that are unused, binary, rare, and off centre. */
    static Rows raw(int from, int size, Labels label) {
        double[] x = values(from, size);
        Arrays.setAll(x, i -> switch (i % FEATURES) {
            case 0, 6 -> 0;
            case 3 -> x[i] > 0 ? 1 : 0;
            case 4 -> x[i] > 0.8 ? 5 * x[i] : 0;
            default -> 1.5 + x[i] * (i % FEATURES);
        });
        return Rows.dense(x, FEATURES, labels(from, size, label));
    }

    /** The same as sparse rows with no column 0, and with so many columns from one entry to the next. */
    private static Rows oneBased(int from, int stride, Labels label) {
        double[] x = raw(from, 200, label).doubleValues();
        int[] entries =
                IntStream.range(0, x.length).filter(i -> i % FEATURES > 0).toArray();
        return Rows.sparse(
                IntStream.rangeClosed(0, 200).map(row -> row * (FEATURES - 1)).toArray(),
                IntStream.of(entries).map(i -> i % FEATURES * stride).toArray(),
                IntStream.of(entries).mapToDouble(i -> x[i]).toArray(),
                FEATURES * stride,
                labels(from, 200, label));
    }

    private static Rows collinear(Rows rows) {
        double[] x = rows.doubleValues().clone();
        IntStream.range(0, rows.size()).forEach(row -> x[row * FEATURES + 8] = x[row * FEATURES + 7]);
        return Rows.dense(
                x,
                FEATURES,
                IntStream.range(0, rows.size()).mapToDouble(rows::label).toArray());
    }
}
