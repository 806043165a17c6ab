package dev.lockstep.internal.bridge;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.SharedAccessor;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.metrics.Tally;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import java.util.function.Function;

/** Converts between the exported classes and the internal objects that they wrap. */
public final class Internals {
    public static final SharedAccessor<Function<Rows, Block>> OF_ROWS = new SharedAccessor<>(Rows.class);
    public static final SharedAccessor<Function<Average, Averaging>> OF_AVERAGE = new SharedAccessor<>(Average.class);
    public static final SharedAccessor<Function<LinearModel, Predictor>> OF_MODEL =
            new SharedAccessor<>(LinearModel.class);
    public static final SharedAccessor<Function<Fit, Outcome>> OF_FIT = new SharedAccessor<>(Fit.class);
    public static final SharedAccessor<Function<Predictor, LinearModel>> NEW_MODEL =
            new SharedAccessor<>(LinearModel.class);
    public static final SharedAccessor<Function<Fourier, RbfMap>> NEW_MAP = new SharedAccessor<>(RbfMap.class);
    public static final SharedAccessor<Function<Outcome, Fit>> NEW_FIT = new SharedAccessor<>(Fit.class);

    public static final SharedAccessor<Function<Tally, Metrics>> NEW_METRICS = new SharedAccessor<>(Metrics.class);

    public static final SharedAccessor<Function<Learner, Sgd>> NEW_SGD = new SharedAccessor<>(Sgd.class);
    public static final SharedAccessor<Function<Learner, Softmax>> NEW_SOFTMAX = new SharedAccessor<>(Softmax.class);

    private Internals() {}

    public static Block of(Rows rows) {
        return OF_ROWS.get().apply(Require.given("rows", rows));
    }

    public static Averaging of(Average average) {
        return OF_AVERAGE.get().apply(Require.given("average", average));
    }

    public static Predictor of(LinearModel model) {
        return OF_MODEL.get().apply(Require.given("model", model));
    }

    public static Outcome of(Fit fit) {
        return OF_FIT.get().apply(fit);
    }

    public static LinearModel wrap(Predictor model) {
        return NEW_MODEL.get().apply(model);
    }

    public static RbfMap wrap(Fourier map) {
        return NEW_MAP.get().apply(map);
    }

    public static Fit wrap(Outcome outcome) {
        return NEW_FIT.get().apply(outcome);
    }

    public static Metrics wrap(Tally tally) {
        return NEW_METRICS.get().apply(tally);
    }
}
