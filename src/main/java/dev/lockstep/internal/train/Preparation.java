package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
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
import dev.lockstep.internal.solve.Detail;
import dev.lockstep.internal.solve.Measure;
import dev.lockstep.internal.solve.Prior;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The state that a run builds up: its labels, scaling and findings. A resumed run starts from the earlier run's. */
public final class Preparation {
    /** The arrays of a model's size that a run holds: the estimate and its gradient, scaled and in original units. */
    private static final int MODELS_KEPT = 4;

    /**
     * The most weights that can get intervals, and the number of matrices that intervals hold at once: the sums of two
     * passes, their factors and the inverse.
     */
    private static final int MOST_INTERVALS = 4096, MATRICES = 12;

    private static final int RBF_FEATURES = 1024;

    public final Options options;
    public final Findings findings;
    Classes classes;

    /** Defines the <i>scaled coordinates</i>, in which penalties and a given step size apply. */
    final Scaling scale;

    /** The RBF map of the scaled rows, once it is chosen. The engines and the penalties then work on its features. */
    @Nullable
    Fourier rbfMap;

    /** The engine to continue, if the earlier run had a given step size and this run has the same. */
    @Nullable
    Engine earlier;

    /** The number of rows with positive weight in the earlier runs. {@code newRows} counts those of this run. */
    final long earlierRows;

    long newRows;

    /** What the earlier runs have learnt. */
    private @Nullable Earlier resumed;

    /**
     * The warm start, in scaled coordinates. It is the earlier model, or a stream's model at the point where it
     * switched to softmax or was rescaled.
     */
    private @Nullable Models warmStart;

    /** The prior that this run saves for a run that resumes it. */
    @Nullable
    Prior nextPrior;

    /** Whether every row so far has been sparse, and so may have counted its features from 1. */
    private boolean allSparse = true;

    /** The features in a resumed model's dense rows; null if those are simply all its columns. */
    private @Nullable DenseRange dense;

    private final int resumedColumns;

    public Preparation(Options options, @Nullable Outcome before) {
        this.options = options.checked();
        classes = before == null ? new Classes(options) : before.classes().copy(options);
        findings = before == null ? new Findings() : before.findings().continued();
        scale = before == null
                ? new Scaling(options.scale, 0)
                : new Scaling(options.scale, before.resumable().scale());
        resumedColumns = before == null ? 0 : before.columns();
        earlierRows = before == null ? 0 : Math.max(1, before.findings().allRows);
        if (before != null) {
            dense = before.denseRange().equals(new DenseRange(0, before.columns())) ? null : before.denseRange();
            allSparse = dense != null;
            rbfMap = before.kernel();
            warmStart = Estimates.models(before.resumable().engine(), 0);
            resumed = new Earlier(warmStart, earlierRows, before.resumable().prior());
            boolean sameSteps = options.step.equals(before.options().step)
                    && options.momentumStep.equals(before.options().momentumStep);
            earlier = sameSteps && !before.options().automatic
                    ? before.resumable().engine()
                    : null;
        }
    }

    public static IllegalArgumentException noRows() {
        return new IllegalArgumentException("there are no rows with a positive weight");
    }

    /** Call this for rows as the user gave them. */
    Block admit(Block rows, int threads, Executor executor) {
        allSparse &= rows.isSparse();
        if (!rows.isSparse() && dense == null && rows.features < resumedColumns) {
            RowCheck.width(rows, RowView.ALONE, resumedColumns);
        }
        if (rows.isSparse() || dense == null) {
            return RowCheck.admit(rows, threads, executor);
        }
        RowCheck.width(rows, RowView.ALONE, dense.length());
        return RowCheck.admit(rows, threads, executor).startingAt(dense.first());
    }

