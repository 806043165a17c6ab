package dev.lockstep.internal.engine;

import dev.lockstep.internal.engine.layout.LaneState;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.simd.Lanes;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes new engines with another's state. The source is only read, so threads may copy it at once. Except in
 * {@link #overwrite}, a lane that has overflowed counts as diverged in the copy.
 */
public final class Copies {
    private static final int NEW = -1;

    private Copies() {}

    /** Returns a copy whose steps count from here in a merge. */
    public static Engine fork(Engine engine) {
        Engine copy = copy(engine, engine.settings, k -> k, engine.features);
        copy.setShare(0);
        return copy;
    }

    /**
     * Returns an engine with at least this many features, the new ones zero. That is the same engine if it has them
     * already.
     */
    public static Engine widened(Engine engine, int features) {
        return features > engine.features ? copy(engine, engine.settings, k -> k, features) : engine;
    }

    /** The same for the classes of a softmax. A new one starts at zero. */
    public static Engine withClasses(Engine engine, int classes) {
        int had = engine.settings.rule().classes();
        if (classes <= had) {
            return engine;
        }
        Settings settings = engine.settings.with(((SoftmaxRule) engine.settings.rule()).withClasses(classes));
        return copy(engine, settings, k -> k % classes < had ? k / classes * had + k % classes : NEW, engine.features);
    }

    /** Returns an engine with the same iterate and average, which goes on at another step size. */
    public static Engine withStep(Engine engine, double step, Decay decay) {
        Engine copy = copy(engine, engine.settings.withStep(step, decay), k -> k, engine.features);
        copy.stability.copy(engine.stability);
        copy.layout.stepChanged(engine.lanes.get(Lanes.STEP, 0));
        copy.fold();
        return copy;
    }

    /** Returns an engine that extrapolates from a range of a bank's chains. */
    public static Engine select(Engine bank, int first, int chains) {
        Rule rule = bank.settings.rule();
        int each = rule.classes() * rule.sequences(), firstLane = first * each;
        IntStream.range(firstLane, firstLane + Richardson.check(chains) * each).forEach(bank::requireLive);
        Engine copy = copy(bank, bank.settings.with(rule.select(first, chains)), k -> firstLane + k, bank.features);
        copy.fold();
        return copy;
    }

    /**
     * Overwrites a spare engine with another's exact state, by bulk copies. Returns it, or a new engine if it does not
     * fit.
     */
    @SuppressWarnings("ReferenceEquality") // Whatever changes an engine's lanes gives it new settings.
    public static Engine overwrite(@Nullable Engine spare, Engine engine) {
        engine.requireLive();
        Engine copy =
                spare != null && spare.features == engine.features && spare.settings == engine.settings && !spare.ended
                        ? spare
                        : new Engine(engine.settings, engine.features);

        copy.useLayoutFor(engine.hasLayoutFor(/* sparseRow= */ true));
        copy.layout.copy(engine.layout);
        copy.lanes.copy(engine.lanes);
        copy.setShare(engine.share());
        copy.stability.copy(engine.stability);
        System.arraycopy(engine.divergedAt, 0, copy.divergedAt, 0, engine.divergedAt.length);
        return copy;
    }

    private static Engine copy(Engine engine, Settings settings, IntUnaryOperator sourceLane, int features) {
        engine.requireLive();
        Engine copy = new Engine(settings, features);
        copy.restore(engine.hasLayoutFor(/* sparseRow= */ true), engine.clock());
        for (int k = 0; k < copy.lanes.count; k++) {
            if (sourceLane.applyAsInt(k) != NEW) {
                copyLane(engine, sourceLane.applyAsInt(k), copy, k);
            }
        }
        if (settings.equals(engine.settings)) {
            copy.stability.copy(engine.stability);
        }
        copy.requireLive();
        copy.resume();
        return copy;
    }

    private static void copyLane(Engine engine, int lane, Engine copy, int k) {
        for (int quantity : engine.scalars()) {
            copy.lanes.set(quantity, k, engine.lanes.get(quantity, lane));
        }
        LaneState from = engine.laneState(lane), to = copy.laneState(k);
        for (int j = 0; j < engine.features; j++) {
            to.copy(j, from);
        }
        // A kernel's two layouts share an array, which may still hold the starting weights in the other layout.
        for (int j = engine.features; j < copy.features; j++) {
            to.start(j, 0);
        }
        long divergedAt = engine.findDivergence(lane);
        if (divergedAt != 0) {
            copy.diverge(k, divergedAt);
        }
    }
}
