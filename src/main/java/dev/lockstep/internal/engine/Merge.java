package dev.lockstep.internal.engine;

import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.layout.LaneState;
import dev.lockstep.internal.engine.layout.ScalarSnapshot;
import dev.lockstep.internal.simd.Lanes;
import java.util.List;

/** Pools shards: the means of their iterates and of their averages, weighted by their steps. */
public final class Merge {
    private Merge() {}

    /** Merges the rest into the first, and returns it. */
    public static Engine all(List<Engine> shards) {
        shards.subList(1, shards.size()).forEach(shard -> into(shards.get(0), shard));
        return shards.get(0);
    }

    /** Merges the other into the target, and only reads the other. */
    public static void into(Engine target, Engine other) {
        Require.that(other != target, "the shard", "this optimizer itself", "another");
        Require.same("the shard's features", other.features, target.features, "this optimizer");
        Require.that(target.settings.isLike(other.settings), "the shard", "built with other options", "built alike");
        long[] divergedAt = new long[target.lanes.count];
        for (int k = 0; k < divergedAt.length; k++) {
            divergedAt[k] = Math.max(target.findDivergence(k), other.findDivergence(k));
            if (divergedAt[k] != 0 && !target.settings.rule().isBank()) {
                throw Exceptions.divergence(divergedAt[k]);
            }
        }
        long share = other.share(), shares = share + target.share();
        if (share == 0) {
            return;
        }
        double part = (double) share / (double) shares;
        target.fold();
        target.follow(other);
        for (int k = 0; k < divergedAt.length; k++) {
            blend(target, other, k, part);
        }
        long steps = target.steps();
        target.schedule.merge(target.lanes.first, target.lanes.clock, other.lanes.first, other.lanes.clock, part);
        target.setShare(shares);
        target.stability.merge(other.stability, steps);
        double weightSum = target.lanes.weightSum();
        for (int k = 0; k < divergedAt.length; k++) {
            LaneState state = target.laneState(k);
            for (int j = 0; j < target.features; j++) {
                state.weigh(j, weightSum);
            }
            target.lanes.set(Lanes.BIAS_SUM, k, weightSum * target.lanes.get(Lanes.BIAS_SUM, k));
            if (divergedAt[k] != 0) {
                target.diverge(k, divergedAt[k]);
            }
        }
        target.fold();
    }

    /** Leaves lane k's mean estimate, not yet times Σp, in its totals. */
    private static void blend(Engine target, Engine other, int k, double part) {
        double rest = 1 - part;
        ScalarSnapshot ours = target.layout.now(k), theirs = other.layout.now(k);
        for (int j = 0; j < target.features; j++) {
            target.laneState(k).blend(j, ours, other.laneState(k), theirs, part);
        }
        double bias = rest * target.lanes.get(Lanes.BIAS, k) + part * other.lanes.get(Lanes.BIAS, k);
        double meanBias = rest * Estimates.intercept(target, k) + part * Estimates.intercept(other, k);
        double root = rest * target.lanes.get(Lanes.BIAS_ROOT, k) + part * other.lanes.get(Lanes.BIAS_ROOT, k);
        target.lanes.setState(k, 1, 0, bias, meanBias);
        target.lanes.set(Lanes.BIAS_ROOT, k, root);
    }
}
