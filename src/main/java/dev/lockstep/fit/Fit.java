package dev.lockstep.fit;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Inside;
import dev.lockstep.internal.format.FitFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.train.Classes;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;

/** A trained model, with its labels, what the {@link Trainer} chose on the way, and the state to go on from. Immutable. */
public final class Fit {
    final Outcome outcome;
    private final LinearModel model;

    /**
     * One candidate of the search for a step.
     *
     * @param step γ, the smallest of its chains' steps
     * @param richardson the number of chains
     * @param loss its mean loss, with any penalty, on the rows that judged it, when it won or dropped out; infinite if it
     *     diverged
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
        this(outcome, Inside.wrap(outcome.model()));
    }

    private Fit(Outcome outcome, LinearModel model) {
        this.outcome = outcome;
        this.model = model;
    }

    /**
     * Reads what {@link #save} wrote. Trials, curve, warnings and held-out metrics are not stored.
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

    /** Writes the model, labels, options and any state, up to 2 GiB. A crash leaves the file as it was, or else whole. */
    public void save(Path path) throws IOException {
        FitFile.of(outcome).save(path);
    }

    /** Returns this fit without the optimizer's state: smaller, and no longer {@linkplain Trainer#resuming resumable}. */
    public Fit withoutState() {
        return new Fit(outcome.withState(null), model);
    }

    /** Returns this fit with its classes written as a file wrote them. A class that has a spelling keeps it. */
    public Fit withSpellings(List<LibSvm.Label> labels) {
        Classes classes = outcome.classes().copy(outcome.options());
        Require.given("labels", labels)
                .forEach(label -> classes.spellings.putIfAbsent(label.value(), label.spelling()));
        return new Fit(outcome.with(classes), model);
    }

    /** Returns the model, in the units of the rows that were given. */
    public LinearModel model() {
        return model;
    }

    /** Returns the loss. */
    public Loss loss() {
        return outcome.options().loss;
    }

    /** Returns the distinct training labels, ascending and up to about a thousand; none for regression. */
    public List<Double> labels() {
        return outcome.classes().labels();
    }

    /** Returns the label that a score above 0 stands for; empty for regression. */
    public OptionalDouble positiveLabel() {
        return outcome.classes().positive();
    }

    /**
     * Returns the name of the positive or the negative class. Several negative labels are together called {@code other}.
     *
     * @throws IllegalStateException for regression
     */
    public String className(boolean positive) {
        return outcome.classes().name(positive);
    }

    /** Returns the first step size γ for the scaled features; under a preconditioner, the one that moves a score as far. */
    public double step() {
        return outcome.options().step.orElseThrow();
    }

    /** Returns the number of chains behind the model: 1 for a plain average, 2 or 3 for an extrapolation. */
    public int richardson() {
        return outcome.options().richardson.orElse(1);
    }

    /** Returns λ₁‖θ‖₁ + (λ₂/2)‖θ‖² of the scaled weights. With the mean loss of unweighted training rows it makes up the objective. */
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

    /** Returns the number of passes behind the model, those of resumed runs included. */
    public long passes() {
        return outcome.findings().passes;
    }

    /** Returns the number of steps behind the model, on all threads and in resumed runs too. */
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
     * Returns whether the model was measured to lie so near the optimum that new rows would not show the rest. If not, {@link
     * #warnings} says why. False for a file of release 0.1.0, which did not measure it.
     */
    public boolean converged() {
        return outcome.findings().converged;
    }

    /** Returns what a user should hear of, such as a model far from the optimum or a stream that is not in random order. */
    public List<String> warnings() {
        return List.copyOf(outcome.findings().warnings);
    }

    /** Returns the metrics on the rows that were held out from a stream; empty for rows in memory. */
    public Optional<Metrics> heldOut() {
        return Optional.ofNullable(outcome.findings().heldOut).map(Metrics::new);
    }

    /**
     * Scores rows labelled like the training rows, in O(entries). Any label but the positive one counts as negative.
     *
     * @throws IllegalArgumentException if a row is unsound
     */
    public Metrics evaluate(Rows rows) {
        return new Metrics(outcome.evaluate(Inside.of(rows)));
    }
}
