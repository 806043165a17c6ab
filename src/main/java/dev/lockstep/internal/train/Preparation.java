package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.condition.Constant;
import dev.lockstep.internal.condition.Measure;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Copies;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Predictors;
import dev.lockstep.internal.engine.Schema;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.Inputs;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a run starts from and adds to: labels, scale and findings, an earlier run's if there is one. */
public final class Preparation {
    /** Rows whose R² is so many times what a scale of their own would give have outgrown the earlier one. */
    private static final double GROWN = 4;

    /** The estimate, its gradient, and the same in the rows' own units. */
    private static final int MODELS_KEPT = 4;

    private static final int KERNEL_FEATURES = 1024;

    public final Options options;
    public final Findings findings;
    Classes classes;

    /** What a penalty and a step apply to. */
    final Scaling scale;

    /** Once it is settled, the engines see its features of the scaled rows, and so does a penalty. */
    @Nullable
    Fourier kernel;

    /** The engine to go on with; null once that is no longer wanted. */
    @Nullable
    Engine earlier;

    /** What has been learnt before, under the scale. */
    @Nullable
    Models learnt;

    /** Whether every row so far has been sparse, and so may have counted its features from 1. */
    private boolean allSparse = true;

    /** The features in a resumed model's dense rows; null if those are simply all its columns. */
    private @Nullable DenseRange dense;

    private final int resumedColumns;

    public Preparation(Options options, @Nullable Outcome resumed) {
        this.options = options.checked();
        classes = resumed == null ? new Classes(options) : resumed.classes().copy(options);
        findings = resumed == null ? new Findings() : resumed.findings().continued();
        scale = resumed == null
                ? new Scaling(options.scale, 0)
                : new Scaling(options.scale, resumed.resumable().scale());
        resumedColumns = resumed == null ? 0 : resumed.columns();
        if (resumed != null) {
            dense = resumed.denseRange().equals(new DenseRange(0, resumed.columns())) ? null : resumed.denseRange();
            allSparse = dense != null;
            kernel = resumed.kernel();
            learnt = Estimates.models(resumed.resumable().engine(), 0);
            earlier = options.step.equals(resumed.options().step)
                            && options.momentumStep.equals(resumed.options().momentumStep)
                    ? resumed.resumable().engine()
                    : null;
        }
    }

    public static IllegalArgumentException noRows() {
        return new IllegalArgumentException("there are no rows with a positive weight");
    }

    /** Call this for rows as the user gave them. */
    Block admit(Block rows, int threads) {
        allSparse &= rows.isSparse();
        if (!rows.isSparse() && dense == null && rows.features < resumedColumns) {
            RowCheck.width(rows, RowView.ALONE, resumedColumns);
        }
        if (rows.isSparse() || dense == null) {
            return RowCheck.admit(rows, threads, options.executor);
        }
        RowCheck.width(rows, RowView.ALONE, dense.length());
        return RowCheck.admit(rows, threads, options.executor).startingAt(dense.first());
    }

    /** For a source that numbers its classes itself, from 0. */
    public void takeClasses(int count) {
        turnToSoftmax(null);
        IntStream.range(0, count).forEach(label -> classes.seen.add((double) label));
        requirePlainStepsForMany();
    }

    /** Whether these rows turn the logistic loss into softmax. */
    boolean needsSoftmax(Block rows) {
        return options.takesMoreClasses
                && !options.isSoftmax()
                && options.positive.isEmpty()
                && classes.wouldPassTwo(rows.labels);
    }

    /** Makes that turn. What two classes have learnt so far keeps its probabilities. */
    void turnToSoftmax(@Nullable Models reached) {
        double half = classes.signOfFirst() / 2;
        learnt = reached == null ? null : new Models(2, c -> reached.only().times(c == 0 ? half : -half));
        options.loss = SoftmaxLoss.INSTANCE;
        classes = classes.asMany(options);
    }

    Block relabel(Block rows) {
        if (needsSoftmax(rows)) {
            turnToSoftmax(null);
        }
        double[] labels = classes.relabel(rows.labels);
        requirePlainStepsForMany();
        return rows.with(labels, rows.weights);
    }

    private void requirePlainStepsForMany() {
        if (options.isSoftmax() && (options.dual() != null || options.intervals)) {
            throw Exceptions.refusedLabel(
                    List.copyOf(classes.seen).get(2),
                    "there are " + classes.seen.size() + " classes, and only two go with "
                            + (options.intervals ? "intervals" : options.dual())
                            + "; name the positive label, or do without");
        }
    }

    /** Settles the scale on the first rows, or extends that of an earlier run. */
    public void scaleFor(ColumnStatistics statistics) {
        if (learnt == null) {
            scale.settle(statistics, options.intercept);
        } else {
            scale.extend(statistics);
            if (kernel != null && hasOutgrown(statistics)) {
                findings.warnings.add(
                        "these rows have outgrown the scale of the resumed model's kernel, which cannot change; train anew");
            }
        }
        followScale();
    }

