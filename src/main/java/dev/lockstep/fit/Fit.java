package dev.lockstep.fit;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import dev.lockstep.format.AtomicFile;
import dev.lockstep.format.ModelFile;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** A trained model, with its labels, what the {@link Trainer} chose on the way, and the state to go on from. Immutable. */
public final class Fit {
    final LinearModel model;
    final Options options;
    final Classes classes;
    final Map<Double, String> spellings;
    final Findings findings;
    final @Nullable Resumable state;

    /**
     * One candidate of the search for a step.
     *
     * @param step γ, the smallest of its chains' steps
     * @param richardson the number of chains
     * @param loss its mean loss on held-out rows, or with L2 on rows in memory its objective; infinite if it diverged
     */
    public record Trial(double step, int richardson, double loss) {}

    /**
     * The estimate's loss during the run.
     *
     * @param steps the steps taken by then
     * @param loss the mean loss on the training rows, or on a stream's held-out rows
     */
    public record Point(long steps, double loss) {}

    Fit(
            LinearModel model,
            Options options,
            Classes classes,
            Map<Double, String> spellings,
            Findings findings,
            @Nullable Resumable state) {
        this.model = model;
        this.options = options;
        this.classes = classes;
        this.spellings = spellings;
        this.findings = findings;
        this.state = state;
    }

    static Fit of(Options options, Findings findings, Resumable state) {
        LinearModel scaled = state.sgd().model();
        findings.penalty = options.l2 == 0
                ? 0
                : options.l2
                        / 2
                        * Arrays.stream(scaled.weights()).map(w -> w * w).sum();
        return new Fit(
                state.scaling().restore(scaled, state.classes().orientation()),
                options,
                state.classes(),
                Map.of(),
                findings,
                state);
    }

    /**
     * Reads what {@link #save} wrote. Trials, curve, warnings and held-out metrics are not stored.
     *
     * @throws ModelFormatException if the file is no fit, is damaged, has a newer format, or needs your own loss
     */
    public static Fit load(Path path) throws IOException {
        return FitFile.read(ModelFile.read(path), null);
    }

    /** As {@link #load(Path)}, with the loss it was trained on. A loss of your own is not stored. */
    public static Fit load(Path path, Loss loss) throws IOException {
        return FitFile.read(ModelFile.read(path), loss);
    }

    /** Writes the model, labels, options and any state, up to 2 GiB. A crash leaves the file as it was, or else whole. */
    public void save(Path path) throws IOException {
        AtomicFile.write(path, FitFile.write(this));
    }

    /** Returns this fit without the optimizer's state: smaller, and no longer {@linkplain Trainer#resuming resumable}. */
    public Fit withoutState() {
        return new Fit(model, options, classes, spellings, findings, null);
    }

    /** Returns this fit with its classes spelt as a file spelt them. A class that has a spelling keeps it. */
    public Fit withSpellings(List<LibSvm.Label> labels) {
        Map<Double, String> known = new HashMap<>(spellings);
        labels.forEach(label -> known.putIfAbsent(label.value(), label.spelling()));
        return new Fit(model, options, classes, known, findings, state);
    }

    /** Returns the model, in the units of the rows that were given. */
    public LinearModel model() {
        return model;
    }

    /** Returns the loss. */
    public Loss loss() {
        return options.loss;
    }

    /** Returns the distinct training labels, ascending and up to about a thousand; none for regression. */
    public List<Double> labels() {
        return classes.labels();
    }

    /** Returns the label that a score above 0 stands for; empty for regression. */
    public OptionalDouble positiveLabel() {
        return classes.positive();
    }

    /**
     * Returns the name of the positive or the negative class. Several negative labels are together called {@code other}.
     *
     * @throws IllegalStateException for regression
     */
    public String className(boolean positive) {
        double plus = positiveLabel().orElseThrow(() -> new IllegalStateException("regression has no classes"));
        List<Double> labels =
                labels().stream().filter(label -> (label == plus) == positive).toList();
        return labels.size() == 1 ? spelling(labels.get(0)) : "other";
    }

    String spelling(double label) {
        return spellings.getOrDefault(label, Classes.spell(label));
    }

    /** Returns the first step size γ, which applies to the scaled features. */
    public double step() {
        return options.step.orElseThrow();
    }

    /** Returns the number of chains behind the model: 1 for a plain average, 2 or 3 for an extrapolation. */
    public int richardson() {
        return options.richardson.orElse(1);
    }

    /** Returns (λ/2)‖θ‖² of the scaled weights. With the mean loss of unweighted training rows it makes up the objective. */
    public double penalty() {
        return findings.penalty;
    }

    /** Returns the order of the passes. */
    public Order order() {
        return options.order == null ? Order.GIVEN : options.order;
    }

    /** Returns the number of rows in the last run. */
    public long rows() {
        return findings.rows;
    }

    /** Returns the number of passes behind the model, those of resumed runs included. */
    public long passes() {
        return findings.passes;
    }

    /** Returns the number of steps behind the model, on all threads and in resumed runs too. */
    public long steps() {
        return findings.steps;
    }

    /** Returns the candidates among which the step was chosen; none if it was given. */
    public List<Trial> trials() {
        return List.copyOf(findings.trials);
    }

    /** Returns the loss during the run, if the trainer was told to {@linkplain Trainer#trace trace} it. */
    public List<Point> curve() {
        return List.copyOf(findings.curve);
    }

    /** Returns what a user should hear of: a step at an end of the ladder, or a stream that is not in random order. */
    public List<String> warnings() {
        return List.copyOf(findings.warnings);
    }

    /** Returns the metrics on the rows that were held out from a stream; empty for rows in memory. */
    public Optional<Metrics> heldOut() {
        return Optional.ofNullable(findings.heldOut);
    }

    /**
     * Scores rows labelled like the training rows, in O(entries). Any label but the positive one counts as negative.
     *
     * @throws IllegalArgumentException if a row is unsound
     */
    public Metrics evaluate(Rows rows) {
        OptionalDouble positive = positiveLabel();
        return Metrics.of(
                model,
                options.loss,
                rows,
                label -> positive.isEmpty() ? label : label == positive.getAsDouble() ? 1 : -1);
    }
}
