package dev.lockstep.internal.engine;

import dev.lockstep.internal.engine.layout.Strip;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Richardson;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** New engines with another's state. They only read it, so threads may copy one at once, and take no overflow along. */
public final class Copies {
    private Copies() {}

    /** Returns a copy whose steps count from here in a merge. */
    public static Engine fork(Engine engine) {
        Engine copy = copy(engine, engine.settings, 0, engine.features);
        copy.schedule.setShare(0);
        return copy;
    }

    /** Returns an engine of at least so many features, the new ones zero: this one if it has them already. */
    public static Engine widened(Engine engine, int features) {
        return features > engine.features ? copy(engine, engine.settings, 0, features) : engine;
    }

    /** Returns an engine that extrapolates from so many of a bank's chains. */
    public static Engine select(Engine bank, int first, int chains) {
        IntStream.range(first, first + Richardson.check(chains)).forEach(bank::requireLive);
        PlainRule rule = ((PlainRule) bank.settings.rule()).select(first, chains);
        Engine copy = copy(bank, bank.settings.with(rule), first, bank.features);
        copy.fold();
        return copy;
    }

    /** Gives a spare engine the very state of another, at the speed of memory. Returns it, or a new one if it does not fit. */
    public static Engine overwrite(@Nullable Engine spare, Engine engine) {
        engine.requireLive();
        Engine copy = spare != null && spare.features == engine.features
                ? spare
                : new Engine(engine.settings, engine.features);
        copy.schedule.copy(engine.schedule);
        copy.lieFor(engine.liesFor(/* sparseRow= */ true));
        copy.layout.copy(engine.layout);
        for (int g = 0; g < engine.lanes.groups.length; g++) {
            System.arraycopy(engine.lanes.groups[g], 0, copy.lanes.groups[g], 0, engine.lanes.first.length);
        }
        System.arraycopy(engine.divergedAt, 0, copy.divergedAt, 0, engine.divergedAt.length);
        return copy;
    }

    private static Engine copy(Engine engine, Settings settings, int firstLane, int features) {
        engine.requireLive();
        Engine copy = new Engine(settings, features);
        copy.restore(engine.liesFor(/* sparseRow= */ true), engine.schedule.clock());
        for (int k = 0; k < copy.lanes.count; k++) {
            for (int quantity : engine.scalars()) {
                copy.lanes.set(quantity, k, engine.lanes.get(quantity, firstLane + k));
            }
            Strip from = engine.strip(firstLane + k), to = copy.strip(k);
            for (int j = 0; j < engine.features; j++) {
                to.copy(j, from);
            }
            long divergedAt = engine.findDivergence(firstLane + k);
            if (divergedAt != 0) {
                copy.diverge(k, divergedAt);
            }
        }
        copy.requireLive();
        copy.resume();
        return copy;
    }
}
