package dev.lockstep.fit;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.format.FitFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.internal.train.Classes;
import dev.lockstep.internal.train.Errors;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.internal.tune.TunerOptions;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.SoftmaxModel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A trained model, with its labels, the settings that the {@link Trainer} chose, and the state needed to resume.
 * Immutable.
 */
public final class Fit {
    static {
        Internals.OF_FIT.share(fit -> fit.outcome);
        Internals.NEW_FIT.share(Fit::new);
    }

    final Outcome outcome;
    private final List<LinearModel> models;
    private final Predictions predictions;
    private final @Nullable RbfMap map;

    /**
     * One candidate of the search for a step.
     *
     * @param step γ, the smallest of its chains' steps
     * @param richardson the number of chains
     * @param loss its mean loss, with any penalty, on the validation rows or else on some training rows, when it won or
     *     dropped out; infinite if it diverged
     */
    public record Trial(double step, int richardson, double loss) {}

    /**
     * The estimate's loss during the run.
     *
     * @param steps the steps taken by then
     * @param loss the mean loss on the training rows, or on a stream's held-out rows
     */
    public record Point(long steps, double loss) {}

    Fit(Outcome outcome) {
        this(outcome, outcome.models().stream().map(Internals::wrap).toList());
    }

    private Fit(Outcome outcome, List<LinearModel> models) {
        this.outcome = outcome;
        this.models = models;
        predictions = new Predictions(outcome);
        Fourier kernel = outcome.kernel();
        map = kernel == null ? null : Internals.wrap(kernel);
    }

    /**
     * Reads what {@link #save} wrote. Trials, curve, held-out metrics and all warnings but those of intervals are not
     * stored.
     *
     * @throws ModelFormatException if the file is no fit, is damaged, has a newer format, or needs your own loss
     */
    public static Fit load(Path path) throws IOException {
        return new Fit(FitFile.read(ModelFile.read(path), null));
    }

    /** As {@link #load(Path)}, with the loss it was trained on. A loss of your own is not stored. */
    public static Fit load(Path path, Loss loss) throws IOException {
        return new Fit(FitFile.read(ModelFile.read(path), loss));
    }

    /** As {@link #load(Path)}, from a stream. It reads one fit and no further, and leaves the stream open. */
    public static Fit load(InputStream in) throws IOException {
        return new Fit(FitFile.read(ModelFile.read(in), null));
    }

    /** As {@link #load(Path, Loss)}, from a stream. */
    public static Fit load(InputStream in, Loss loss) throws IOException {
        return new Fit(FitFile.read(ModelFile.read(in), loss));
    }

    /**
     * Writes the model, labels, options and any state, up to 2 GiB. A crash leaves the file as it was, or else whole.
     */
    public void save(Path path) throws IOException {
        FitFile.of(outcome).save(path);
    }

    /** Writes the same bytes to a stream, which it flushes and leaves open. */
    public void save(OutputStream out) throws IOException {
        FitFile.of(outcome).save(out);
    }

    /**
     * Returns this fit without the optimizer's state: smaller, and no longer {@linkplain Trainer#resuming resumable}.
     */
    public Fit withoutState() {
        return new Fit(outcome.withState(null), models);
    }

    /** Returns this fit with its classes written as a file wrote them. A class that has a spelling keeps it. */
    public Fit withSpellings(List<LibSvm.Label> labels) {
        Classes classes = outcome.classes().copy(outcome.options());
        Require.given("labels", labels)
                .forEach(label -> classes.spellings.putIfAbsent(label.value(), label.spelling()));
        return new Fit(outcome.with(classes), models);
    }

    /**
     * As {@link LinearModel#withDenseRows}, for this fit's predictions, its models, its feature map, and any run that
     * resumes it.
     *
     * @throws IllegalArgumentException unless firstFeature is 0 or 1, or if such rows leave out a feature that the
     *     model uses
     */
    public Fit withDenseRows(int firstFeature, int length) {
        return new Fit(outcome.withDenseRows(firstFeature, length));
    }

