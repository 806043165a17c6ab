package dev.lockstep;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Optimizer;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Writes a file of each kind, and records what the public API shows of it. {@link FormatOneTest} looks again in the same
 * way. It needs no other test class, so it runs on a built release:
 *
 * <pre>java --add-modules jdk.incubator.vector -cp RELEASE/cli/target/lockstep.jar FormatOneFiles.java FOLDER</pre>
 */
final class FormatOneFiles {
    /** More than a vector of doubles holds, and no multiple of one. */
    private static final int FEATURES = 11;

    enum Labels {
        REAL,
        SIGNS,
        ONE_CLASS,
        TWO_CLASSES,
        THREE_CLASSES;

        double of(double score) {
            return switch (this) {
                case REAL -> score;
                case SIGNS -> score > 0 ? 1 : -1;
                case ONE_CLASS -> 3;
                case TWO_CLASSES -> score > 0 ? 7 : 3;
                case THREE_CLASSES -> score > 0.5 ? 2 : score > -0.5 ? 9 : 4;
            };
        }
    }

    static final LinearModel START = LinearModel.of(features(-1), -1.0 / 3);

    /** The third diverges. */
    static final List<Chain> CHAINS =
            List.of(chain(0.01, 0.3), chain(0.02, 0.3), chain(1e6, 0), chain(0.03, 0), chain(0.007, 1.1));

    static final Map<String, Kind> KINDS = new LinkedHashMap<>();

    static {
        KINDS.put("linear", new Kind(START::save, FormatOneFiles::linear));
        optimizer(
                "sgd-dense",
                builder(Loss.logistic())
                        .average(Average.linear().from(70))
                        .start(START)
                        .startStep(13)
                        .build(),
                from -> dense(from, Labels.SIGNS));
        optimizer(
                "sgd-float",
                builder(Loss.squared())
                        .average(Average.uniform().from(250))
                        .precision(Precision.FLOAT)
                        .intercept(false)
                        .build(),
                from -> floats(dense(from, Labels.REAL)));
        optimizer(
                "sgd-sparse",
                builder(Loss.huber(0.7))
                        .average(Average.exponential(0.97))
                        .start(START)
                        .build(),
                from -> sparse(from, Labels.REAL));
        optimizer(
                "sgd-richardson",
                builder(Loss.logistic())
                        .average(Average.uniform().from(20))
                        .richardson(3)
                        .build(),
                from -> dense(from, Labels.SIGNS));
        optimizer(
                "bank",
                Sgd.builder(FEATURES)
                        .loss(Loss.squared())
                        .average(Average.linear().from(30))
                        .start(START)
                        .buildBank(CHAINS),
                from -> dense(from, Labels.REAL));
        fit(
                "fit",
                Labels.TWO_CLASSES,
                true,
                path -> options(Trainer.logistic())
                        .seed(41)
                        .passes(3)
                        .train(raw(0, 200, Labels.TWO_CLASSES))
                        .withSpellings(List.of(new LibSvm.Label(7, "+7.0", 1)))
                        .save(path));
        // The stream opens with the smaller label alone, so the state has the classes the other way round.
        fit(
                "fit-stream",
                Labels.TWO_CLASSES,
                true,
                path -> Trainer.logistic().richardson(2).stream(blocks -> {
                            blocks.accept(raw(0, 1100, Labels.ONE_CLASS));
                            blocks.accept(raw(1100, 3000, Labels.TWO_CLASSES));
                        })
                        .save(path));
        fit(
                "fit-float",
                Labels.REAL,
                true,
                path -> Trainer.of(Loss.huber(0.7))
                        .precision(Precision.FLOAT)
                        .intercept(false)
                        .step(0.002)
                        .passes(2)
                        .train(raw(0, 200, Labels.REAL))
                        .save(path));
        fit(
                "fit-stateless",
                Labels.THREE_CLASSES,
                false,
                path -> Trainer.of(Loss.hinge())
                        .positiveLabel(4)
                        .order(Order.UNIFORM)
                        .l2(0.02)
                        .passes(4)
                        .train(raw(0, 200, Labels.THREE_CLASSES))
                        .withoutState()
                        .save(path));
    }

    interface Writer {
        void write(Path path) throws IOException;
    }

    interface Observer {
        void observe(Path path, Map<String, Object> facts) throws IOException;
    }

    record Kind(Writer writer, Observer observer) {
        /** A fact is a string, which must stay the same, or numbers, which may differ by rounding. */
        Map<String, Object> facts(Path path) throws IOException {
            Map<String, Object> facts = new LinkedHashMap<>();
            observer.observe(path, facts);
            return facts;
        }
    }

    private FormatOneFiles() {}

