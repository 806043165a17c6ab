package dev.lockstep.internal.format;

import static dev.lockstep.internal.io.ModelFile.getBoolean;
import static dev.lockstep.internal.io.ModelFile.getString;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.layout.LaneState;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An optimizer as bytes. The state is stored unfolded, and in an order that no back end's layout affects. */
public final class CheckpointFile {
    /** What a caller expects a file to hold. */
    public enum Kind {
        SGD("an Sgd"),
        BANK("a Bank"),
        SOFTMAX("a Softmax");

        private final String words;

        Kind(String words) {
            this.words = words;
        }

        public static Kind of(Rule rule) {
            return rule.isBank() ? BANK : rule.classes() > 1 ? SOFTMAX : SGD;
        }
    }

    private CheckpointFile() {}

    public static SectionWriter of(Learner learner) {
        return learner instanceof FixedStep fixed
                ? of(fixed.engine())
                : new SectionWriter(out -> TunerSection.write((Tuner) learner, out));
    }

    public static SectionWriter of(Engine engine) {
        engine.requireLive();
        return new SectionWriter(out -> write(engine, out));
    }

    private static void write(Engine engine, SectionWriter out) {
        if (!engine.settings.rule().isBank()) {
            ModelSection.writeEstimate(engine, out);
        }
        SchemaSection.write(engine.settings.hashing(), out);
        DualSection.write(engine.settings.dual(), out);
        MomentumSection.write(engine.settings.rule().momentumStep(), out);
        if (engine.settings.rule().restarts()) {
            out.section(Section.RESTARTS);
        }
        out.section(Section.STABILITY).putDoubles(engine.stability.toArray());
        write(engine.settings, out.section(Section.OPTIMIZER));
        out.putInt(engine.features).putBoolean(engine.hasLayoutFor(/* sparseRow= */ true));
        Arrays.stream(engine.clock()).forEach(out::putLong);
        for (int k = 0; k < engine.lanes.count; k++) {
            out.putLong(engine.findDivergence(k));
            for (int quantity : engine.scalars()) {
                out.putDouble(engine.lanes.get(quantity, k));
            }
            LaneState state = engine.laneState(k);
            DoubleConsumer numbers = out::putDouble;
            for (int j = 0; j < engine.features; j++) {
                state.write(j, numbers);
            }
        }
    }

    private static void write(Settings settings, SectionWriter out) {
        Rule rule = settings.rule();
        out.putString(Rules.nameOf(rule.loss()));
        if (rule.classes() > 1) {
            out.putInt(rule.classes());
        }
        out.putBoolean(rule.isBank()).putInt(rule.chains().size());
        Decay decay = settings.decay();
        for (StepAndPenalty chain : rule.chains()) {
            out.putDouble(chain.step()).putDouble(decay.power()).putDouble(decay.scale());
            out.putDouble(chain.l2());
        }
        Averaging average = settings.averaging();
        out.putString(average.kind().name()).putDouble(average.forget()).putLong(average.from());
        out.putBoolean(settings.intercept()).putString(settings.precision().name());
        out.putLong(settings.start().steps());
        settings.start()
                .models()
                .list()
                .forEach(start -> out.putDoubles(start.weights).putDouble(start.intercept));
    }

    /** Reads a checkpoint from memory. */
    public static Learner read(byte[] bytes, @Nullable Loss loss, Kind kind) throws ModelFormatException {
        return read(new ModelFile("the checkpoint", Require.given("bytes", bytes)), loss, kind);
    }

    /** A null loss stands for the standard one stored, and a null kind for any. */
    public static Learner read(ModelFile file, @Nullable Loss loss, @Nullable Kind kind) throws ModelFormatException {
        if (!file.has(Section.TUNER)) {
            return new FixedStep(readEngine(file, loss, kind));
        }
        Tuner tuner = TunerSection.read(file, loss);
        requireKind(file, tuner.classes() > 1 ? Kind.SOFTMAX : Kind.SGD, kind);
        return tuner;
    }