    /**
     * Returns the model, in the units of the rows that were given.
     *
     * @throws IllegalStateException for softmax, which has {@link #softmaxModel}; or with RBF features, which have
     *     {@link #onMappedRows}
     */
    public LinearModel model() {
        requireLinear();
        if (models.size() > 1) {
            throw new IllegalStateException("this fit has a model for each of " + models.size()
                    + " classes; ask for its softmaxModel or softmaxOptimizer, and name the class of an interval");
        }
        return models.get(0);
    }

    /**
     * The same for softmax. Its class c stands for the c-th of the {@link #labels}.
     *
     * @throws IllegalStateException for any other loss, or with RBF features
     */
    public SoftmaxModel softmaxModel() {
        requireLinear();
        if (models.size() == 1) {
            throw new IllegalStateException("this fit has the " + loss() + " loss, not softmax; ask for its model");
        }
        return SoftmaxModel.of(models);
    }

    /**
     * Returns a new self-tuning optimizer that continues from the {@link #model}, with this fit's loss, class weights
     * and given penalties. A ridge that the trainer chose is dropped, as it suits only that number of rows. The fit's
     * rows still count in the average.
     *
     * <p>It takes rows in their own units, and clamps outliers, so it scores those differently from the model. Its
     * label +1 stands for the {@link #positiveLabel}. Its dense rows start at feature 0, so put a 0 before those that
     * start at feature 1.
     *
     * @throws IllegalStateException if {@link #model} does
     * @throws IllegalArgumentException for a loss of your own
     */
    public Sgd optimizer() {
        return Internals.NEW_SGD.get().apply(handOver(List.of(model())));
    }

    /**
     * The same for the {@link #softmaxModel}. It takes a label's position in {@link #labels}, and not the label itself.
     */
    public Softmax softmaxOptimizer() {
        SoftmaxModel all = softmaxModel();
        return Internals.NEW_SOFTMAX
                .get()
                .apply(handOver(
                        IntStream.range(0, all.classes()).mapToObj(all::model).toList()));
    }

    private Tuner handOver(List<LinearModel> each) {
        Options options = outcome.options();
        Models first = new Models(
                each.size(), c -> new Model(each.get(c).weights(), each.get(c).intercept()));
        DenseRange dense = Internals.of(each.get(0)).denseRange();
        return new Tuner(
                new TunerOptions(
                        options.loss,
                        options.l1,
                        options.l2,
                        options.scale && !Internals.of(each.get(0)).schema.mapped(),
                        options.intercept,
                        false,
                        new Settings.Start(first, outcome.findings().allRows),
                        outcome.state() == null
                                ? ScaledColumns.NONE
                                : outcome.state().scale(),
                        null,
                        weightOfEachClass()),
                // Reserving column 0 makes it refuse a dense row that starts at feature 1, instead of misreading it.
                Math.max(first.features(), dense.first() + dense.length()));
    }

    /** For two classes, the negative one comes first, and has the mean weight of its labels. */
    private List<Double> weightOfEachClass() {
        if (classWeights().isEmpty()) {
            return List.of();
        }
        ToDoubleFunction<Double> weight = outcome.options()::classWeight;
        if (positiveLabel().isEmpty()) {
            return labels().stream().map(weight::applyAsDouble).toList();
        }
        double positive = positiveLabel().getAsDouble();
        return List.of(
                labels().stream()
                        .filter(label -> label != positive)
                        .mapToDouble(weight)
                        .average()
                        .orElse(1),
                weight.applyAsDouble(positive));
    }

    /**
     * Returns the RBF feature map, if it was trained with one. It takes rows in their own units, scales them first, and
     * counts columns that training never saw as zero. {@link #predictLabel}, {@link #probabilities} and
     * {@link #evaluate} apply it themselves.
     */
    public Optional<RbfMap> featureMap() {
        return Optional.ofNullable(map);
    }

    /**
     * Returns the linear fit, with no state, that takes the rows which the {@link #featureMap} makes; this one if there
     * is no map. Mapped rows are dense, so it refuses sparse ones.
     */
    public Fit onMappedRows() {
        return map == null ? this : new Fit(outcome.withoutKernel(), models);
    }

    private void requireLinear() {
        if (map != null) {
            throw new IllegalStateException(
                    "this fit has RBF features; predict with it, or map rows by its featureMap and ask onMappedRows for their model");
        }
    }

