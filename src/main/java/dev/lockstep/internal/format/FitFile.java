package dev.lockstep.internal.format;

import static dev.lockstep.internal.io.ModelFile.getBoolean;
import static dev.lockstep.internal.io.ModelFile.getString;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.internal.train.Classes;
import dev.lockstep.internal.train.Findings;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Loss;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A fit as bytes. */
public final class FitFile {
    private FitFile() {}

    public static SectionWriter of(Outcome fit) {
        SectionWriter state =
                fit.state() == null ? null : CheckpointFile.of(fit.state().engine());
        return new SectionWriter(out -> write(fit, state, out));
    }

    private static void write(Outcome fit, @Nullable SectionWriter state, SectionWriter out) {
        ModelSection.write(fit.models(), out);
        Options options = fit.options();
        DualSection.write(options.dual(), out);
        MomentumSection.write(options.momentumStep, out);
        RbfSection.write(fit.kernel(), out);
        ErrorsSection.write(fit.findings().errors, out);
        out.section(Section.FIT).putString(Rules.nameOf(options.loss));
        out.putDouble(options.step.orElseThrow()).putInt(options.richardson.orElse(1));
        out.putDouble(options.decay).putDouble(options.l2);
        out.putString(options.order == null ? "" : options.order.name()).putString(options.precision.name());
        out.putBoolean(options.scale).putBoolean(options.intercept).putLong(options.seed);
        out.putInt(options.threads).putDouble(options.positive.orElse(Double.NaN));
        Classes classes = fit.classes();
        out.putDoubles(classes.seen.stream().mapToDouble(label -> label).toArray());
        out.putDouble(classes.trainedAsPositive);
        classes.labels().forEach(label -> out.putString(classes.spelling(label)));
        Findings findings = fit.findings();
        out.putString(findings.average).putLong(findings.rows).putLong(findings.passes);
        out.putLong(findings.steps).putDouble(findings.penalty);
        out.section(Section.VERDICT).putBoolean(options.automatic).putBoolean(findings.converged);
        out.section(Section.TRAINED)
                .putBoolean(options.l2Given)
                .putDouble(findings.ridge)
                .putLong(findings.allRows)
                .putInt(options.classWeights.size());
        new TreeMap<>(options.classWeights)
                .forEach((label, weight) -> out.putDouble(label).putDouble(weight));
        if (state != null) {
            PriorSection.write(fit.resumable().prior(), out);
            RbfSection.write(fit.resumable().scale(), out.section(Section.RESUME));
            out.putFile(state);
        }
    }

    /** A null loss stands for the standard one stored. */
    public static Outcome read(ModelFile file, @Nullable Loss loss) throws ModelFormatException {
        Outcome fit = readWithoutState(file, loss);
        boolean resumable = file.has(Section.RESUME);
        return resumable ? fit.withState(file.parse(Section.RESUME, "state", in -> readState(file, in, fit))) : fit;
    }

    /** Whether the fit is a classifier's. With a loss of the user's own, only the stored labels tell. */
    public static boolean hasClasses(ModelFile file) throws ModelFormatException {
        return file.parse(Section.FIT, "labels", in -> {
            getString(in);
            readOptions(in, Loss.squared());
            return in.getInt() > 0;
        });
    }

    public static Outcome readWithoutState(ModelFile file, @Nullable Loss loss) throws ModelFormatException {
        Fourier rbf = RbfSection.read(file);
        Outcome fit = file.parse(Section.FIT, "labels and options, as it was not saved by a trainer", in -> {
            Options options = readOptions(in, StoredLoss.read(file, in, loss));
            DualAveraging dual = DualSection.read(file);
            options.l1 = dual == null ? 0 : dual.l1();
            options.adaptive = Optional.of(dual != null && dual.adaptive());
            options.momentumStep = MomentumSection.read(file);
            options.accelerated = options.momentumStep.isPresent();
            List<Predictor> models =
                    options.isSoftmax() ? ModelSection.readClasses(file) : List.of(ModelSection.read(file));
            Classes classes = readClasses(in, options);
            Require.same("the number of models", models.size(), classes.outputs(), "the labels");
            if (rbf != null) {
                options.kernel = true;
                options.kernelFeatures = OptionalInt.of(rbf.features);
                options.bandwidth = OptionalDouble.of(rbf.bandwidth);
            }
            return new Outcome(models, rbf, options, classes, readFindings(in), null);
        });
        fit.findings().errors =
                ErrorsSection.read(file, fit.columns(), fit.models().size());
        fit.findings().errors.stream()
                .limit(1)
                .forEach(errors -> fit.findings().warnings.addAll(errors.notes()));
        if (file.has(Section.TRAINED)) {
            file.parse(Section.TRAINED, "penalty and class weights", in -> readTrained(in, fit));
        }
        if (file.has(Section.VERDICT)) {
            file.parse(Section.VERDICT, "verdict", in -> {
                fit.options().automatic = getBoolean(in);
                fit.findings().converged = getBoolean(in);
                return fit;
            });
        }
        return fit;
    }

