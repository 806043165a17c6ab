package dev.lockstep.cli;

import static dev.lockstep.cli.Subcommand.object;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.format.FitFile;
import dev.lockstep.internal.format.ModelSection;
import dev.lockstep.internal.format.StoredLoss;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.internal.tune.TunerOptions;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.SoftmaxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Any file that the library saves, as {@code show} and {@code predict} need it.
 *
 * @param loss null if the file has none, or a user's own
 * @param models one, or for softmax one for each class
 * @param names the classes, in ascending order of label; none where a score is the prediction
 * @param positive which of two classes a score above 0 stands for
 * @param labels those that it was trained on
 * @param evaluator null where there is no loss to measure by
 * @param kernel what the rows go through before the models
 * @param facts how it was made
 */
record Saved(
        @Nullable Loss loss,
        List<LinearModel> models,
        List<String> names,
        int positive,
        List<Double> labels,
        @Nullable Function<Rows, Metrics> evaluator,
        @Nullable RbfMap kernel,
        @Nullable IntervalTable intervals,
        Map<String, Object> facts) {

    /** Stands in for a loss of the user's own, which no file holds. It lets one be read, and measures nothing. */
    private record OwnLoss(boolean isClassification) implements Loss {
        @Override
        public double value(double label, double score) {
            return Double.NaN;
        }

        @Override
        public double derivative(double label, double score) {
            return Double.NaN;
        }
    }

    /** Takes the chain of a bank that is named, or else its first that has not diverged. */
    static Saved load(Path path, @Nullable Integer chain) throws IOException {
        ModelFile file = ModelFile.read(path);
        Saved saved = file.has(Section.FIT)
                ? ofFit(file)
                : file.has(Section.OPTIMIZER)
                        ? ofOptimizer(file, chain)
                        : file.has(Section.TUNER) ? ofTuner(file) : ofModel(file);
        if (chain != null && !saved.facts.containsKey("chain")) {
            throw new IllegalArgumentException("--chain goes only with a Bank, and " + path + " is none");
        }
        saved.models
                .get(0)
                .hashing()
                .ifPresent(it -> saved.facts.put("hashing", object("width", it.width(), "seed", it.seed())));
        if (Internals.of(saved.models.get(0)).schema.bounds() != null) {
            saved.facts.put("clampsValues", true);
        }
        return saved;
    }

    private static Saved ofModel(ModelFile file) throws IOException {
        List<LinearModel> models =
                ModelSection.readAll(file).stream().map(Internals::wrap).toList();
        boolean many = models.size() > 1;
        return numbered(many ? Loss.softmax() : null, models, object("savedBy", many ? "SoftmaxModel" : "LinearModel"));
    }

    private static Saved ofTuner(ModelFile file) throws IOException {
        Tuner tuner = (Tuner) CheckpointFile.read(file, null, null);
        TunerOptions options = tuner.options();
        Map<String, Object> facts =
                object("savedBy", tuner.classes() > 1 ? "Softmax" : "Sgd", "selfTuning", true, "steps", tuner.steps());
        facts.putAll(object("l1", options.l1(), "l2", options.l2(), "fitsIntercept", options.intercept()));
        return numbered(
                tuner.loss(), tuner.models().stream().map(Internals::wrap).toList(), facts);
    }

    private static Saved ofOptimizer(ModelFile file, @Nullable Integer named) throws IOException {
        boolean own = StoredLoss.isOwn(file, Section.OPTIMIZER);
        Engine engine = CheckpointFile.readEngine(file, own ? new OwnLoss(false) : null, null);
        Settings settings = engine.settings;
        Rule rule = settings.rule();
        int count = rule.chains().size();
        int chain = !rule.isBank()
                ? 0
                : named != null
                        ? Require.within("--chain", named, 0, count - 1)
                        : IntStream.range(0, count)
                                .filter(k -> engine.divergedAt[k] == 0 && !engine.isSuspect(k))
                                .findFirst()
                                .orElse(0);
        Map<String, Object> facts = object("savedBy", rule.isBank() ? "Bank" : rule.classes() > 1 ? "Softmax" : "Sgd");
        facts.putAll(rule.isBank() ? object("chains", count, "chain", chain) : object("richardson", count));
        facts.putAll(object(
                "steps",
                engine.steps(),
                "step",
                rule.chains().get(chain).step(),
                "decay",
                settings.decay().power()));
        facts.putAll(penalties(rule.chains().get(chain).l2(), settings.dual()));
        facts.put("accelerated", rule.momentumStep().isPresent());
        engine.momentumStep().ifPresent(step -> facts.put("momentumStep", step));
        facts.putAll(object("average", settings.averaging().toString(), "fitsIntercept", settings.intercept()));
        List<LinearModel> models = IntStream.range(0, rule.classes())
                .mapToObj(
                        c -> Internals.wrap(Estimates.compact(engine.requireStable(chain), chain * rule.classes() + c)))
                .toList();
        return numbered(own ? null : rule.loss(), models, facts);
    }

    /** With the labels that an optimizer takes. */
    private static Saved numbered(@Nullable Loss loss, List<LinearModel> models, Map<String, Object> facts) {
        boolean many = models.size() > 1;
        List<Integer> labels = many
                ? IntStream.range(0, models.size()).boxed().toList()
                : loss != null && loss.isClassification() ? List.of(-1, 1) : List.of();
        Function<Rows, Metrics> evaluator = loss == null
                ? null
                : many
                        ? rows -> Metrics.of(SoftmaxModel.of(models), rows)
                        : rows -> Metrics.of(models.get(0), loss, rows);
        return new Saved(
                loss,
                models,
                labels.stream().map(String::valueOf).toList(),
                1,
                labels.stream().map(Integer::doubleValue).toList(),
                evaluator,
                null,
                null,
                facts);
    }

    private static Saved ofFit(ModelFile file) throws IOException {
        boolean own = StoredLoss.isOwn(file, Section.FIT);
        Outcome outcome = FitFile.readWithoutState(file, own ? new OwnLoss(FitFile.hasClasses(file)) : null);
        Fit fit = Internals.wrap(outcome);
        Options options = outcome.options();
        Map<String, Object> facts =
                object("savedBy", "Trainer", "rows", fit.rows(), "passes", fit.passes(), "steps", fit.steps());
        facts.putAll(object(
                "order",
                fit.order().name().toLowerCase(Locale.ROOT),
                "step",
                fit.step(),
                "stepChosen",
                options.automatic));
        facts.putAll(object("richardson", fit.richardson(), "decay", options.decay));
        facts.putAll(penalties(fit.l2(), options.dual()));
        facts.putAll(methodOf(fit));
        facts.putAll(object(
                "average", outcome.findings().average, "fitsIntercept", options.intercept, "scaled", options.scale));
        facts.putAll(object(
                "seed",
                options.seed,
                "threads",
                options.threads,
                "converged",
                fit.converged(),
                "resumable",
                file.has(Section.RESUME)));
        int positive = outcome.classes().predicted().indexOf(fit.positiveLabel().orElse(Double.NaN));
        return new Saved(
                own ? null : fit.loss(),
                modelsOf(fit),
                fit.classNames(),
                positive,
                fit.labels(),
                own ? null : fit::evaluate,
                fit.featureMap().orElse(null),
                intervalsOf(fit),
                facts);
    }

    /** Acceleration and the kernel. */
    static Map<String, Object> methodOf(Fit fit) {
        Map<String, Object> facts = object("accelerated", fit.momentumStep().isPresent());
        fit.momentumStep().ifPresent(step -> facts.put("momentumStep", step));
        fit.featureMap()
                .ifPresent(map -> facts.putAll(
                        object("kernel", "rbf", "kernelFeatures", map.features(), "bandwidth", map.bandwidth())));
        return facts;
    }

    static @Nullable IntervalTable intervalsOf(Fit fit) {
        return fit.hasIntervals()
                ? new IntervalTable(modelsOf(fit), Internals.of(fit).findings().errors, fit.classNames())
                : null;
    }

    /** The length of a dense row of the user's. */
    static int columnsOf(Fit fit) {
        return Internals.of(fit).columns();
    }

    static List<LinearModel> modelsOf(Fit fit) {
        if (!fit.loss().equals(Loss.softmax())) {
            return List.of(fit.onMappedRows().model());
        }
        SoftmaxModel all = fit.onMappedRows().softmaxModel();
        return IntStream.range(0, all.classes()).mapToObj(all::model).toList();
    }

    private static Map<String, Object> penalties(double l2, @Nullable DualAveraging dual) {
        return object("l1", dual == null ? 0 : dual.l1(), "l2", l2, "adaptive", dual != null && dual.adaptive());
    }

    int features() {
        return kernel != null ? kernel.inputs() : models.get(0).features();
    }

    boolean isBareModel() {
        return "LinearModel".equals(facts.get("savedBy"));
    }

    String lossName() {
        return loss != null ? loss.toString() : isBareModel() ? "unknown" : "own";
    }
}
