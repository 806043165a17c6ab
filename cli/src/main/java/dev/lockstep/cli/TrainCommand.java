package dev.lockstep.cli;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.fit.RefusedLabelException;
import dev.lockstep.fit.Trainer;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.io.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "train",
        description = "Train a linear model on a LIBSVM file.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class TrainCommand extends Subcommand {
    /** A model of so many features still fits a file. */
    private static final int MAX_INDEX = 250_000_000;

    @Parameters(paramLabel = "FILE", description = "LIBSVM text, plain or in gzip, bzip2 or xz; - is standard input.")
    String file;

    @Option(names = "--test", paramLabel = "FILE", description = "Also report the fit on this file.")
    @Nullable
    String testFile;

    @Mixin
    TrainOptions options;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Parse and train on N threads, and merge their shards (1).")
    int threads = 1;

    @Option(names = "--stream", description = "Train on the rows as they come, in memory that does not grow with them.")
    boolean stream;

    @Option(names = "--features", paramLabel = "N", description = "Raise the largest index accepted from 2^24 to N.")
    int maxIndex = LibSvm.DEFAULT_MAX_INDEX;

    @Option(names = "--model", paramLabel = "OUT", description = "Save the model, with the state that --resume needs.")
    @Nullable
    Path model;

    @Option(names = "--no-state", description = "Leave that state out, for a smaller file.")
    boolean noState;

    @Option(names = "--resume", paramLabel = "MODEL", description = "Go on from a saved model, with its options.")
    @Nullable
    Path resume;

    @Option(
            names = "--plot",
            paramLabel = "OUT.svg",
            description = "Draw the loss during the run, and that of each step tried.")
    @Nullable
    Path plot;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    private final Map<String, Metrics> metrics = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private double seconds;
    private @Nullable ClassWeights classWeights;

    @Override
    public Integer call() throws IOException {
        Fit earlier = resume == null ? null : Fit.load(resume);
        Trainer trainer =
                options.trainer(earlier).threads(threads, DataFile.THREADS).trace(plot != null);
        int limit = Math.max(maxIndex, earlier == null ? 0 : Saved.columnsOf(earlier) - 1);
        DataFile training = new DataFile(file, limit, threads);
        DataFile test = testFile == null ? null : new DataFile(testFile, limit, threads);
        classWeights = options.classWeights(earlier);
        checkBeforeWork(training, test);

        Fit fit = stream
                ? trainOnStream(trainer, training, test, earlier)
                : trainInMemory(trainer, training, test, earlier);
        warnings.addAll(0, fit.warnings());
        warnings.forEach(warning -> warn("warning: " + warning));
        if (plot != null) {
            LossPlot.draw(fit, plot);
        }
        TrainReport report = new TrainReport(
                fit,
                metrics,
                warnings,
                repeatingFlags(fit),
                training.secondsWaited() + (test == null ? 0 : test.secondsWaited()),
                seconds);
        if (json) {
            printJson(report.json());
        } else {
            report.lines().forEach(line -> print("%s", line));
        }
        return 0;
    }

    /** A given step runs plain SGD alone, so what was chosen is repeated by choosing it again. */
    private List<String> repeatingFlags(Fit fit) {
        Set<String> flags = new LinkedHashSet<>(
                List.of("--loss=" + fit.loss(), "--seed=" + Internals.of(fit).options().seed));
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            if (!Set.of("--loss", "--seed", "--test", "--model", "--no-state", "--plot", "--json")
                    .contains(option.longestName())) {
                flags.add(option.longestName()
                        + (option.arity().max() == 0 ? "" : "=" + String.join(",", option.originalStringValues())));
            }
        }
        if (resume != null) {
            flags.remove("--loss=" + fit.loss());
        }
        return List.copyOf(flags);
    }

    private void checkBeforeWork(DataFile training, @Nullable DataFile test) throws IOException {
        Require.that(maxIndex >= 0 && maxIndex <= MAX_INDEX, "--features", maxIndex, "from 0 to " + MAX_INDEX);
        if (noState && model == null) {
            throw new IllegalArgumentException("--no-state goes only with --model");
        }
        training.checkReadable();
        if (stream && options.passes != null && options.passes > 1 && !training.canBeReadAgain()) {
            throw new IllegalArgumentException(
                    training.name() + " can be read only once, so --stream makes only one pass");
        }
        if (stream && options.intervals && !training.canBeReadAgain()) {
            throw new IllegalArgumentException(training.name()
                    + " can be read only once, and --intervals needs another pass; leave out --stream, or name a file");
        }
        if (test != null) {
            if (test.isStandardInput() && training.isStandardInput()) {
                throw new IllegalArgumentException("standard input cannot be both the training and the test file");
            }
            test.checkReadable();
        }
        for (Path out : Stream.of(model, plot).filter(Objects::nonNull).toList()) {
            AtomicFile.checkWritable(out);
            for (String in : Stream.of(file, testFile).filter(Objects::nonNull).toList()) {
                if (Files.exists(out) && Files.exists(Path.of(in)) && Files.isSameFile(out, Path.of(in))) {
                    throw new IllegalArgumentException("cannot write " + out + ": it is the data file " + in);
                }
            }
        }
        Path resumedFile = resume != null && Files.isRegularFile(resume) ? resume : null;
        for (Path saved : Stream.of(model, resumedFile).filter(Objects::nonNull).toList()) {
            if (plot != null && AtomicFile.resolve(plot).equals(AtomicFile.resolve(saved))) {
                throw new IllegalArgumentException("cannot write " + plot + ": it is also the model");
            }
        }
    }

    private Fit trainInMemory(Trainer trainer, DataFile training, @Nullable DataFile test, @Nullable Fit earlier)
            throws IOException {
        Rows rows = training.readAll();
        Rows testRows = test == null ? null : test.readAll();
        if (test != null) {
            test.requireSameFirstIndex(training);
        }
        if (test != null && options.loss(earlier).isClassification()) {
            checkLabels(
                    test,
                    Stream.concat(training.labels().stream().map(LibSvm.Label::value), labelsOf(earlier).stream())
                            .toList(),
                    training);
        }
        if (classWeights != null) {
            RowSource source = sink -> sink.accept(rows);
            classWeights.checked(source, training, labelsOf(earlier)).forEachBlock(block -> {});
            trainer.classWeights(classWeights.of(source, training));
        }
        Fit fit;
        try (Progress progress = Progress.ofShare("training")) {
            fit = trainAndSave(
                    training, () -> trainer.progress(progress::setShare).train(rows));
        }
        metrics.put("train", fit.evaluate(rows));
        if (testRows != null) {
            metrics.put("test", Internals.wrap(Internals.of(fit).evaluate(Internals.of(testRows), true)));
        }
        return fit;
    }

    private static List<Double> labelsOf(@Nullable Fit earlier) {
        return earlier == null ? List.of() : earlier.labels();
    }

    /** A label that training never saw counts as wrong. But where it stands in for one that the test file lacks, the files name their classes differently. */
    private void checkLabels(DataFile test, List<Double> known, DataFile training) {
        test.firstLabelNotIn(known).ifPresent(label -> {
            String cause = test.placeOf(label.value()) + ": the label " + label.spelling() + " never occurs in "
                    + training.name();
            if (test.labels().stream()
                            .filter(other -> known.contains(other.value()))
                            .count()
                    < 2) {
                throw new IllegalArgumentException(cause);
            }
            warnings.add(cause
                    + (options.positive == null
                            ? "; rows with such labels count as wrong, and are left out of the loss"
                            : ""));
        });
    }

    private Fit trainOnStream(Trainer trainer, DataFile training, @Nullable DataFile test, @Nullable Fit earlier)
            throws IOException {
        Fit fit = trainAndSave(
                training,
                () -> classWeights == null
                        ? trainer.stream(training)
                        : trainer.classWeights(classWeights.of(training, training)).stream(
                                classWeights.checked(training, training, labelsOf(earlier))));
        seconds -= training.secondsWaited();
        metrics.put("train", fit.heldOut().orElseThrow());
        if (test != null) {
            test.forEachBlock(block -> metrics.merge(
                    "test", Internals.wrap(Internals.of(fit).evaluate(Internals.of(block), true)), Metrics::plus));
            test.requireSameFirstIndex(training);
            if (fit.loss().isClassification()) {
                checkLabels(test, fit.labels(), training);
            }
        }
        return fit;
    }

    private interface Training {
        Fit run() throws IOException;
    }

    /** Saves at once, so that no later failure loses the work. */
    private Fit trainAndSave(DataFile training, Training job) throws IOException {
        long start = System.nanoTime();
        Fit fit;
        try {
            fit = job.run().withSpellings(training.labels());
        } catch (RefusedLabelException e) {
            String cause = String.valueOf(e.getMessage())
                    .replace("the positive label,", "one with --positive LABEL,")
                    .replace("use softmax", "use --loss softmax")
                    .replace("the squared loss", "--loss squared");
            cause = resume == null
                    ? cause
                    : cause.replaceAll("; name one .*", "; the model that is resumed can have only two, so train anew");
            throw new IllegalArgumentException(training.placeOf(e.label()) + ": " + cause, e);
        }
        seconds = secondsSince(start);
        if (model != null) {
            (noState ? fit.withoutState() : fit).save(model);
        }
        return fit;
    }
}
