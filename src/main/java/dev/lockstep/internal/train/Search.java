package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Gauge;
import dev.lockstep.internal.condition.Hessian;
import dev.lockstep.internal.condition.Whitening;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.train.Round.Feed;
import dev.lockstep.internal.train.Round.Part;
import dev.lockstep.sgd.DivergenceException;
import java.io.IOException;
import java.util.function.Function;

/** The automatic run: the race's winner goes on in stretches that double, each from the best average so far. */
final class Search {
    /** A gain under this share of the held-out loss ends the passes. */
    private static final double SMALL_GAIN = 0.01;

    /** Held-out rows stop a stretch late, as they can only tell once it is over. Long rows make that dear for a wide softmax. */
    private static final double SHARE_OF_REACH = 0.75, SHARE_FOR_WIDE_SOFTMAX = 0.5;

    /** In negligible gains. */
    private static final double LAST_GAIN_OF_CLASSES = 8;

    private static final int FEW_JUDGES = 20,
            MOST_MENDS = 4,
            MOST_FAILURES = 3,
            MOST_JUDGED_PASSES = 32,
            PASSES_BEFORE_DEAR_WHITENING = 7;

    /** A whitened pass of fewer multiplications than these is not worth putting off. */
    private static final double CHEAP = 0x1p22, CHEAP_IF_FAR = 0x1p28;

    private final Options options;
    private final Source source;
    private final Policy policy;
    private final Passes passes;
    private final Race race;
    private final Track track;
    private final Gauge gauge;
    private final int budget;

    /** Acceleration's α/γ. Whitened rows get none, as it could add only noise to them. */
    private double momentum;

    Search(Options options, Source source, Policy policy, Passes passes, Race race, Gauge gauge) {
        this.options = options;
        this.source = source;
        this.policy = policy;
        this.passes = passes;
        this.race = race;
        this.gauge = gauge;
        track = race.winner().track();
        budget = policy.mostPasses();
        momentum = race.winner().momentum();
    }

    Gauge.Reading run() throws IOException {
        if (race.heldShare > 0) {
            return orOptimum(mend(read(stopEarly())));
        }
        Gauge.Reading now = descend(read(track.start), race.winner().model(), Double.POSITIVE_INFINITY);
        int rest = options.passes.isPresent() ? budget - passes.made : 0;
        Gauge.Reading last = rest == 0 ? now : read(plain(now.model, rest, step(rest), Part.ALL, false));
        return last.objective < now.objective ? last : now;
    }

    /**
     * Where the optimum would overfit, held-out rows say how far to go: the sum of all steps, which acts as 1/λ. All rows then
     * go as far from the start, as the race's large steps have left noise in rare columns.
     */
    private Models stopEarly() throws IOException {
        Models model = race.winner().model();
        double loss = source.measure(model, Part.HELD_OUT).loss(), caution = 1;
        double reach = race.winner().step() * race.steps / policy.shardSize();
        // A few long rows make the loss of many classes noisy, so one small gain proves little.
        int made = 0, smallGains = 0, patience = options.isSoftmax() ? 2 : 1;
        boolean scarce = policy.isScarce(race.evidence), wide = scarce && options.isSoftmax() && !gauge.isNarrow();
        int most = Math.min(budget, wide ? MOST_JUDGED_PASSES / 2 : MOST_JUDGED_PASSES);
        for (int length = 1; caution > 0.25 && made + length <= most; ) {
            Models next = plain(model, length, caution * step(length), Part.KEPT, true);
            double gain = loss - source.measure(next, Part.HELD_OUT).loss();
            made += length;
            Models spent = gain > 0 ? model : next;
            // Neither a stretch that diverged nor the race has a model to give up.
            if (!next.equals(model) && !spent.equals(race.winner().model())) {
                policy.recycle(spent);
            }
            if (gain > 0) {
                model = next;
                loss -= gain;
                reach += length * caution * step(length);
                length *= 2;
            }
            smallGains = gain > SMALL_GAIN * loss ? 0 : smallGains + (gain > 0 ? 1 : 0);
            caution = gain <= 0 ? caution / 2 : smallGains < patience ? caution : 0;
        }
        int length = options.passes.orElse(Math.max(4, wide ? made - made / 4 : scarce ? made / 2 : made));
        double share = wide ? SHARE_FOR_WIDE_SOFTMAX : scarce ? SHARE_OF_REACH : 1;
        double step = Math.min(race.winner().step(), share * reach / length);
        return plain(track.start, length, step, Part.ALL, true);
    }

    /** Stopping early also leaves out what near twins tell. This adds that, and leaves rare columns short of their optimum. */
    private Gauge.Reading mend(Gauge.Reading now) {
        for (int i = 0; i < MOST_MENDS && mayWhiten() && now.isFar(); i++) {
            Gauge.Reading next = read(now.mended());
            if (!(next.objective < now.objective)) {
                break;
            }
            now = next;
        }
        return now;
    }

    /** A few held-out rows can stop a run too soon. Near separation the gauge sees only a part of what is left, so this looks. */
    private Gauge.Reading orOptimum(Gauge.Reading early) throws IOException {
        if (!mayWhiten() || !(early.isFar() || race.evidence * race.heldShare < FEW_JUDGES)) {
            return early;
        }
        double excused = early.gainByOverfitting(race.evidence);
        Runnable forget = passes.findings.mark();
        Gauge.Reading optimum = excused < (options.isSoftmax() ? early.objective / 2 : early.objective)
                ? descend(early, early.model, early.objective - excused)
                : early;
        if (early.objective - optimum.objective > excused) {
            return optimum;
        }
        forget.run();
        return early;
    }

