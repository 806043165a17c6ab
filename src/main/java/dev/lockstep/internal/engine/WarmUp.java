package dev.lockstep.internal.engine;

import static dev.lockstep.internal.rows.SyntheticRows.SIZE;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.layout.LaneSweeps;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.SyntheticRows;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.DualCells;
import dev.lockstep.internal.simd.FloatDenseRow;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.Lanes;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs a warm-up driver on stand-ins: engines that run the same code as the real one, with steps too small to diverge.
 */
public final class WarmUp {
    /**
     * Rows of this many features run the same sweeps as longer ones, in either precision, and spend less time in the
     * interpreter.
     */
    private static final int NOT_UNROLLED = (DoubleDenseRow.MOST_UNROLLED + 1) * FloatDenseRow.L;

    /**
     * Scores spread this far reach each branch of a standard loss. A user's own loss might overflow there, so it starts
     * from 0.
     */
    private static final double SCORE_SPREAD = 30;

    private WarmUp() {}

    /** Returns whether the steps stopped allocating. */
    public static boolean run(Engine real, boolean publishes) {
        real.estimate();
        return run(real.settings, real.features, publishes, List.of(false, true));
    }

    /** Warms up a public kernel through an engine on the same options, which runs all its loops. */
    public static boolean run(Kernel.Options real) {
        Settings settings = new Settings(
                real.rule(),
                null,
                real.decay(),
                real.averaging(),
                real.intercept(),
                Precision.DOUBLE,
                Settings.Start.ZERO,
                null);
        return run(settings, real.features(), false, List.of(real.sparse()));
    }

    private static boolean run(Settings given, int realFeatures, boolean publishes, List<Boolean> sparseKinds) {
        int features = standIn(realFeatures);
        Rule rule = standIn(given.rule(), features);
        Models start = new Models(rule.classes(), c -> new Model(start(rule, given.dual() == null, features), 0));
        Settings settings = given.with(rule, given.averaging().startingAt(SIZE / 2), new Settings.Start(start, 0));
        // Dual averaging has branches for a row of several tiles.
        int extra = given.dual() == null ? 0 : DualCells.TILE;
        // A heavy row has the large error that adaptive restarts look for.
        return run(
                () -> new FixedStep(new Engine(settings, features)),
                sparseKinds.stream()
                        .flatMap(sparse -> rows(rule, features, sparse, extra).stream())
                        .toList(),
                rule.restarts() ? 1000 : 1,
                publishes,
                start.get(0));
    }

    /** The same for any other learner of this rule, given a factory that takes the numbers of features and classes. */
    public static boolean run(
            BiFunction<Integer, Integer, Learner> standIns, Rule real, int realFeatures, boolean publishes) {
        int features = standIn(realFeatures);
        Rule rule = standIn(real, features);
        return run(
                () -> standIns.apply(features, rule.classes()),
                Stream.of(false, true)
                        .flatMap(sparse -> rows(rule, features, sparse, 0).stream())
                        .toList(),
                1,
                publishes,
                new Model(new double[features], 0));
    }

    private static boolean run(
            Supplier<Learner> standIns, List<Block> blocks, double heaviest, boolean publishes, Model model) {
        List<WarmUpDriver.Job> jobs = new ArrayList<>();
        for (Block rows : blocks) {
            Learner learner = standIns.get();
            double[] outputs = new double
                    [learner instanceof FixedStep fixed
                            ? fixed.engine().lanes.count
                                    / fixed.engine().settings.rule().lanesPerOutput()
                            : learner.classes()];
            jobs.add(new WarmUpDriver.Job(
                    learner,
                    rows,
                    SyntheticRows.weighted(rows, heaviest),
                    publishes ? new Snapshots(learner) : null,
                    model,
                    outputs));
        }
        return Jit.warmUp(MethodHandles.lookup(), new WarmUpDriver(), jobs);
    }

    /**
     * Returns a small number of features that takes the same branches. More features add no branch past two tiles, nor
     * between the unrolled lengths and one tile.
     */
    private static int standIn(int features) {
        int tile = DoubleTiles.TILE;
        return Math.min(
                features, features > tile ? 2 * tile + features % tile : NOT_UNROLLED + features % FloatDenseRow.L);
    }

    private static Rule standIn(Rule rule, int features) {
        double largest =
                rule.chains().stream().mapToDouble(StepAndPenalty::step).max().orElseThrow();
        double shrink = Math.min(1, 1e-3 / (features + 4 * SIZE * SIZE) / largest);
        // Scaling by a power of two keeps Richardson's step sizes exact doubles of each other.
        int power = Math.getExponent(shrink);
        List<StepAndPenalty> chains = rule.chains().stream()
                .map(it -> new StepAndPenalty(Math.max(Double.MIN_VALUE, Math.scalb(it.step(), power)), it.l2()))
                .toList();
        // Enough classes for two sweeps run the same clone as any more would.
        int groups = Math.max(
                2, LaneSweeps.of((rule.classes() - 1) / Lanes.WIDTH + 1).groups());
        int classes = Math.min(rule.classes(), 2 * groups * Lanes.WIDTH - Math.floorMod(-rule.classes(), Lanes.WIDTH));
        return rule instanceof AcceleratedRule
                ? AcceleratedRule.byDefault(chains.get(0).step(), features, true)
                        .withRestarts(rule.restarts())
                : Rules.of(rule.loss(), classes, chains, rule.isBank());
    }

    private static double[] start(Rule rule, boolean takesStart, int features) {
        double[] weights = new double[features];
        Arrays.fill(
                weights,
                takesStart && rule.isSingle() && PlainRule.isStandard(rule.loss())
                        ? SCORE_SPREAD * Math.sqrt(3.0 / features)
                        : 0);
        return weights;
    }

    private static List<Block> rows(Rule rule, int features, boolean sparse, int extra) {
        if (sparse) {
            return SyntheticRows.sparse(features, rule.labels(), extra);
        }
        Block doubles = SyntheticRows.dense(features, Precision.DOUBLE, rule.labels()),
                floats = SyntheticRows.dense(features, Precision.FLOAT, rule.labels());
        return List.of(doubles, floats, SyntheticRows.inArrays(doubles), SyntheticRows.inArrays(floats));
    }
}