    public static void main(String[] arguments) throws IOException {
        for (Map.Entry<String, Kind> entry : KINDS.entrySet()) {
            Path model = Path.of(arguments[0], entry.getKey() + ".model");
            entry.getValue().writer().write(model);
            String json = JSON.std
                    .with(JSON.Feature.PRETTY_PRINT_OUTPUT)
                    .asString(entry.getValue().facts(model));
            Files.writeString(Path.of(arguments[0], entry.getKey() + ".json"), json + "\n");
        }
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

    /** The options of the file named fit that no accessor shows. */
    static Trainer options(Trainer trainer) {
        return trainer.decay(0.2)
                .l2(0.01)
                .average(Average.linear().from(150))
                .scale(true)
                .intercept(true)
                .precision(Precision.DOUBLE);
    }

    private static void optimizer(String name, Optimizer built, IntFunction<Rows> rows) {
        Writer writer = path -> {
            // A fork and a fold on the way, so that no two of the stored counts are equal and no sum is zero.
            built.train(rows.apply(0), 0, 45);
            Optimizer fork = built.fork();
            fork.train(rows.apply(0), 45, 120);
            fork.fold();
            fork.train(rows.apply(0), 120, 200);
            fork.save(path);
        };
        KINDS.put(name, new Kind(writer, (path, facts) -> {
            Optimizer opened = built instanceof Bank ? Bank.load(path) : Sgd.load(path);
            facts.put("features", String.valueOf(opened.features()));
            facts.put("stepsUntilFold", String.valueOf(opened.stepsUntilFold()));
            note(facts, "opened", opened);
            if (opened instanceof Sgd) {
                linear(path, facts);
            }
            opened.train(rows.apply(200));
            note(facts, "resumed", opened);
            // Only a merge shows a shard's weight, and only a reset the start.
            Optimizer shard = opened.fork();
            shard.train(rows.apply(400));
            opened.merge(shard);
            note(facts, "resumed and merged", opened);
            opened.reset();
            note(facts, "reset", opened);
        }));
    }

    private static void fit(String name, Labels label, boolean resumable, Writer writer) {
        KINDS.put(name, new Kind(writer, (path, facts) -> {
            Fit fit = Fit.load(path);
            Rows rows = raw(5000, 200, label);
            linear(path, facts);
            note(facts, "opened", fit, rows);
            facts.put(
                    "not stored",
                    List.of(fit.trials(), fit.curve(), fit.warnings(), fit.heldOut())
                            .toString());
            if (resumable) {
                note(
                        facts,
                        "resumed",
                        Trainer.resuming(fit).order(Order.GIVEN).passes(2).train(rows),
                        rows);
            }
        }));
    }

    private static void linear(Path path, Map<String, Object> facts) throws IOException {
        note(facts, "as a LinearModel", LinearModel.load(path));
    }

    private static void note(Map<String, Object> facts, String when, LinearModel model) {
        facts.put(when + ": weights", model.weights());
        facts.put(when + ": intercept", new double[] {model.intercept()});
        facts.put(when + ": predictions", new double[] {model.predict(features(-2)), model.predict(features(-3))});
    }

    private static void note(Map<String, Object> facts, String when, Optimizer optimizer) {
        facts.put(when + ": steps", String.valueOf(optimizer.steps()));
        Row row = new Row().dense(features(-2), 0, FEATURES);
        if (optimizer instanceof Sgd sgd) {
            double[] iterate = new double[FEATURES];
            facts.put(when + ": iterate's intercept", new double[] {sgd.copyIterateInto(iterate)});
            facts.put(when + ": iterate", iterate);
            facts.put(when + ": score", new double[] {sgd.predict(row)});
            note(facts, when, sgd.model());
            return;
        }
        Bank bank = (Bank) optimizer;
        double[] scores = new double[bank.chains().size()];
        bank.predictInto(row, scores);
        for (int k = 0; k < scores.length; k++) {
            String chain = when + ", chain " + k;
            facts.put(chain + ": diverged", String.valueOf(bank.hasDiverged(k)));
            try {
                note(facts, chain, bank.model(k));
                facts.put(chain + ": score", new double[] {scores[k]});
            } catch (DivergenceException e) {
                facts.put(chain + ": score", scores[k] + " since step " + e.step());
            }
        }
    }

    private static void note(Map<String, Object> facts, String when, Fit fit, Rows rows) {
        note(facts, when, fit.model());
        facts.put(when + ": loss", fit.loss().toString());
        facts.put(when + ": labels", fit.labels().toString());
        fit.positiveLabel()
                .ifPresent(label -> facts.put(
                        when + ": positive label, class names",
                        label + ", " + fit.className(true) + ", " + fit.className(false)));
        facts.put(when + ": step, richardson, order", fit.step() + ", " + fit.richardson() + ", " + fit.order());
        facts.put(when + ": rows, passes, steps", fit.rows() + ", " + fit.passes() + ", " + fit.steps());
        facts.put(
                when + ": penalty, mean loss",
                new double[] {fit.penalty(), fit.evaluate(rows).loss()});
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
}