    /** Goes on to the optimum. A stretch that loses is undone, and the next takes smaller steps. Only an objective below the aim is of use. */
    private Gauge.Reading descend(Gauge.Reading now, Models from, double aim) throws IOException {
        double caution = 1;
        boolean whitened = false;
        for (int length = lengthFor(0), failures = 0; failures < MOST_FAILURES && passes.made < budget; length *= 2) {
            boolean first = passes.made == 0;
            if (!whitened && !first && mayWhiten() && (failures > 1 || whiteningPays(now))) {
                failures = 0;
                whitened = true;
                length = lengthFor(128 * track.map.features);
                caution = 1;
            }
            length = budget - passes.made < 2 * length ? budget - passes.made : length;
            // Near the optimum there is no start to forget, and over whole passes the rows' noise cancels.
            boolean tail = first || !gauge.isNarrow() || now.isFar();
            Gauge.Reading next = read(
                    whitened
                            ? whitened(now, length, caution, tail)
                            : plain(from, length, caution * step(length), Part.ALL, tail));
            double gain = now.objective - next.objective;
            if (gain > 0) {
                now = next;
                failures = 0;
            } else {
                failures++;
                caution /= 4;
                // A rare column makes momentum unstable, which a sample hardly shows.
                momentum /= 16;
            }
            from = now.model;
            boolean dear = source.size() >= Policy.SAMPLE || passes.made * source.size() >= 4 * Policy.SAMPLE;
            if (options.isSoftmax() && dear && gain > 0 && (whitened || !mayWhiten()) && isSpent(now, gain, aim)) {
                break;
            }
            if (gauge.isNarrow() ? now.isClose(dear) : gain > 0 && gain < now.negligible()) {
                break;
            }
        }
        return now;
    }

    /** A sample may be too small to gauge all the weights of many classes, so their gains are heeded too. Those about halve. */
    private static boolean isSpent(Gauge.Reading now, double gain, double aim) {
        return gain < LAST_GAIN_OF_CLASSES * now.negligible() || now.objective - 2 * gain > aim;
    }

    private boolean whiteningPays(Gauge.Reading now) {
        double work = (double) source.size() * source.statistics().rowLength() * track.map.features / 2;
        return work < CHEAP || (work < CHEAP_IF_FAR && now.isFar()) || passes.made >= PASSES_BEFORE_DEAR_WHITENING;
    }

    /** A penalty on the scaled weights has no form on whitened rows that a step could apply. */
    private boolean mayWhiten() {
        return gauge.isNarrow() && options.l2 == 0;
    }

    /** The passes that give each shard so many steps, or more where a merge is dear, but a small part of the budget. */
    private int lengthFor(int steps) {
        double wanted = (source.isRemote() ? 32.0 : 1) * Math.max(Policy.LEAST_STEPS, steps) / policy.shardSize();
        return (int) Math.max(1, Math.min(Math.ceil(wanted), budget / 8.0));
    }

    /** The longer an average, the more of its error is the step's bias, so the step falls with the length. */
    private double step(int length) {
        double ratio = Math.min(1, race.steps / (length * policy.shardSize()));
        return race.winner().step() * Math.pow(ratio, options.decay > 0 ? options.decay : 0.5);
    }

    private Gauge.Reading read(Models model) {
        return gauge.read(model, source.measure(model, Part.ALL));
    }

    private Models plain(Models from, int length, double step, Part part, boolean tail) throws IOException {
        return stretch(from, length, step, new Feed(part, track.limit(step), null), tail);
    }

    /** Every direction has curvature 1, so a step of 32/T forgets the start early in the stretch. */
    private Models whitened(Gauge.Reading now, int length, double caution, boolean tail) throws IOException {
        Models from = now.model;
        Hessian hessian = now.hessian();
        boolean classify = options.loss.isClassification();
        double stiffness = classify ? track.stiffness : hessian.curvature;
        double stable = hessian.curvature / stiffness / (2 * (track.map.features + 1));
        double step = caution * Math.min(stable, 32 / (length * policy.shardSize()));
        Feed feed = new Feed(Part.ALL, 1 / (step * stiffness), new Whitening(hessian, from, classify));
        return stretch(from, length, step, feed, tail);
    }

    /** Returns the model that it came from if it diverges. */
    private Models stretch(Models from, int length, double step, Feed feed, boolean tail) throws IOException {
        Whitening map = feed.whitening();
        double size = policy.shardSize() * (feed.part() == Part.KEPT ? 1 - race.heldShare : 1);
        Averaging averaging = policy.averaging(tail ? length * size : 0);
        if (options.average != null) {
            averaging = averaging.startingAt(Math.max(0, averaging.from() - (long) (passes.made * size)));
        }
        Engine engine = policy.engine(
                step,
                map == null ? momentum : 0,
                averaging,
                options.intercept && map == null,
                map == null ? from : map.start());
        Function<Engine, Models> estimate =
                it -> map == null ? policy.estimateInSpare(it) : map.moved(from, Policy.estimate(it));
        try {
            return estimate.apply(passes.make(length, feed, tail, () -> engine, estimate));
        } catch (DivergenceException e) {
            return from;
        } finally {
            policy.recycle(engine);
        }
    }
}
