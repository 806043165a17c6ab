package dev.lockstep.internal.bridge;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.internal.base.Constructors;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.RbfMap;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Reads the private field that an exported class wraps. A public accessor would be API, and these handles are free once compiled. */
public final class Inside {
    private static final VarHandle BLOCK = field(Rows.class, "block", Block.class);
    private static final VarHandle AVERAGING = field(Average.class, "averaging", Averaging.class);
    private static final VarHandle MODEL = field(LinearModel.class, "model", Predictor.class);

    private Inside() {}

    private static VarHandle field(Class<?> owner, String name, Class<?> type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner + " lacks its " + name, e);
        }
    }

    public static Block of(Rows rows) {
        return (Block) BLOCK.get(Require.given("rows", rows));
    }

    public static Averaging of(Average average) {
        return (Averaging) AVERAGING.get(Require.given("average", average));
    }

    public static Predictor of(LinearModel model) {
        return (Predictor) MODEL.get(Require.given("model", model));
    }

    /** Looked up each time, so that an online optimizer never loads the trainer's classes. */
    public static Outcome of(Fit fit) {
        return (Outcome) field(Fit.class, "outcome", Outcome.class).get(fit);
    }

    public static LinearModel wrap(Predictor model) {
        return Constructors.call(LinearModel.class, model);
    }

    public static RbfMap wrap(Fourier map) {
        return Constructors.call(RbfMap.class, map);
    }

    public static Fit wrap(Outcome outcome) {
        return Constructors.call(Fit.class, outcome);
    }
}
