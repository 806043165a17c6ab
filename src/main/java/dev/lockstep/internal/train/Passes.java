package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.fit.Fit;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Models;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one loop over a source's rounds. Only passes over all rows lie behind the model, and count. */
final class Passes {
    /** A stretch of many passes has few rows, and merges only so often. */
    private static final int MOST_ROUNDS = 32;

    /** Large shards gain nothing by a merge, and at each the faster threads wait for the slowest. */
    private static final int LARGE_SHARD = 1 << 17, FEW_ROUNDS = 4;

    /** The fewest points on the curve of a stretch. */
    private static final int TRACED = 8;

    private final Options options;
    final Findings findings;
    private final Source source;
    private final Policy policy;
    private long nextTrace, uncounted;
    private double told;

    /** The passes of this run, and how many it will make if that is known. */
    int made, planned;

    Passes(Preparation preparation, Source source, Policy policy) {
        options = preparation.options;
        findings = preparation.findings;
        this.source = source;
        this.policy = policy;
    }

    /**
     * Makes so many from a start that is made only when the source asks.
     *
     * @param tail whether remote shards average only the second half. They may differ in size, so no one step is its start.
     */
    Engine make(int passes, Round.Feed feed, boolean tail, Supplier<Engine> start, Function<Engine, Models> estimate)
            throws IOException {
        boolean remote = source.isRemote(), counts = feed.part() == Round.Part.ALL;
        int most = options.step.isPresent() || policy.streams
                ? passes
                : source.shards() > 1 && policy.shardSize() > LARGE_SHARD ? FEW_ROUNDS : MOST_ROUNDS;
        // A lone shard has no merge, so it can stop within a pass to be traced, and go on as if it had not.
        boolean traced =
                options.trace && options.step.isEmpty() && !policy.streams && source.shards() == 1 && passes < TRACED;
        int rounds = remote ? (tail ? 2 : 1) : traced ? TRACED : Math.min(passes, most);
        // Whitened rows are bounded by their weights, and need no draws by norm.
        Order order = feed.whitening() != null && options.order == null ? Order.SHUFFLE : policy.order();
        long earlier = findings.passes + uncounted;
        findings.passes += counts ? passes : 0;
        made += counts ? passes : 0;
        uncounted += counts ? 0 : passes;
        Engine engine = null;
        double from = 0;
        for (int i = 1; i <= rounds; i++) {
            double exact = (double) passes * i / rounds, to = remote || traced ? exact : Math.floor(exact);
            Run run = new Run(engine, start, estimate, counts);
            engine = source.train(run, new Round(order, options.seed, earlier, from, to, feed));
            if (remote && i < rounds) {
                engine.restartAverage();
            }
            from = to;
            double done = (double) (made + uncounted - passes) + to;
            tell(Math.min(1, done / (planned > 0 ? (double) (planned + uncounted) : done + 2)));
        }
        return Objects.requireNonNull(engine);
    }

    void tell(double share) {
        if (share > told) {
            told = share;
            options.progress.accept(share);
        }
    }

    private final class Run implements Source.Run {
        private final Supplier<Engine> start;
        private final Function<Engine, Models> estimate;
        private final boolean counts;

        Run(@Nullable Engine merged, Supplier<Engine> first, Function<Engine, Models> estimate, boolean counts) {
            start = merged == null ? first : () -> merged;
            this.estimate = estimate;
            this.counts = counts;
        }

        @Override
        public Engine start() {
            return start.get();
        }

        @Override
        public void count(long steps) {
            findings.steps += counts ? steps : 0;
        }

        @Override
        public void trained(Engine engine) {
            if (options.trace && counts && findings.steps > nextTrace) {
                // A stream reports after each block, which is too often.
                nextTrace = policy.streams ? findings.steps + findings.steps / 2 : 0;
                findings.curve.add(new Fit.Point(
                        findings.steps,
                        source.measure(best(engine), Round.Part.ALL).loss()));
            }
        }

        @Override
        public Models best(Engine engine) {
            return estimate.apply(engine);
        }
    }
}
