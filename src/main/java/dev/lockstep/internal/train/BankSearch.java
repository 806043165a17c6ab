package dev.lockstep.internal.train;

import static java.util.Objects.requireNonNull;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.condition.Gauge;
import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.train.Round.Feed;
import dev.lockstep.internal.train.Round.Part;
import dev.lockstep.sgd.DivergenceException;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The automatic run of dual averaging, whose zeros come from sums over all steps that a restart would lose; and of a kernel, whose
 * rows cost more to make than many chains' steps. So a bank of steps makes the first passes, and its best chain goes on, in
 * stretches that double and each have a new average.
 */
final class BankSearch {
    /** A bank makes so many passes, unless they take more steps than these. A shorter run would favour a step too small. */
    private static final int BANK_PASSES = 8, BANK_STEPS = 1 << 19;

    private static final int MOST_BANKS = 4;

    /** A chain at the end of its bank points further only if it beats its neighbour by this share. */
    private static final double CLEAR_LEAD = 1e-4;

    /** Held-out loss must fall by this share for another stretch. */
    private static final double SMALL_GAIN = 0.005;

    /** The same where a kernel has many rows. Its stretches are dear, and the next would gain less in twice the time. */
    private static final double SMALL_GAIN_OF_KERNEL = 0.01;

    /** A kernel learns its finer shapes slowly, so the gain of a shorter stretch is lost in the noise. */
    private static final int LEAST_STEPS_OF_KERNEL = 1 << 15;

    private final Options options;
    private final Source source;
    private final Policy policy;
    private final Passes passes;
    private final Gauge gauge;

    /** Makes a bank whose steps have been doubled so many times. */
    private final IntFunction<Engine> freshBank;

    private final int budget;
    private int shift, chain;

    /** The share of the objective that the last stretch gained. */
    double lastGain;

    /** @param reading null for a kernel that has stopped gaining. Its optimum would fit the noise, and is not the aim. */
    record Result(Engine engine, Models model, Gauge.@Nullable Reading reading) {}

    BankSearch(
            Options options, Source source, Policy policy, Passes passes, Gauge gauge, IntFunction<Engine> freshBank) {
        this.options = options;
        this.source = source;
        this.policy = policy;
        this.passes = passes;
        this.gauge = gauge;
        this.freshBank = freshBank;
        budget = policy.mostPasses();
    }

    /** Goes on until a stretch gains next to nothing, and the gauge or another stretch agrees. */
    Result toOptimum() throws IOException {
        int made = bankPasses();
        Engine engine = race(made, Part.ALL);
        Result best = result(engine, false);
        Gauge.Reading lowest = requireNonNull(best.reading);
        for (int stalls = 0; made < budget; ) {
            int length = budget - made < 2 * made ? budget - made : made;
            Result next;
            try {
                next = result(stretch(Copies.fork(engine), length, Part.ALL), false);
            } catch (DivergenceException e) {
                break;
            }
            made += length;
            engine = next.engine;
            Gauge.Reading reading = requireNonNull(next.reading);
            double gain = lowest.objective - reading.objective;
            lastGain = gain / lowest.objective;
            best = gain > 0 ? next : best;
            lowest = gain > 0 ? reading : lowest;
            stalls = gain < reading.negligible() ? stalls + 1 : 0;
            if (options.passes.isEmpty() && (stalls > 1 || (stalls > 0 && lowest.isClose(false)))) {
                break;
            }
        }
        return best;
    }

    /** Where the optimum would overfit, held-out rows choose the step and the passes, which all rows then make anew. */
    Result stoppingEarly() throws IOException {
        int made = options.passes.orElse(
                options.kernel
                        ? Math.max(2, Math.min(budget / 2, (int) (LEAST_STEPS_OF_KERNEL / policy.shardSize())))
                        : 2);
        Engine engine = race(made, Part.KEPT);
        for (double loss = judge(Policy.estimate(engine), Part.KEPT); 2 * made <= budget; made *= 2) {
            engine = stretch(engine, made, Part.KEPT);
            double before = loss;
            loss = judge(Policy.estimate(engine), Part.KEPT);
            if (loss > (1 - SMALL_GAIN) * before) {
                break;
            }
        }
        return result(halves(winner(freshBank.apply(shift)), made, Part.ALL), options.kernel && 2 * made <= budget);
    }

