package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.internal.tune.TunerOptions;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A self-tuning learner as bytes: its options, and its state in an order that no back end's layout affects. */
final class TunerSection {
    private TunerSection() {}

    static void write(Tuner tuner, SectionWriter out) {
        TunerOptions options = tuner.options();

        SchemaSection.write(options.hashing(), out);
        out.section(Section.TUNER)
                .putString(Rules.nameOf(options.loss()))
                .putDouble(options.l1())
                .putDouble(options.l2());
        out.putBoolean(options.scaledPenalty()).putBoolean(options.intercept()).putBoolean(options.missingValues());
        out.putLong(options.start().steps()).putInt(options.classes());
        options.start()
                .models()
                .list()
                .forEach(start -> out.putDoubles(start.weights).putDouble(start.intercept));
        RbfSection.write(options.known(), out);
        out.putDoubles(
                options.classWeights().stream().mapToDouble(weight -> weight).toArray());
        out.putInt(tuner.features());
        tuner.write(out::putDouble);
    }

    static Tuner read(ModelFile file, @Nullable Loss given) throws ModelFormatException {
        Hashing hashing = SchemaSection.readHashing(file);
        return file.parse(Section.TUNER, "optimizer", in -> {
            Loss loss = StoredLoss.read(file, in, given);
            double l1 = in.getDouble(), l2 = in.getDouble();
            boolean scaledPenalty = ModelFile.getBoolean(in),
                    intercept = ModelFile.getBoolean(in),
                    missing = ModelFile.getBoolean(in);
            long steps = in.getLong();
            int classes = Require.within("the number of classes", in.getInt(), 1, SoftmaxRule.MOST_CLASSES);
            Settings.Start start = new Settings.Start(new Models(classes, c -> ModelSection.readDense(in)), steps);
            ScaledColumns known = RbfSection.readScale(in, start.models().features());
            List<Double> classWeights =
                    Arrays.stream(ModelFile.getDoubles(in)).boxed().toList();
            Tuner tuner = new Tuner(
                    new TunerOptions(
                            loss, l1, l2, scaledPenalty, intercept, missing, start, known, hashing, classWeights),
                    ModelFile.count(in, Tuner.BYTES_A_CLASS * classes));
            tuner.read(() -> Require.finite("a number of its state", in.getDouble()));
            return tuner;
        });
    }
}
