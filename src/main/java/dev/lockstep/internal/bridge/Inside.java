package dev.lockstep.internal.bridge;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.base.Secret;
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
public final class Inside {
    public static final Secret<Function<Rows, Block>> OF_ROWS = new Secret<>(Rows.class);
    public static final Secret<Function<Average, Averaging>> OF_AVERAGE = new Secret<>(Average.class);
    public static final Secret<Function<LinearModel, Predictor>> OF_MODEL = new Secret<>(LinearModel.class);
    public static final Secret<Function<Fit, Outcome>> OF_FIT = new Secret<>(Fit.class);
    public static final Secret<Function<Predictor, LinearModel>> NEW_MODEL = new Secret<>(LinearModel.class);
    public static final Secret<Function<Fourier, RbfMap>> NEW_MAP = new Secret<>(RbfMap.class);
    public static final Secret<Function<Outcome, Fit>> NEW_FIT = new Secret<>(Fit.class);

    public static final Secret<Function<Tally, Metrics>> NEW_METRICS = new Secret<>(Metrics.class);

    public static final Secret<Function<Learner, Sgd>> NEW_SGD = new Secret<>(Sgd.class);
    public static final Secret<Function<Learner, Softmax>> NEW_SOFTMAX = new Secret<>(Softmax.class);

    private Inside() {}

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