    private static Outcome readTrained(ByteBuffer in, Outcome fit) {
        fit.options().l2Given = getBoolean(in);
        fit.findings().ridge = Require.notNegative("the chosen l2", in.getDouble());
        fit.findings().allRows = in.getLong();
        Map<Double, Double> weights = new HashMap<>();
        for (int left = ModelFile.count(in, 2 * Double.BYTES); left > 0; left--) {
            weights.put(in.getDouble(), Require.positive("a class's weight", in.getDouble()));
        }
        fit.options().classWeights = Map.copyOf(weights);
        return fit;
    }

    private static Outcome.State readState(ModelFile file, ByteBuffer in, Outcome fit) throws ModelFormatException {
        int columns = fit.columns();
        ScaledColumns scale = RbfSection.readScale(in, columns);
        Engine engine = CheckpointFile.readEngine(
                new ModelFile(file.source, ModelFile.getBytes(in)),
                fit.options().loss,
                SoftmaxLoss.is(fit.options().loss) ? CheckpointFile.Kind.SOFTMAX : CheckpointFile.Kind.SGD);
        Require.same(
                "the number of classes",
                engine.settings.rule().classes(),
                fit.models().size(),
                "the model");
        Require.within(
                "the number of scaled features", scale.count(), 0, fit.kernel() == null ? engine.features : columns);
        return new Outcome.State(
                scale, engine, PriorSection.read(file, fit.models().size(), scale.count()));
    }

    private static Options readOptions(ByteBuffer in, Loss loss) {
        Options options = new Options(loss);
        options.step = OptionalDouble.of(Require.positive("the step", in.getDouble()));
        options.richardson = OptionalInt.of(Richardson.check(in.getInt()));
        options.decay = Require.notNegative("decay", in.getDouble());
        options.l2 = Require.notNegative("l2", in.getDouble());
        options.l2Given = options.l2 > 0;
        String order = getString(in);
        options.order = order.isEmpty() ? null : Order.valueOf(order);
        options.precision = Precision.valueOf(getString(in));
        options.scale = getBoolean(in);
        options.intercept = getBoolean(in);
        options.seed = in.getLong();
        options.threads = Require.threads(in.getInt());
        double positive = in.getDouble();
        options.positive = Double.isFinite(positive) ? OptionalDouble.of(positive) : OptionalDouble.empty();
        return options;
    }

    private static Classes readClasses(ByteBuffer in, Options options) {
        Classes classes = new Classes(options);
        Arrays.stream(Require.finite("labels", ModelFile.getDoubles(in))).forEach(classes.seen::add);
        classes.trainedAsPositive = in.getDouble();
        boolean suitsLoss = options.loss.isClassification() != classes.seen.isEmpty();
        Require.that(suitsLoss, "the number of classes", classes.seen.size(), "what the loss needs");
        classes.requireTwo();
        classes.labels().forEach(label -> classes.spellings.put(label, getString(in)));
        return classes;
    }

    private static Findings readFindings(ByteBuffer in) {
        Findings findings = new Findings();
        findings.average = getString(in);
        findings.rows = findings.allRows = in.getLong();
        findings.passes = in.getLong();
        findings.steps = in.getLong();
        findings.penalty = in.getDouble();
        Require.that(findings.steps >= 0, "the number of steps", findings.steps, "0 or more");
        return findings;
    }
}