    /** Returns whether it was trained with {@link Trainer#intervals}. Some weights, or all, may have none even so. */
    public boolean hasIntervals() {
        return !outcome.findings().errors.isEmpty();
    }

    /**
     * Returns a weight's confidence interval. It is empty if the column was always zero, or for a cause that
     * {@link #warnings} names.
     *
     * @throws IllegalStateException unless it {@link #hasIntervals}
     * @throws IndexOutOfBoundsException if the model has no such feature
     */
    public Optional<Interval> interval(int feature) {
        return interval(errors(0), model(), feature);
    }

    /** The same for the intercept; empty too if none was fitted. */
    public Optional<Interval> interceptInterval() {
        double error = errors(0).ofIntercept();
        return interval(model().intercept(), error);
    }

    /**
     * The same for a weight of softmax. A class's index is its label's position in {@link #labels}. Each feature's
     * weights add up to 0 over the classes.
     */
    public Optional<Interval> interval(int classIndex, int feature) {
        LinearModel model = softmaxModel().model(classIndex);
        return interval(errors(classIndex), model, feature);
    }

    /** The same for that class's intercept. */
    public Optional<Interval> interceptInterval(int classIndex) {
        return interval(
                softmaxModel().model(classIndex).intercept(), errors(classIndex).ofIntercept());
    }

    private Errors errors(int output) {
        if (!hasIntervals()) {
            throw new IllegalStateException("this fit has no intervals; ask the trainer for them");
        }
        return outcome.findings().errors.get(output);
    }

    private static Optional<Interval> interval(Errors errors, LinearModel model, int feature) {
        double error = errors.of(Objects.checkIndex(feature, model.features()));
        return interval(model.weight(feature), error);
    }

    private static Optional<Interval> interval(double estimate, double error) {
        return Double.isNaN(error) ? Optional.empty() : Optional.of(Interval.around(estimate, error));
    }

    /**
     * Returns a row's predicted label: a class's own, or for regression the score. It is NaN for the class that several
     * negative labels make together. Rows are taken and refused as by a {@link LinearModel}. Unlike its methods, those
     * here allocate.
     */
    public double predictLabel(Row row) {
        return predictions.label(scores(row));
    }

    /** The same for a dense row. */
    public double predictLabel(double[] x) {
        return predictLabel(dense(x));
    }

    /** The same for each of the rows, whose own labels are not read. */
    public double[] predictLabels(Rows rows) {
        double[] labels = new double[Internals.of(rows).size()];
        predictions.forEach(Internals.of(rows), (scores, row) -> labels[row] = predictions.label(scores));
        return labels;
    }

    /**
     * Returns a row's probability for each of the {@link #classNames}.
     *
     * @throws IllegalStateException unless the loss is logistic or softmax
     */
    public double[] probabilities(Row row) {
        predictions.requireProbabilities();
        return predictions.probabilities(scores(row));
    }

    /** The same for a dense row. */
    public double[] probabilities(double[] x) {
        return probabilities(dense(x));
    }

    /** The same for each of the rows. */
    public double[][] probabilities(Rows rows) {
        predictions.requireProbabilities();
        double[][] all = new double[Internals.of(rows).size()][];
        predictions.forEach(Internals.of(rows), (scores, row) -> all[row] = predictions.probabilities(scores));
        return all;
    }

    private double[] scores(Row row) {
        Row seen = map == null ? row : dense(map.mapInto(row, new double[map.features()]));
        return models.stream().mapToDouble(model -> model.predict(seen)).toArray();
    }

    private static Row dense(double[] x) {
        return new Row().dense(x, 0, Require.given("x", x).length);
    }

    /** Returns the loss. */
    public Loss loss() {
        return outcome.options().loss;
    }

    /**
     * Returns the distinct training labels, ascending; none for regression. If a positive label was set, only about the
     * first thousand are kept.
     */
    public List<Double> labels() {
        return outcome.classes().labels();
    }

    /** Returns the label that a score above 0 stands for; empty for regression and softmax. */
    public OptionalDouble positiveLabel() {
        return outcome.classes().positive();
    }

