package dev.lockstep.sgd;

import static dev.lockstep.internal.Scalars.BIAS;
import static dev.lockstep.internal.Scalars.BIAS_SUM;
import static dev.lockstep.internal.Scalars.SIGMA;

import dev.lockstep.internal.Require;
import java.util.Arrays;

/** Pools shards: the means of their iterates and of their averages, weighted by their steps. */
final class Merge {
    private Merge() {}

    /** Merges the other into the target, and only reads the other. */
    static void into(Engine target, Engine other) {
        Require.that(other != target, "the shard", "this optimizer itself", "another");
        Require.that(
                other.features == target.features,
                "the shard's features",
                other.features,
                "as here, " + target.features);
        Require.that(
                isAlike(target.settings, other.settings),
                "the shard",
                "built with other options",
                "built as this optimizer was");
        target.requireLive();
        other.requireLive();
        long share = other.schedule.share();
        if (share == 0) {
            return;
        }
        double part = (double) share / (double) (share + target.schedule.share());
        target.fold();
        for (int k = 0; k < target.chains; k++) {
            blend(target, other, k, part);
        }
        target.schedule.merge(other.schedule, part);
        double weightSum = target.schedule.weightSum;
        Arrays.setAll(target.total, i -> weightSum * target.total[i]);
        for (int k = 0; k < target.chains; k++) {
            target.scalars[BIAS_SUM + k] *= weightSum;
            long retired = Math.max(target.retiredAt[k], other.retiredAt[k]);
            if (retired != 0) {
                target.diverge(k, retired);
            }
        }
        target.fold();
    }

    /** Leaves chain k's mean estimate, not yet times Σp, in the totals. */
    private static void blend(Engine target, Engine other, int k, double part) {
        double rest = 1 - part;
        for (int j = 0; j < target.features; j++) {
            target.total[j * target.chains + k] =
                    rest * target.estimatedWeight(j, k) + part * other.estimatedWeight(j, k);
            target.set(j, k, rest * target.v(j, k) + part * other.scalars[SIGMA + k] * other.v(j, k), 0);
        }
        target.scalars[BIAS_SUM + k] = rest * target.estimatedIntercept(k) + part * other.estimatedIntercept(k);
        target.scalars[BIAS + k] = rest * target.scalars[BIAS + k] + part * other.scalars[BIAS + k];
    }

    /** A user's loss may have no {@code equals}, so only its class is compared. */
    private static boolean isAlike(Settings a, Settings b) {
        boolean sameLoss = a.loss().getClass() == Loss.logistic().getClass()
                ? a.loss().equals(b.loss())
                : a.loss().getClass() == b.loss().getClass();
        return sameLoss
                && a.chains().equals(b.chains())
                && a.bank() == b.bank()
                && a.average().equals(b.average())
                && a.intercept() == b.intercept();
    }
}