    /** Returns the one model of a file, or else its classes. A self-tuning learner's are computed from its state. */
    public static List<Predictor> readModels(ModelFile file, boolean classes) throws ModelFormatException {
        if (!file.has(Section.TUNER)) {
            return classes
                    ? ModelSection.readClasses(RbfSection.refuseIn(file))
                    : List.of(ModelSection.read(RbfSection.refuseIn(file)));
        }
        return read(file, null, classes ? Kind.SOFTMAX : Kind.SGD).models();
    }

    private static void requireKind(ModelFile file, Kind held, @Nullable Kind wanted) throws ModelFormatException {
        if (wanted != null && held != wanted) {
            throw file.refuse("the file holds " + held.words + ", not " + wanted.words);
        }
    }

    /**
     * Reads the checkpoint of an optimizer with a given step size. A null loss stands for the standard one stored, and
     * a null kind for any.
     */
    public static Engine readEngine(ModelFile file, @Nullable Loss loss, @Nullable Kind kind)
            throws ModelFormatException {
        return file.parse(Section.OPTIMIZER, "optimizer; open it as a LinearModel or a Fit", in -> {
            Settings settings = readSettings(
                    in,
                    StoredLoss.read(file, in, loss),
                    DualSection.read(file),
                    MomentumSection.read(file),
                    file.has(Section.RESTARTS),
                    SchemaSection.readHashing(file));
            requireKind(file, Kind.of(settings.rule()), kind);
            Engine engine = readState(in, settings);
            if (file.has(Section.STABILITY)) {
                engine.stability.restore(file.parse(Section.STABILITY, "monitors", ModelFile::getDoubles));
            }
            return engine;
        });
    }

    private static Settings readSettings(
            ByteBuffer in,
            Loss loss,
            @Nullable DualAveraging dual,
            OptionalDouble momentum,
            boolean restarts,
            @Nullable Hashing hashing) {
        int classes = SoftmaxLoss.is(loss) ? ModelFile.count(in, Double.BYTES) : 1;
        boolean bank = getBoolean(in);
        List<StepAndPenalty> perLane = new ArrayList<>();
        Set<Decay> decays = new LinkedHashSet<>();
        for (int k = ModelFile.count(in, 4 * Double.BYTES); k > 0; k--) {
            double step = in.getDouble();
            decays.add(new Decay(in.getDouble(), in.getDouble()));
            perLane.add(new StepAndPenalty(step, in.getDouble()));
        }
        Require.within("the number of decays", decays.size(), 1, 1);
        Averaging averaging = new Averaging(Averaging.Kind.valueOf(getString(in)), in.getDouble(), in.getLong());
        boolean intercept = getBoolean(in);
        Precision precision = Precision.valueOf(getString(in));
        long startStep = in.getLong();
        Settings.Start start = new Settings.Start(new Models(classes, c -> ModelSection.readDense(in)), startStep);
        Decay decay = decays.iterator().next();
        Rule rule = Rules.of(loss, classes, perLane, bank);
        if (momentum.isPresent()) {
            AcceleratedRule.check(loss, perLane.get(0).l2(), decay.power(), perLane.size(), dual);
            rule = AcceleratedRule.of(perLane.get(0).step(), momentum.getAsDouble())
                    .withRestarts(restarts);
        }
        return new Settings(rule, dual, decay, averaging, intercept, precision, start, hashing);
    }

    private static Engine readState(ByteBuffer in, Settings settings) {
        int lanes = settings.rule().perLane().size();
        Engine engine = new Engine(settings, ModelFile.count(in, 3 * Double.BYTES * lanes));
        engine.restore(getBoolean(in), LongStream.generate(in::getLong).limit(7).toArray());
        for (int k = 0; k < lanes; k++) {
            long divergedAt = in.getLong();
            for (int quantity : engine.scalars()) {
                engine.lanes.set(quantity, k, in.getDouble());
            }
            DoubleSupplier numbers = in::getDouble;
            for (int j = 0; j < engine.features; j++) {
                engine.laneState(k).read(j, numbers);
            }
            if (divergedAt != 0) {
                engine.diverge(k, divergedAt);
            }
        }
        engine.resume();
        return engine;
    }
}
