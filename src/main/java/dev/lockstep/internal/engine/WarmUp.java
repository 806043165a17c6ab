package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.layout.FloatDenseLayout;
import dev.lockstep.internal.engine.layout.StripedLayout;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Outside;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Clones;
import dev.lockstep.internal.simd.DoubleDenseQuad;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleSparseRuns;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.DualCells;
import dev.lockstep.internal.simd.FloatDenseWeights;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.Lanes;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Made-up work that takes the branches real rows will take; one that C2 never saw would discard the compiled code. The time
 * goes on compiling, so the work keeps off the engine's slow ways, which need none.
 */
public final class WarmUp {
    /** An odd count, so that the last row has no partner; and enough to be scored in sweeps. */
    private static final int ROWS = 33;

    /** One round without allocation shows the sweeps compiled. This is for the scalar code around them. */
    private static final Duration QUIET = Duration.ofMillis(60);

    /** Rows of so many features run the same sweeps as longer ones, in either precision, and sooner through the interpreter. */
    private static final int NOT_UNROLLED = (DoubleDenseRow.MOST_UNROLLED + 1) * FloatDenseWeights.L;

    /** Scores must reach each branch of a loss that is compiled into a sweep. A user's own might overflow there. */
    private static final double SCORE_SPREAD = 30;

    private static final int MOST_CALLERS = 8;

    /** So many classes more fill whole sweeps, and so run the same code. */
    private static final int SAME_FORMS = DoubleSparseRuns.MOST_VECTORS * Lanes.WIDTH;

    private final Engine real;
    private final Rule rule;
    private final boolean publishes;
    private final int features;
    private final RowView row = new RowView();
    private final double[] scores = new double[ROWS], ofOutputs;
    private final List<Consumer<Calls>> parts;

    private WarmUp(Engine real, boolean publishes, int features, List<Consumer<Calls>> parts) {
        this.real = real;
        this.publishes = publishes;
        this.features = features;
        this.parts = parts;

        rule = standIn(real.settings.rule(), features);
        ofOutputs = new double[rule.paces().size() / rule.lanesPerOutput()];
    }

    /** One that runs the same code, with fewer classes, or with a momentum that is stable on any rows. */
    private static Rule standIn(Rule rule, int features) {
        if (rule instanceof SoftmaxRule many) {
            return many.withClasses(Math.min(many.classes(), SAME_FORMS + many.classes() % SAME_FORMS));
        }
        double step = rule.pace(0).step();
        return rule instanceof AcceleratedRule
                ? AcceleratedRule.byDefault(step, features, true).withRestarts(rule.restarts())
                : rule;
    }

    /** Returns whether the steps stopped allocating. */
    public static boolean run(Engine real, boolean publishes) {
        return Jit.watched(() -> settle(real, publishes));
    }

    private static boolean settle(Engine real, boolean publishes) {
        List<Consumer<Calls>> parts = new ArrayList<>();
        // Past two tiles, more features add no new branch. Below one, they only choose the loop over a block.
        int tile = DoubleTiles.TILE, wide = Math.min(real.features, 2 * tile + real.features % tile);
        int narrow = wide > tile ? wide : Math.min(wide, NOT_UNROLLED + wide % FloatDenseWeights.L);
        new WarmUp(real, publishes, wide, parts).addBlocks();
        WarmUp rest = new WarmUp(real, publishes, narrow, parts);
        rest.addDense();
        rest.addSparse();
        if (real.settings.rule().loneLoss() == null) {
            // The slow way of a first or extreme row calls these from code that is not compiled.
            double[] scalars = new Lanes(1, false, false).first;
            parts.add(calls -> calls.stepLanes(scalars, real.lanes.groupSize));
        }
        if (real.settings.dual() != null) {
            rest.addDualSweeps();
        }
        if (real.settings.rule().classes() > 1 && StripedLayout.suits(narrow)) {
            rest.addStripeSweeps();
        }
        List<Runnable> work = byNewCaller(parts);
        for (int callers = 1; callers < MOST_CALLERS && Jit.settle(Jit.PATIENCE, QUIET, work); callers++) {
            work = byNewCaller(parts);
            if (Jit.isSettled(work)) {
                return true;
            }
        }
        return false;
    }