    private boolean hasOutgrown(ColumnStatistics statistics) {
        double due = scale.copy().settle(statistics, options.intercept).meanNorm(statistics);
        return 1 + scale.meanNorm(statistics) > GROWN * (1 + due);
    }

    /** Call this when the scale may have gained columns. */
    void followScale() {
        if (options.intervals) {
            Inference.requireRoom(scale.features);
        }
        if (kernel != null && (kernel.inputs.count() < scale.features || kernel.inputs.scale.columns < scale.columns)) {
            kernel = kernel.with(inputs(), kernel.bandwidth);
        }
    }

    /** What the user has said of dense rows holds for as long as they have every column in use. */
    private DenseRange denseRange() {
        if (dense != null && dense.isKnown()) {
            return Arrays.stream(scale.columnOf, 0, scale.features).allMatch(dense::contains)
                    ? dense
                    : DenseRange.UNKNOWN;
        }
        boolean ambiguous = allSparse && scale.columns > 1 && scale.featureOf[0] < 0;
        return ambiguous ? DenseRange.UNKNOWN : new DenseRange(0, scale.columns);
    }

    private Inputs inputs() {
        return new Inputs(scale.snapshot(), denseRange());
    }

    /** Returns a kernel's map of the scale, at the bandwidth that was given, or else at any. */
    Fourier newKernel() {
        return new Fourier(inputs(), width(), options.bandwidth.orElse(1), options.seed);
    }

    /** Returns rows as the engines see them, with so many features. */
    Block seen(Block rows, Precision precision, int width, boolean mayBeDense) {
        return kernel != null ? kernel.view(rows) : scale.apply(rows, rows, precision, width, mayBeDense);
    }

    /** The same to judge by. */
    Block seen(Block rows) {
        return seen(rows, Precision.DOUBLE, scale.features, false);
    }

    /** The same for a stream, which cannot try an earlier step out. So it drops one that these rows make doubtful. */
    void scaleForStream(ColumnStatistics statistics) {
        scaleFor(statistics);
        if (learnt != null && options.inherited) {
            boolean grown = hasOutgrown(statistics);
            if (grown && kernel == null) {
                rescale(statistics, learnt);
            }
            // A step that was chosen in memory leans on an order, or on weights, that bound every row.
            if (grown || (options.automatic && options.order != null)) {
                dropEarlierStep();
            }
        }
    }

    /** Settles the scale anew, and keeps this model's scores. */
    void rescale(ColumnStatistics statistics, Models reached) {
        Scaling before = scale.copy();
        learnt = scale.settle(statistics, options.intercept).convert(reached, before);
        earlier = null;
    }

    /** Returns the model to start from under a map: what has been learnt, unless it is far worse than a constant. */
    Models start(Scaling map, Block sample) {
        Models constant = Constant.of(sample, options.loss, classes.outputs(), options.intercept);
        if (learnt == null) {
            return constant;
        }
        Models known = (options.kernel ? learnt : map.convert(learnt, scale)).padded(classes.outputs());
        return lossOf(known, sample) <= 2 * lossOf(constant, sample) ? known : constant;
    }

    /** Refuses a softmax whose engines, of so many chains, and further models would run out of heap. */
    void requireRoom(int features, int engines, int chains, int models) {
        int count = classes.outputs();
        double bytes = engines * Settings.bytesOfClasses(count * chains, features)
                + (double) (MODELS_KEPT + models) * Double.BYTES * count * features;
        Heap.require("training " + count + " classes on " + features + " features", bytes);
    }

    private double lossOf(Models model, Block rows) {
        return new Measure(rows, 0, rows.size(), model, options.loss, false).loss();
    }

    /** Leaves the step of the run that was resumed to be chosen again. */
    void dropEarlierStep() {
        if (!options.automatic) {
            findings.warnings.add("the resumed model's step does not suit these rows, so another was chosen");
        }
        earlier = null;
        options.inherited = false;
        options.step = options.momentumStep = OptionalDouble.empty();
    }

    /** Returns the engine of the run that is resumed, with room for the features and classes that have come since. */
    Engine widened(Engine engine) {
        return Copies.withClasses(Copies.widened(engine, width()), classes.outputs());
    }

    /** The engine's features, which may be more than the scale has. */
    int width() {
        return options.kernel
                ? options.kernelFeatures.orElse(KERNEL_FEATURES)
                : Math.max(scale.features, earlier == null ? 0 : earlier.features);
    }

    /** The way back: takes the model of the scaled rows to the rows' own units. */
    Outcome outcome(Models scaled, Engine engine) {
        double sign = classes.orientation();
        Schema schema =
                new Schema(null, Rules.nameOf(options.loss), kernel != null, kernel != null ? null : denseRange());
        List<Predictor> models = scaled.list().stream()
                .map(model -> kernel != null
                        ? Predictors.withSchema(model.times(sign), schema)
                        : Predictors.of(scale.restore(model, sign), schema))
                .toList();
        Fourier map = kernel == null ? null : kernel.with(inputs(), kernel.bandwidth);
        return new Outcome(
                classes.ascending(models),
                map,
                options,
                classes,
                findings,
                new Outcome.State(scale.snapshot(), engine));
    }
}