    /**
     * Returns the name of the positive or the negative class. Several negative labels are together called
     * {@code other}.
     *
     * @throws IllegalStateException for regression and softmax
     */
    public String className(boolean positive) {
        return outcome.classes().name(positive);
    }

    /** Returns the classes' names in ascending order of label, with any {@code other} first; none for regression. */
    public List<String> classNames() {
        Classes classes = outcome.classes();
        return classes.predicted().stream()
                .map(label -> label.isNaN() ? classes.name(false) : classes.spelling(label))
                .toList();
    }

    /** Returns λ in the penalty (λ/2)‖θ‖² on the scaled weights, whether it was given or chosen. */
    public double l2() {
        return outcome.options().l2 + outcome.findings().ridge;
    }

    /** Returns the factors that {@link Trainer#classWeights} set. */
    public Map<Double, Double> classWeights() {
        return outcome.options().classWeights;
    }

    /**
     * Returns whether the step was chosen. To repeat such a fit, leave it to be chosen again with the same seed, since
     * a given step runs plain SGD alone.
     */
    public boolean stepWasChosen() {
        return outcome.options().automatic;
    }

    /**
     * Returns the first step size γ for the scaled features. If it {@linkplain #stepWasChosen was chosen}, it is the
     * nearest equivalent of a step on preconditioned rows.
     */
    public double step() {
        return outcome.options().step.orElseThrow();
    }

    /** Returns acceleration's second step size α, as it was at the end; empty if it was not accelerated. */
    public OptionalDouble momentumStep() {
        return outcome.options().momentumStep;
    }

    /** Returns the number of chains that make up the model: 1 for a plain average, 2 or 3 for an extrapolation. */
    public int richardson() {
        return outcome.options().richardson.orElse(1);
    }

    /**
     * Returns λ₁‖θ‖₁ + (λ₂/2)‖θ‖² of the scaled weights. With the mean loss of unweighted training rows it makes up the
     * objective.
     */
    public double penalty() {
        return outcome.findings().penalty;
    }

    /** Returns whether each feature had a step of its own. */
    public boolean adaptive() {
        return outcome.options().adapts();
    }

    /** Returns the order of the passes. */
    public Order order() {
        return Objects.requireNonNullElse(outcome.options().order, Order.GIVEN);
    }

    /** Returns the number of rows in the last run. */
    public long rows() {
        return outcome.findings().rows;
    }

    /** Returns the number of SGD passes that led to the model, those of resumed runs included. */
    public long passes() {
        return outcome.findings().passes;
    }

    /** Returns the number of steps that led to the model, on all threads and in resumed runs too. */
    public long steps() {
        return outcome.findings().steps;
    }

    /** Returns the candidates among which the step was chosen; none if it was given. */
    public List<Trial> trials() {
        return List.copyOf(outcome.findings().trials);
    }

    /** Returns the loss during the run, if the trainer was told to {@linkplain Trainer#trace trace} it. */
    public List<Point> curve() {
        return List.copyOf(outcome.findings().curve);
    }

    /**
     * Returns whether Newton's decrement, the duality gap or the validation loss showed convergence. If not,
     * {@link #warnings} says why, though a file does not keep them. False for a file of release 0.1.0, which did not
     * measure it.
     */
    public boolean converged() {
        return outcome.findings().converged;
    }

    /** Returns warnings, such as of a model far from the optimum or a stream that is not in random order. */
    public List<String> warnings() {
        return List.copyOf(outcome.findings().warnings);
    }

    /**
     * Returns the metrics on the rows that were held out from a stream; empty for rows in memory. A stream of one block
     * is trained whole, so its metrics come from a second model that left those rows out.
     */
    public Optional<Metrics> heldOut() {
        return Optional.ofNullable(outcome.findings().heldOut).map(Metrics::new);
    }

    /**
     * Scores rows labelled like the training rows, in O(entries). Any label but the positive one counts as negative.
     * Under softmax, a label that training never saw counts as a miss, and is left out of the loss.
     *
     * @throws IllegalArgumentException if a row is invalid
     */
    public Metrics evaluate(Rows rows) {
        return new Metrics(outcome.evaluate(Internals.of(rows)));
    }
}
