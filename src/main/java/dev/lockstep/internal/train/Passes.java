package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.solve.Detail;
import java.util.function.Supplier;

/** The one loop over a source's rows, for every rule. The findings count only the passes that lead to the model. */
final class Passes {
    /** The fewest points on the curve of a round. */
    private static final int TRACED = 8;

    private final Options options;
    private final Findings findings;
    private final Source source;
    private final Policy policy;
    private long nextTrace, uncounted;
    private double reported;

    /** The number of passes that this run has made, and the number that it plans, or 0 if that is unknown. */
    int made, planned;

    /** Whether the current passes contribute to the final model. Those that only find when to stop do not. */
    boolean contributes = true;

    Passes(Policy policy) {
        this.policy = policy;
        options = policy.options;
        findings = policy.preparation.findings;
        source = policy.source;
        planned = options.passes.orElse(0);
    }

    /** Runs the given number of passes. The initial learner is created only when the source asks for it. */
    Learner make(int passes, Round.Part part, double limit, Supplier<Learner> start) {
        int most = options.step.isPresent() || policy.streams
                ? passes
                : source.shards() > 1 && policy.shardSize() > Constants.LARGE_SHARD
                        ? Constants.FEW_MERGES
                        : Constants.MOST_MERGES;
        // A single shard needs no merge, so pausing within a pass to record the loss does not change the result.
        boolean traced =
                options.trace && options.step.isEmpty() && !policy.streams && source.shards() == 1 && passes < TRACED;
        int merges = source.isRemote() ? 2 : traced ? TRACED : Math.min(passes, most);
        long earlier = findings.passes + uncounted;

        made += contributes ? passes : 0;
        uncounted += contributes ? 0 : passes;
        Supplier<Learner> next = start;
        double from = 0;
        for (int i = 1; i <= merges; i++) {
            double exact = (double) passes * i / merges, to = source.isRemote() || traced ? exact : Math.floor(exact);
            Learner learner = source.train(
                    next, new Round(policy.order(), options.seed, earlier, from, to, part, limit), this::trained);
            // Remote shards may differ in size, so no single step number marks the start of the second half.
            if (source.isRemote() && i < merges) {
                learner.restartAverage();
            }
            next = () -> learner;
            from = to;
            double done = (double) (made + uncounted - passes) + to;
            reportProgress(Math.min(1, done / (planned > 0 ? (double) (planned + uncounted) : done + 2)));
        }
        findings.passes += contributes ? passes : 0;
        return next.get();
    }

    private void trained(Learner learner, long steps) {
        findings.steps += contributes ? steps : 0;
        if (options.trace && contributes && findings.steps > nextTrace) {
            // A stream reports after each block, which is too often.
            nextTrace = policy.streams ? findings.steps + findings.steps / 2 : 0;
            Round.Part part = policy.streams ? Round.Part.HELD_OUT : Round.Part.ALL;
            findings.curve.add(new Fit.Point(
                    findings.steps,
                    source.measure(policy.method.estimate(learner), part, Detail.LOSS)
                            .loss()));
        }
    }

    void reportProgress(double share) {
        if (share > reported) {
            reported = share;
            options.progress.accept(share);
        }
    }
}
