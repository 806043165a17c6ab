package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.solve.Detail;
import java.util.function.Supplier;

/** The one loop over a source's rows, for every rule. Only passes behind the model count in the findings. */
final class Passes {
    /** The fewest points on the curve of a round. */
    private static final int TRACED = 8;

    private final Options options;
    private final Findings findings;
    private final Source source;
    private final Policy policy;
    private long nextTrace, uncounted;
    private double told;

    /** The passes of this run, and how many it will make if that is known. */
    int made, planned;

    /** Whether the passes lie behind the model. */
    boolean count = true;

    Passes(Policy policy) {
        this.policy = policy;
        options = policy.options;
        findings = policy.preparation.findings;
        source = policy.source;
        planned = options.passes.orElse(0);
    }

    /** Makes so many from a start that is made only when the source asks. */
    Learner make(int passes, Round.Part part, double limit, Supplier<Learner> start) {
        int most = options.step.isPresent() || policy.streams
                ? passes
                : source.shards() > 1 && policy.shardSize() > Constants.LARGE_SHARD
                        ? Constants.FEW_MERGES
                        : Constants.MOST_MERGES;
        // A single shard has no merge, so it can stop within a pass to be traced, and go on as if it had not.
        boolean traced =
                options.trace && options.step.isEmpty() && !policy.streams && source.shards() == 1 && passes < TRACED;
        int merges = source.isRemote() ? 2 : traced ? TRACED : Math.min(passes, most);
        long earlier = findings.passes + uncounted;

        made += count ? passes : 0;
        uncounted += count ? 0 : passes;
        Supplier<Learner> next = start;
        double from = 0;
        for (int i = 1; i <= merges; i++) {
            double exact = (double) passes * i / merges, to = source.isRemote() || traced ? exact : Math.floor(exact);
            Learner learner = source.train(
                    next, new Round(policy.order(), options.seed, earlier, from, to, part, limit), this::trained);
            // Remote shards may differ in size, so no one step can start the average of the second half.
            if (source.isRemote() && i < merges) {
                learner.restartAverage();
            }
            next = () -> learner;
            from = to;
            double done = (double) (made + uncounted - passes) + to;
            tell(Math.min(1, done / (planned > 0 ? (double) (planned + uncounted) : done + 2)));
        }
        findings.passes += count ? passes : 0;
        return next.get();
    }

    private void trained(Learner learner, long steps) {
        findings.steps += count ? steps : 0;
        if (options.trace && count && findings.steps > nextTrace) {
            // A stream reports after each block, which is too often.
            nextTrace = policy.streams ? findings.steps + findings.steps / 2 : 0;
            Round.Part part = policy.streams ? Round.Part.HELD_OUT : Round.Part.ALL;
            findings.curve.add(new Fit.Point(
                    findings.steps,
                    source.measure(policy.method.estimate(learner), part, Detail.LOSS)
                            .loss()));
        }
    }

    void tell(double share) {
        if (share > told) {
            told = share;
            options.progress.accept(share);
        }
    }
}
