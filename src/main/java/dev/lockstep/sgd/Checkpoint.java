package dev.lockstep.sgd;

import static dev.lockstep.format.ModelFile.getBoolean;
import static dev.lockstep.format.ModelFile.getString;
import static dev.lockstep.internal.Scalars.BIAS;
import static dev.lockstep.internal.Scalars.BIAS_SUM;
import static dev.lockstep.internal.Scalars.MASS;
import static dev.lockstep.internal.Scalars.SIGMA;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.format.ModelFile;
import dev.lockstep.format.SectionWriter;
import dev.lockstep.format.StoredLoss;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An engine as bytes. The state is stored as it stands, unfolded, and in an order that no back end's layout affects. */
final class Checkpoint {
    private static final int[] SCALARS = {SIGMA, MASS, BIAS, BIAS_SUM};

    private Checkpoint() {}

    static byte[] write(Engine engine) {
        engine.requireLive();
        SectionWriter out = new SectionWriter();
        if (!engine.settings.bank()) {
            double[] weights = new double[engine.features];
            new LinearModel(weights, engine.copyEstimate(0, engine.chains, weights))
                    .write(out.section(ModelFile.MODEL));
        }
        write(engine.settings, out.section(ModelFile.OPTIMIZER));
        out.putInt(engine.features).putBoolean(engine.isSparse());
        engine.schedule.write(out);
        for (int k = 0; k < engine.chains; k++) {
            out.putLong(engine.retiredAt[k]);
            for (int scalar : SCALARS) {
                out.putDouble(engine.scalars[scalar + k]);
            }
            for (int j = 0; j < engine.features; j++) {
                out.putDouble(engine.v(j, k)).putDouble(engine.u(j, k)).putDouble(engine.total[j * engine.chains + k]);
            }
        }
        return out.finish();
    }

    private static void write(Settings settings, SectionWriter out) {
        out.putString(StoredLoss.name(settings.loss(), Loss.logistic()));
        out.putBoolean(settings.bank()).putInt(settings.chains().size());
        for (Chain chain : settings.chains()) {
            StepSize size = chain.stepSize();
            out.putDouble(size.initial())
                    .putDouble(size.decay)
                    .putDouble(size.decayScale)
                    .putDouble(chain.l2());
        }
        out.putString(settings.average().kind.name())
                .putDouble(settings.average().forget)
                .putLong(settings.average().from);
        out.putBoolean(settings.intercept())
                .putString(settings.precision().name())
                .putLong(settings.startStep());
        Objects.requireNonNullElse(settings.start(), new LinearModel(new double[0], 0))
                .write(out);
    }

    /** Reads an engine that is a bank or is not, as the caller expects. A null loss stands for the standard one stored. */
    static Engine read(ModelFile file, @Nullable Loss loss, boolean bank) throws ModelFormatException {
        return file.parse(ModelFile.OPTIMIZER, "optimizer; open it as a LinearModel or a Fit", in -> {
            String stored = getString(in);
            StoredLoss.check(file, stored, loss == null ? null : StoredLoss.name(loss, Loss.logistic()));
            Settings settings = readSettings(in, loss == null ? Loss.named(stored) : loss);
            if (settings.bank() != bank) {
                throw file.refuse(bank ? "the file holds an Sgd, not a Bank" : "the file holds a Bank, not an Sgd");
            }
            return readState(in, settings);
        });
    }

    private static Settings readSettings(ByteBuffer in, Loss loss) {
        boolean bank = getBoolean(in);
        List<Chain> chains = new ArrayList<>();
        for (int k = ModelFile.count(in, 4 * Double.BYTES); k > 0; k--) {
            chains.add(new Chain(StepSize.decaying(in.getDouble(), in.getDouble(), in.getDouble()), in.getDouble()));
        }
        Average.Kind kind = Average.Kind.valueOf(getString(in));
        Average average = new Average(kind, Average.exponential(in.getDouble()).forget, 0).from(in.getLong());
        boolean intercept = getBoolean(in);
        Precision precision = Precision.valueOf(getString(in));
        long startStep = in.getLong();
        return new Settings(loss, chains, bank, average, intercept, precision, LinearModel.read(in), startStep);
    }

    private static Engine readState(ByteBuffer in, Settings settings) {
        Engine engine = Engine.create(
                settings,
                ModelFile.count(in, 3 * Double.BYTES * settings.chains().size()));
        engine.setSparse(getBoolean(in));
        engine.schedule.read(in);
        for (int k = 0; k < engine.chains; k++) {
            long retiredAt = in.getLong();
            for (int scalar : SCALARS) {
                engine.scalars[scalar + k] = in.getDouble();
            }
            for (int j = 0; j < engine.features; j++) {
                double v = in.getDouble();
                double u = in.getDouble();
                engine.total[j * engine.chains + k] = in.getDouble();
                engine.set(j, k, v, u);
            }
            if (retiredAt != 0) {
                engine.diverge(k, retiredAt);
            }
        }
        return engine;
    }
}
