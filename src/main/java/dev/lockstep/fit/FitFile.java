package dev.lockstep.fit;

import static dev.lockstep.format.ModelFile.getBoolean;
import static dev.lockstep.format.ModelFile.getString;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.format.ModelFile;
import dev.lockstep.format.SectionWriter;
import dev.lockstep.format.StoredLoss;
import dev.lockstep.internal.Require;
import dev.lockstep.internal.Richardson;
import dev.lockstep.prepare.Scaling;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A {@link Fit} as bytes. */
final class FitFile {
    private FitFile() {}

    static byte[] write(Fit fit) {
        SectionWriter out = new SectionWriter();
        out.section(ModelFile.MODEL).putDoubles(fit.model.weights()).putDouble(fit.model.intercept());

        Options options = fit.options;
        out.section(ModelFile.FIT).putString(StoredLoss.name(options.loss, Loss.logistic()));
        out.putDouble(fit.step())
                .putInt(fit.richardson())
                .putDouble(options.decay)
                .putDouble(options.l2);
        out.putString(options.order == null ? "" : options.order.name()).putString(options.precision.name());
        out.putBoolean(options.scale)
                .putBoolean(options.intercept)
                .putLong(options.seed)
                .putInt(options.threads);
        out.putDouble(options.positive.orElse(Double.NaN));
        fit.classes.write(out);
        fit.labels().forEach(label -> out.putString(fit.spelling(label)));
        out.putString(fit.findings.average)
                .putLong(fit.rows())
                .putLong(fit.passes())
                .putLong(fit.steps())
                .putDouble(fit.penalty());

        if (fit.state != null) {
            fit.state.scaling().write(out.section(ModelFile.RESUME));
            out.putBytes(fit.state.sgd().toBytes());
        }
        return out.finish();
    }

    static Fit read(ModelFile file, @Nullable Loss loss) throws ModelFormatException {
        Fit fit = file.parse(ModelFile.FIT, "labels and options, as it was not saved by a trainer", in -> {
            String stored = getString(in);
            StoredLoss.check(file, stored, loss == null ? null : StoredLoss.name(loss, Loss.logistic()));
            LinearModel model = file.parse(
                    ModelFile.MODEL,
                    "model",
                    weights -> LinearModel.of(ModelFile.getDoubles(weights), weights.getDouble()));
            return readFit(in, model, readOptions(in, loss == null ? Loss.named(stored) : loss));
        });
        if (!file.has(ModelFile.RESUME)) {
            return fit;
        }
        return file.parse(ModelFile.RESUME, "state", in -> {
            Scaling scaling = Scaling.read(in, fit.options.scale, fit.model.features());
            Sgd sgd = readOptimizer(file, in, fit.loss());
            Require.that(
                    sgd.features() >= scaling.features(),
                    "the optimizer's features",
                    sgd.features(),
                    "all that are scaled");
            return new Fit(
                    fit.model,
                    fit.options,
                    fit.classes,
                    fit.spellings,
                    fit.findings,
                    new Resumable(fit.classes, scaling, sgd));
        });
    }

    private static Sgd readOptimizer(ModelFile file, ByteBuffer in, Loss loss) throws ModelFormatException {
        try {
            return Sgd.fromBytes(ModelFile.getBytes(in), loss);
        } catch (ModelFormatException e) {
            throw file.refuse(String.valueOf(e.getMessage()));
        }
    }

    private static Options readOptions(ByteBuffer in, Loss loss) {
        Options options = new Options(loss);
        options.step = OptionalDouble.of(Require.positive("the step", in.getDouble()));
        options.richardson = OptionalInt.of(Richardson.check(in.getInt()));
        options.decay = Require.notNegative("decay", in.getDouble());
        options.l2 = Require.notNegative("l2", in.getDouble());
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

    private static Fit readFit(ByteBuffer in, LinearModel model, Options options) {
        Classes classes = Classes.read(in, options);
        Map<Double, String> spellings = new HashMap<>();
        classes.labels().forEach(label -> spellings.put(label, getString(in)));
        Findings findings = new Findings();
        findings.average = getString(in);
        findings.rows = in.getLong();
        findings.passes = in.getLong();
        findings.steps = in.getLong();
        findings.penalty = in.getDouble();
        Require.that(findings.steps >= 0, "the number of steps", findings.steps, "0 or more");
        return new Fit(model, options, classes, spellings, findings, null);
    }
}