    /** Where a kernel has too many rows to overfit, a sample of them judges, and no pass is made twice. */
    Result whileGaining(Block judges) throws IOException {
        Engine bank = stretch(freshBank.apply(0), 1, Part.ALL);
        List<Fit.Trial> trials = Ladder.trials(options, bank, judges);
        passes.findings.trials.addAll(trials);
        Engine engine = Ladder.best(bank, trials);
        double loss = Ladder.best(trials).loss();
        boolean spent = false;
        for (int made = 1, length; made < budget && (options.passes.isPresent() || !spent); made += length) {
            length = budget - made < 2 * made ? budget - made : made;
            Engine next;
            try {
                next = stretch(Copies.fork(engine), length, Part.ALL);
            } catch (DivergenceException e) {
                break;
            }
            double reached = new Measure(judges, 0, judges.size(), Policy.estimate(next), options.loss, false).loss();
            // One that loses much has been unstable, which tells nothing of what is left.
            spent = Math.abs(reached - loss) <= SMALL_GAIN_OF_KERNEL * loss;
            if (!spent && !(reached < loss)) {
                break;
            }
            engine = next;
            loss = reached;
        }
        return result(engine, spent);
    }

    private int bankPasses() {
        double wanted = Math.min(
                BANK_STEPS / policy.shardSize(), Math.max(BANK_PASSES, 8.0 * Policy.LEAST_STEPS / policy.shardSize()));
        return (int) Math.min(budget, Math.max(2, Math.ceil(wanted)));
    }

    /** Returns the bank's best chain after so many passes. If that is its first or last, a bank further that way has a try. */
    private Engine race(int length, Part part) throws IOException {
        Runnable forget = passes.findings.mark();
        for (int banks = 1; ; banks++) {
            Engine bank = halves(freshBank.apply(shift), length, part);
            List<Fit.Trial> trials = Ladder.trials(bank, model -> judge(model, part));
            int last = trials.size() - 1;
            boolean lost = banks < MOST_BANKS && trials.stream().allMatch(trial -> Double.isInfinite(trial.loss()));
            chain = lost ? 0 : trials.indexOf(Ladder.best(trials));
            double loss = trials.get(chain).loss(),
                    neighbour = trials.get(chain == 0 ? 1 : chain - 1).loss();
            if (banks == MOST_BANKS
                    || (options.accelerated && !lost)
                    || (chain > 0 && chain < last)
                    || neighbour - loss <= CLEAR_LEAD * loss) {
                passes.findings.trials.addAll(trials);
                return winner(bank);
            }
            shift += chain == 0 ? 1 - last : last - 1;
            forget.run();
        }
    }

    /** An extrapolation has the best step for its largest. */
    private Engine winner(Engine bank) {
        int chains = options.richardson.orElse(1);
        return Copies.select(bank, Math.max(0, chain + 1 - chains), chains);
    }

    private double judge(Models model, Part trained) {
        return source.measure(model, trained == Part.ALL ? Part.ALL : Part.HELD_OUT)
                .objective(model, options.penalty());
    }

    private Engine halves(Engine engine, int length, Part part) throws IOException {
        return stretch(length > 1 ? stretch(engine, length / 2, part) : engine, length - length / 2, part);
    }

    private Engine stretch(Engine engine, int length, Part part) throws IOException {
        if (options.average == null) {
            engine.restartAverage();
        }
        Feed feed = new Feed(part, Double.POSITIVE_INFINITY, null);
        return passes.make(length, feed, false, () -> engine, it -> Ladder.bestModel(it, model -> judge(model, part)));
    }

    /** A decaying step stops gaining wherever it is. */
    private Result result(Engine engine, boolean spent) {
        Models model = Policy.estimate(engine);
        return new Result(
                engine, model, spent && options.decay == 0 ? null : gauge.read(model, source.measure(model, Part.ALL)));
    }
}