    /** For a source that numbers its classes itself, from 0. */
    public void takeClasses(int count) {
        turnToSoftmax(warmStart);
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

    /** Switches from the logistic loss to softmax. The model so far keeps its probabilities. */
    void turnToSoftmax(@Nullable Models reached) {
        warmStart = reached == null ? null : Earlier.asTwoClasses(reached, classes.signOfFirst());
        resumed = resumed == null ? null : resumed.asTwoClasses(classes.signOfFirst());
        earlier = null;
        options.loss = SoftmaxLoss.INSTANCE;
        classes = classes.asMany(options);
    }

    /** Records the rows' labels, and returns the rows with encoded labels and class weights applied. */
    Block relabel(Block rows) {
        if (needsSoftmax(rows)) {
            turnToSoftmax(warmStart);
        }
        double[] labels = classes.relabel(rows.labels);
        requirePlainStepsForMany();
        return withClassWeights(rows, labels);
    }

    /** The same for rows whose labels are already recorded. */
    Block relabelAgain(Block rows) {
        return withClassWeights(rows, classes.relabelAgain(rows.labels));
    }

    private Block withClassWeights(Block rows, double[] labels) {
        return rows.with(
                labels,
                options.classWeights.isEmpty()
                        ? rows.weights
                        : IntStream.range(0, labels.length)
                                .mapToDouble(i -> rows.weight(i) * options.classWeight(rows.labels[i]))
                                .toArray());
    }

    private void requirePlainStepsForMany() {
        if (options.isSoftmax() && options.dual() != null) {
            throw Exceptions.refusedLabel(
                    List.copyOf(classes.seen).get(2),
                    "there are " + classes.seen.size() + " classes, and only two go with "
                            + options.dual()
                            + "; name the positive label, or do without");
        }
    }

    /** Fits the scaling to the first rows, or extends an earlier run's scaling to new columns. */
    public void scaleFor(ColumnStatistics statistics) {
        if (resumed == null) {
            scale.settle(statistics, options.intercept);
        }
        scale.extend(statistics);
        if (resumed != null && hasOutgrown(statistics)) {
            if (rbfMap != null) {
                findings.warnings.add(
                        "these rows have outgrown the scale of the resumed model's kernel, which cannot change; train anew");
            } else if (options.inherited) {
                findings.warnings.add("the resumed model's step does not suit these rows, so another was chosen");
                earlier = null;
                options.step = options.momentumStep = OptionalDouble.empty();
            }
        }
        followNewColumns();
    }

    /** Rescales each column by a given standard deviation, for a penalty that is defined in those units. */
    public void standardiseBy(ColumnStatistics statistics, IntToDoubleFunction deviationOfColumn) {
        scale.standardiseBy(statistics, options.intercept, deviationOfColumn);
    }

    /**
     * Refits the scaling to a stream's latest rows. Training continues from the current model, unless its loss on those
     * rows is over twice that of the zero model.
     */
    void rescale(ColumnStatistics statistics, Models reached, Block rows) {
        Scaling before = scale.copy();
        scale.settle(statistics, options.intercept);
        Models kept = scale.convert(reached, before);
        Block scaled = mapped(relabelAgain(rows), scale, Precision.DOUBLE, scale.features, false);
        ToDoubleFunction<Models> loss = model ->
                Measure.of(scaled, 0, scaled.size(), model, options.loss).loss();
        warmStart = loss.applyAsDouble(kept) <= 2 * loss.applyAsDouble(Models.zeros(kept.count(), scale.features))
                ? kept
                : null;
        resumed = resumed == null ? null : new Earlier(scale.convert(resumed.model(), before), earlierRows, null);
        earlier = null;
    }

    /**
     * Whether these rows are far too large for the earlier scaling. A standardised column is expected to have a mean
     * square of 1, even if it is constant in a few new rows.
     */
    private boolean hasOutgrown(ColumnStatistics statistics) {
        Scaling own = scale.copy().settle(statistics, options.intercept);
        double expected = IntStream.range(0, scale.features)
                .mapToDouble(j -> Math.max(own.meanSquare(j, statistics), scale.centre[j] == 0 ? 0 : 1))
                .sum();
        return 1 + scale.meanNorm(statistics) > Constants.OUTGROWN * (1 + expected);
    }

    /** Call this when the scaling may have gained columns. */
    void followNewColumns() {
        if (options.intervals) {
            long weights = (long) scale.features * Math.max(1, classes.outputs() - 1);
            Require.that(
                    weights <= MOST_INTERVALS,
                    "the number of columns in use" + (classes.outputs() > 2 ? ", times the classes less one," : ""),
                    weights,
                    "at most " + MOST_INTERVALS + " for intervals");
            Heap.require(
                    "finding intervals on " + weights + " weights",
                    (double) MATRICES * Double.BYTES * (double) (weights * weights));
        }
        if (rbfMap != null && (rbfMap.inputs.count() < scale.features || rbfMap.inputs.scale.columns < scale.columns)) {
            rbfMap = rbfMap.with(inputs(), rbfMap.bandwidth);
        }
    }

    /** The range that the user declared for dense rows stays valid while it covers every column in use. */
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

    /** Returns an RBF map of the scaled columns, with the given bandwidth or else a placeholder. */
    Fourier newRbfMap() {
        return new Fourier(inputs(), width(), options.bandwidth.orElse(1), options.seed);
    }

    /** Returns the rows as the engines see them: as RBF features, or else in the map's coordinates. */
    Block mapped(Block rows, Scaling map, Precision precision, int width, boolean mayBeDense) {
        return rbfMap != null ? rbfMap.view(rows) : map.apply(rows, rows, precision, width, mayBeDense);
    }

    /** Converts a model from the map's coordinates to the scaled ones. A model of RBF features is unchanged. */
    Models toScaled(Models model, Scaling map) {
        return options.kernel ? model : scale.convert(model, map);
    }

    /** Returns the warm start in the map's coordinates, padded to all classes, or null if there is none. */
    @Nullable
    Models warmStartIn(Scaling map) {
        return warmStart == null ? null : convertTo(map, warmStart);
    }

    private Models convertTo(Scaling map, Models model) {
        return (options.kernel ? model : map.convert(model, scale)).padded(classes.outputs());
    }

    /** Returns the quadratic model that replaces the earlier rows in Newton's method, or null if there are none. */
    @Nullable
    Prior prior(ColumnStatistics statistics) {
        return resumed == null ? null : resumed.prior(options, classes, scale, statistics, newRows);
    }

    /** Averages a model of the new rows with the earlier model, for runs in which no Hessian can combine them. */
    Models blendWithEarlier(Models model, Scaling map, Source source) {
        if (resumed == null) {
            return model;
        }
        ColumnStatistics statistics = source.statistics();
        Round.Part part = source.size() == Source.UNKNOWN ? Round.Part.HELD_OUT : Round.Part.ALL;
        boolean byColumn = !options.kernel && options.penalty().isNone();
        return resumed.mean(
                convertTo(map, resumed.model()),
                model,
                classes,
                newRows,
                byColumn ? j -> map.share(j, statistics) : null,
                mean -> source.measure(mean, part, Detail.LOSS).loss());
    }

    /**
     * Whether this run resumes a fit that stored no Hessian, so that nothing can measure the model on the earlier rows.
     */
    boolean lacksEarlierHessian() {
        return resumed != null && resumed.stored() == null && !options.intervals;
    }

    /** Fails early if a softmax would exhaust the heap, given the total number of chains and of extra models. */
    void requireRoom(int features, int chains, int models) {
        int count = classes.outputs();
        double bytes = chains * Settings.bytesOfClasses(count, features)
                + (double) (MODELS_KEPT + models) * Double.BYTES * count * features;
        Heap.require("training " + count + " classes on " + features + " features", count > 1 ? bytes : 0);
    }

    /** Returns the number of the engine's features, which may exceed the scaling's. */
    int width() {
        return options.kernel
                ? options.kernelFeatures.orElse(RBF_FEATURES)
                : Math.max(scale.features, earlier == null ? 0 : earlier.features);
    }

    /** Converts the model from scaled coordinates to the original units, and builds the run's result. */
    Outcome outcome(Models scaled, Engine engine) {
        findings.penalty += options.penalty().of(scaled);
        options.classWeights.keySet().stream()
                .filter(label -> !label.isNaN() && !classes.seen.contains(label))
                .sorted()
                .forEach(label -> findings.warnings.add(
                        "a class weight names the label " + classes.spelling(label) + ", which no row has"));
        findings.allRows = newRows + (options.intervals ? 0 : earlierRows);
        if (rbfMap != null) {
            options.bandwidth = OptionalDouble.of(rbfMap.bandwidth);
            options.kernelFeatures = OptionalInt.of(rbfMap.features);
        }
        double sign = classes.orientation();
        Schema schema =
                new Schema(null, Rules.nameOf(options.loss), rbfMap != null, rbfMap != null ? null : denseRange());
        List<Predictor> models = scaled.list().stream()
                .map(model -> rbfMap != null
                        ? Predictors.withSchema(model.times(sign), schema)
                        : Predictors.of(scale.restore(model, sign), schema))
                .toList();
        Fourier map = rbfMap == null ? null : rbfMap.with(inputs(), rbfMap.bandwidth);
        return new Outcome(
                classes.ascending(models),
                map,
                options,
                classes,
                findings,
                new Outcome.State(scale.snapshot(), engine, nextPrior));
    }
}