    private static List<Runnable> byNewCaller(List<Consumer<Calls>> parts) {
        Calls caller = (Calls) Clones.define(MethodHandles.lookup(), Caller.class, parts.size())
                .orElseGet(Caller::new);
        return parts.stream().<Runnable>map(part -> () -> part.accept(caller)).toList();
    }

    private void addBlocks() {
        Engine engine = scratch();
        Precision own = real.settings.precision();
        int streamed = Math.max(ROWS, FloatDenseLayout.STREAMED_VALUES / Math.max(ROWS, features) + 1);
        addTraining(engine, dense(own, ROWS));
        Block large = dense(own, streamed);
        addTraining(engine, large);
        addTraining(engine, apart(large));
    }

    private void addDense() {
        Engine engine = scratch();
        Precision own = real.settings.precision();
        Block rows = dense(own, ROWS);
        addTraining(engine, apart(rows));
        addSingles(engine, rows);
        parts.add(calls -> calls.score(engine, rows, scores));
        addModel(rows);
        addClassSweeps(rows);
        // A lone lane converts rows of the other type, and several have sweeps for them.
        if (real.settings.rule().loneLoss() == null) {
            Block other = dense(own == Precision.DOUBLE ? Precision.FLOAT : Precision.DOUBLE, ROWS);
            addTraining(engine, other);
            addSingles(engine, other);
        }
    }

    private Block dense(Precision precision, int size) {
        return made(Block.allocate(true, precision, features, new double[size], (long) size * features));
    }

    private void addSparse() {
        Engine engine = scratch();
        int entries = IntStream.range(0, ROWS).map(this::sparseLength).sum();
        for (Block rows : List.of(
                Block.allocate(false, Precision.DOUBLE, features, new double[ROWS], entries),
                Block.allocate(false, Precision.FLOAT, features, new double[ROWS], entries),
                Block.allocateOnes(features, new double[ROWS], entries))) {
            addTraining(engine, made(rows));
            addSingles(engine, rows);
            addModel(rows);
            addClassSweeps(rows);
        }
    }

    /** Dual averaging has branches for a row of several tiles. */
    private int sparseLength(int row) {
        return 2 * row + 1 + (real.settings.dual() != null && row == 1 ? DualCells.TILE : 0);
    }

    /** The loops around these have many branches. Compiled by themselves too, they do not box if one of those is new. */
    private void addDualSweeps() {
        boolean lone = real.settings.rule().loneLoss() != null;
        int[] places = new int[2 * ROWS];
        double[] cells = new double[DualCells.LENGTH], state = new double[DualCells.LENGTH];
        double[] scalars = new double[real.lanes.first.length];
        parts.add(calls -> calls.sweepDual(lone, places, cells, state, scalars));
    }

    /** Likewise for the sweeps of softmax, in the forms that so many lanes take: for v alone, and with u. */
    private void addClassSweeps(Block rows) {
        int lanes = rule.paces().size(), most = DoubleSparseRuns.MOST_VECTORS;
        if (rule.classes() == 1 || lanes <= Lanes.WIDTH) {
            return;
        }
        double[] scratch = new double[most * Lanes.WIDTH], weights = new double[features + scratch.length];
        IntStream.of(lanes, 2 * lanes)
                .map(length -> (length - 1) / Lanes.WIDTH)
                .flatMap(last -> IntStream.of(last % most + 1, Math.min(last + 1, most)))
                .distinct()
                .forEach(vectors -> parts.add(calls -> {
                    for (int i = 0; i < ROWS; i++) {
                        calls.sweepClasses(rows.load(i, row), vectors, weights, scratch);
                    }
                }));
    }

    private void addStripeSweeps() {
        int[] rows = new int[2 * Lanes.ROWS];
        double[] weights = new double[ROWS * Lanes.ROWS * Lanes.WIDTH], scratch = new double[DoubleDenseQuad.SUMS];
        parts.add(calls -> calls.sweepStripes(rows, weights, scratch));
    }

