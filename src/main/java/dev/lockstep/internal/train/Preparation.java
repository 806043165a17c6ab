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
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a run starts from and adds to: labels, scale and findings, an earlier run's if there is one. */
public final class Preparation {
    /** The estimate, its gradient, and the same in the rows' own units. */
    private static final int MODELS_KEPT = 4;

    /** Intervals keep so many matrices at once: the sums of two passes, their factors and the inverse. */
    private static final int MOST_INTERVALS = 4096, MATRICES = 12;

    private static final int KERNEL_FEATURES = 1024;

    public final Options options;
    public final Findings findings;
    Classes classes;

    /** What a penalty and a step apply to. */
    final Scaling scale;

    /** Once it is settled, the engines see its features of the scaled rows, and so does a penalty. */
    @Nullable
    Fourier kernel;

    /** The engine to go on with, where the earlier run's step was given and still is. */
    @Nullable
    Engine earlier;

    /** The rows with weight that earlier runs had, and that this one has. */
    final long earlierRows;

    long newRows;

    /** What the earlier runs have learnt. */
    private @Nullable Earlier resumed;

    /** Where this run starts, under the scale: the earlier model, or a stream's own when it turns to softmax or changes its scale. */
    private @Nullable Models learnt;

    /** What this run leaves for the next. */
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
            kernel = before.kernel();
            learnt = Estimates.models(before.resumable().engine(), 0);
            resumed = new Earlier(learnt, earlierRows, before.resumable().prior());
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
        turnToSoftmax(learnt);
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
        learnt = reached == null ? null : Earlier.asTwoClasses(reached, classes.signOfFirst());
        resumed = resumed == null ? null : resumed.asTwoClasses(classes.signOfFirst());
        earlier = null;
        options.loss = SoftmaxLoss.INSTANCE;
        classes = classes.asMany(options);
    }

    /** Notes the rows' labels, and returns the rows as the loss takes them. */
    Block relabel(Block rows) {
        if (needsSoftmax(rows)) {
            turnToSoftmax(learnt);
        }
        double[] labels = classes.relabel(rows.labels);
        requirePlainStepsForMany();
        return weighed(rows, labels);
    }

    /** The same for rows whose labels have been noted. */
    Block relabelAgain(Block rows) {
        return weighed(rows, classes.relabelAgain(rows.labels));
    }

    private Block weighed(Block rows, double[] labels) {
        Map<Double, Double> weights = options.classWeights;
        double rest = weights.getOrDefault(Double.NaN, 1.0);
        return rows.with(
                labels,
                weights.isEmpty()
                        ? rows.weights
                        : IntStream.range(0, labels.length)
                                .mapToDouble(i -> rows.weight(i) * weights.getOrDefault(rows.labels[i] + 0.0, rest))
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

    /** Settles the scale on the first rows, or extends that of an earlier run. */
    public void scaleFor(ColumnStatistics statistics) {
        if (resumed == null) {
            scale.settle(statistics, options.intercept);
        }
        scale.extend(statistics);
        if (resumed != null && hasOutgrown(statistics)) {
            if (kernel != null) {
                findings.warnings.add(
                        "these rows have outgrown the scale of the resumed model's kernel, which cannot change; train anew");
            } else if (options.inherited) {
                findings.warnings.add("the resumed model's step does not suit these rows, so another was chosen");
                earlier = null;
                options.step = options.momentumStep = OptionalDouble.empty();
            }
        }
        followScale();
    }

    /** Replaces the settled scale by one that divides each column by a given deviation, for a penalty that is defined so. */
    public void standardiseBy(ColumnStatistics statistics, IntToDoubleFunction deviationOfColumn) {
        scale.standardiseBy(statistics, options.intercept, deviationOfColumn);
    }

    /** Settles the scale anew on a stream's rows, and goes on from the model so far unless it does far worse on them than zeros. */
    void rescale(ColumnStatistics statistics, Models reached, Block rows) {
        Scaling before = scale.copy();
        scale.settle(statistics, options.intercept);
        Models kept = scale.convert(reached, before);
        Block scaled = mapped(relabelAgain(rows), scale, Precision.DOUBLE, scale.features, false);
        ToDoubleFunction<Models> loss = model ->
                Measure.of(scaled, 0, scaled.size(), model, options.loss).loss();
        learnt = loss.applyAsDouble(kept) <= 2 * loss.applyAsDouble(Models.zeros(kept.count(), scale.features))
                ? kept
                : null;
        resumed = resumed == null ? null : new Earlier(scale.convert(resumed.model(), before), earlierRows, null);
        earlier = null;
    }

    /** A standardised column is due a mean square of 1, even where a few rows show no spread. */
    private boolean hasOutgrown(ColumnStatistics statistics) {
        Scaling own = scale.copy().settle(statistics, options.intercept);
        double due = IntStream.range(0, scale.features)
                .mapToDouble(j -> Math.max(own.meanSquare(j, statistics), scale.centre[j] == 0 ? 0 : 1))
                .sum();
        return 1 + scale.meanNorm(statistics) > Constants.OUTGROWN * (1 + due);
    }

    /** Call this when the scale may have gained columns. */
    void followScale() {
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

    /** Returns rows as the engines see them under a map, with so many features. */
    Block mapped(Block rows, Scaling map, Precision precision, int width, boolean mayBeDense) {
        return kernel != null ? kernel.view(rows) : map.apply(rows, rows, precision, width, mayBeDense);
    }

    /** Takes a model of such rows to the scale. */
    Models underScale(Models model, Scaling map) {
        return options.kernel ? model : scale.convert(model, map);
    }

    /** What has been learnt before, under a map and with all classes; null if nothing has. */
    @Nullable
    Models learntUnder(Scaling map) {
        return learnt == null ? null : under(map, learnt);
    }

    private Models under(Scaling map, Models model) {
        return (options.kernel ? model : map.convert(model, scale)).padded(classes.outputs());
    }

    /** What stands for the earlier rows in Newton's method, if there are any. */
    @Nullable
    Prior prior(ColumnStatistics statistics) {
        return resumed == null ? null : resumed.prior(options, classes, scale, statistics, newRows);
    }

    /** Has the earlier rows count in a model of the new ones, where there is no Hessian to do that. */
    Models weighedWithEarlier(Models model, Scaling map, Source source) {
        if (resumed == null) {
            return model;
        }
        ColumnStatistics statistics = source.statistics();
        Round.Part part = source.size() == Source.UNKNOWN ? Round.Part.HELD_OUT : Round.Part.ALL;
        boolean byColumn = !options.kernel && options.penalty().isNone();
        return resumed.mean(
                under(map, resumed.model()),
                model,
                classes,
                newRows,
                byColumn ? j -> map.share(j, statistics) : null,
                mean -> source.measure(mean, part, Detail.LOSS).loss());
    }

    /** Whether this run resumes a fit that stored no Hessian, so that nothing can measure the model on the earlier rows. */
    boolean hasUnseenRows() {
        return resumed != null && resumed.stored() == null && !options.intervals;
    }

    /** Refuses at once a softmax that would run out of heap, with so many chains in all its engines and so many further models. */
    void requireRoom(int features, int chains, int models) {
        int count = classes.outputs();
        double bytes = chains * Settings.bytesOfClasses(count, features)
                + (double) (MODELS_KEPT + models) * Double.BYTES * count * features;
        Heap.require("training " + count + " classes on " + features + " features", count > 1 ? bytes : 0);
    }

    /** The engine's features, which may be more than the scale has. */
    int width() {
        return options.kernel
                ? options.kernelFeatures.orElse(KERNEL_FEATURES)
                : Math.max(scale.features, earlier == null ? 0 : earlier.features);
    }

    /** The way back: takes the model of the scaled rows to the rows' own units. */
    Outcome outcome(Models scaled, Engine engine) {
        findings.penalty += options.penalty().of(scaled);
        options.classWeights.keySet().stream()
                .filter(label -> !label.isNaN() && !classes.seen.contains(label))
                .sorted()
                .forEach(label -> findings.warnings.add(
                        "a class weight names the label " + classes.spelling(label) + ", which no row has"));
        findings.allRows = newRows + (options.intervals ? 0 : earlierRows);
        if (kernel != null) {
            options.bandwidth = OptionalDouble.of(kernel.bandwidth);
            options.kernelFeatures = OptionalInt.of(kernel.features);
        }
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
                new Outcome.State(scale.snapshot(), engine, nextPrior));
    }
}