    private void addModel(Block rows) {
        Model model = new Model(new double[features], 0);
        parts.add(calls -> calls.score(model, rows, row, scores));
    }

    /** With and without weights, two of them zero. A heavy row has the large error that adaptive restarts look for. */
    private void addTraining(Engine engine, Block rows) {
        double[] weights = new double[ROWS];
        Arrays.setAll(weights, i -> i == 4 || i == 8 ? 0 : i == 12 && rule.restarts() ? 1000 : 1);
        Block weighted = rows.with(rows.labels, weights);
        Runnable refresh = refresher(engine);
        parts.add(calls -> {
            refresh.run();
            engine.stability.resample();
            calls.train(engine, rows, ROWS);
            calls.train(engine, weighted, ROWS);
        });
    }

    private void addSingles(Engine engine, Block rows) {
        int[] indices = rows.indices == null ? null : Arrays.copyOf(rows.indices, rows.to(0));
        double[] values = rows.doubles == null ? null : Arrays.copyOf(rows.doubles, rows.to(0));
        Runnable refresh = refresher(engine);
        parts.add(calls -> {
            for (int i = 0; i < ROWS; i++) {
                if (i % 16 == 0) {
                    refresh.run();
                }
                calls.step(engine, rows.load(i, row), ofOutputs);
                if (values != null) {
                    if (i == 8) {
                        refresh.run();
                    }
                    calls.step(engine, indices, values);
                }
            }
            engine.fold();
            // A weight that leaves 0 takes a branch of dual averaging.
            if (features > 0 && real.settings.dual() != null) {
                engine.strip(0).start(0, 0);
            }
        });
    }

    /** Returns what starts a snapshot for the next steps to carry on, if the real engine's will. */
    private Runnable refresher(Engine engine) {
        if (!publishes) {
            return () -> {};
        }
        Snapshots snapshots = new Snapshots(engine);
        return () -> {
            engine.finishCapture();
            snapshots.refresh(engine);
        };
    }

    /** An engine like the real one, whose steps are too small to diverge. */
    private Engine scratch() {
        Settings given = real.settings;
        Averaging late = given.averaging().startingAt(ROWS / 2);
        double[] weights = new double[features];
        Arrays.fill(weights, real.stepper.steadySlope() == null ? 0 : SCORE_SPREAD * Math.sqrt(3.0 / features));
        Settings.Start start = new Settings.Start(new Models(rule.classes(), c -> new Model(weights, 0)), 0);
        Engine scratch = new Engine(given.with(rule, late, start), features);
        double shrink = Math.min(1, 1e-3 / (features + 4 * ROWS * ROWS) / real.stepper.largestStep);
        for (int k = 0; k < scratch.lanes.count; k++) {
            scratch.lanes.set(Lanes.STEP, k, shrink * scratch.lanes.get(Lanes.STEP, k));
        }
        scratch.resume();
        return scratch;
    }

    private Block made(Block rows) {
        SplittableRandom random = new SplittableRandom(0);
        for (int i = 0, at = 0; i < ROWS; i++) {
            int length = rows.isSparse() && features > 0 ? sparseLength(i) : features;
            for (int j = 0; j < length; j++) {
                // A zero, and an index that repeats, have branches of their own too.
                int column = !rows.isSparse() ? j : i == 3 ? 0 : random.nextInt(features);
                rows.put(i, at++, column, i == 2 && j == 1 ? 0 : random.nextDouble(-1, 1));
            }
            rows.endRow(i, at);
            rows.labels[i] = i % 2 == 1 ? 1 : real.stepper.labels.include(-1) ? -1 : 0;
        }
        return rows;
    }

    /** The first row again and again, in an array of its own. */
    private Block apart(Block rows) {
        double[][] doubles = new double[rows.size()][];
        float[][] floats = new float[rows.size()][];
        Arrays.fill(doubles, rows.doubles == null ? null : Arrays.copyOf(rows.doubles, features));
        Arrays.fill(floats, rows.floats == null ? null : Arrays.copyOf(rows.floats, features));
        Outside outside = rows.doubles != null ? new Outside(doubles, null) : new Outside(null, floats);
        return new Block(null, outside, features, rows.labels);
    }
}
