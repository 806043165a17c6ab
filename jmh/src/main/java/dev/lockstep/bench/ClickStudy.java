package dev.lockstep.bench;

import dev.lockstep.check.Table;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.sgd.Checkpoint;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * What JMH cannot show of the {@link Clicks}: held-out loss and size over the steps, the time of every single call with and
 * without publishing, and the cost of saving. It leaves the events in a folder, for {@code jmh/click_peer.py}.
 */
public final class ClickStudy {
    private static final int ROUNDS = 3;

    private final int events;
    private final Clicks clicks, heldOut;
    private final Path folder, file;

    ClickStudy(int events, Path folder) {
        this.events = events;
        this.folder = folder;
        clicks = new Clicks(events, 1);
        heldOut = new Clicks(events / 3, 2);
        file = folder.resolve("clicks.model");
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("name one folder, for 1 GB of events");
        }
        ClickStudy study = new ClickStudy(Clicks.EVENTS, Files.createDirectories(Path.of(arguments[0])));
        System.out.println(study.calls());
        System.out.println(study.saving());
        System.out.println(study.quality());
        study.export();
    }

    /** The learners take turns by the snapshot, so that a change in the machine's speed hits them alike. */
    Table calls() {
        List<String> names = List.of("l1", "l1Publishing", "plain", "plainPublishing", "ftrl", "ftrlBranchless");
        int[][] nanos = new int[names.size()][ROUNDS * events];
        for (int round = -1; round < ROUNDS; round++) {
            List<ClickLearner> learners =
                    names.stream().map(ClickLearner::named).toList();
            for (int from = 0; from < events; from += ClickLearner.EVENTS_A_SNAPSHOT) {
                int to = Math.min(events, from + ClickLearner.EVENTS_A_SNAPSHOT);
                for (int i = 0; i < names.size(); i++) {
                    time(learners.get(i), from, to, nanos[i], Math.max(0, round) * events);
                }
            }
        }
        Table table = new Table(List.of("ns a call, with the clock", "mean", "median", "p99.9", "p99.99"));
        for (int i = 0; i < names.size(); i++) {
            int[] sorted = nanos[i];
            Arrays.sort(sorted);
            int size = sorted.length;
            table.add(row(
                    names.get(i),
                    "%.0f %d %d %d",
                    Arrays.stream(sorted).average().orElseThrow(),
                    sorted[size / 2],
                    sorted[size - 1 - size / 1000],
                    sorted[size - 1 - size / 10_000]));
        }
        return table;
    }

    private void time(ClickLearner learner, int from, int to, int[] nanos, int shift) {
        long before = System.nanoTime();
        for (int event = from; event < to; event++) {
            learner.step(clicks, event);
            long now = System.nanoTime();
            nanos[shift + event] = (int) (now - before);
            before = now;
        }
    }

    private interface Action {
        void run() throws IOException;
    }

    Table saving() throws IOException {
        Sgd sgd = Clicks.sparse(Clicks.ADAPTIVE_STEP, Clicks.L1);
        sgd.train(clicks.rows());
        Checkpoint checkpoint = sgd.checkpoint();
        Table table = new Table(List.of("call", "median ms", "most bytes allocated"));
        table.add(measure("save", () -> sgd.save(file)));
        table.add(measure("retake", checkpoint::retake));
        table.add(measure("model", sgd::model));
        return table;
    }

    private static List<String> measure(String name, Action action) throws IOException {
        double[] millis = new double[9];
        long most = 0;
        for (int i = 0; i < millis.length; i++) {
            long bytes = Jit.allocatedBytes(), start = System.nanoTime();
            action.run();
            millis[i] = (double) (System.nanoTime() - start) / 1e6;
            most = Math.max(most, Jit.allocatedBytes() - bytes);
        }
        Arrays.sort(millis);
        return row(name, "%.1f %d", millis[millis.length / 2], most);
    }

    Table quality() throws IOException {
        Table table = new Table(List.of("learner", "step", "l1", "held-out loss", "non-zeros", "model file, bytes"));
        Rows validation = heldOut.rows();
        for (double step : new double[] {0.005, 0.01, 0.014, 0.02, 0.028, 0.04, 0.08}) {
            table.add(evaluate("plain", step, 0, ClickLearner.of(Clicks.plain(step), null), validation));
        }
        for (double step : new double[] {0.1, 0.2, 0.4, 0.8, 1.6}) {
            for (double l1 : new double[] {1e-6, 2e-6, 4e-6}) {
                table.add(evaluate("l1", step, l1, ClickLearner.of(Clicks.sparse(step, l1), null), validation));
                table.add(evaluate("ftrl", step, l1, ClickLearner.ftrl(step, l1 * events, true), validation));
            }
        }
        return table;
    }

    private List<String> evaluate(String name, double step, double l1, ClickLearner learner, Rows validation)
            throws IOException {
        learner.pass(clicks, 0, events);
        LinearModel model = learner.model();
        model.save(file);
        double loss = Metrics.of(model, Loss.logistic(), validation).loss();
        return row(name, "%s %s %.5f %d %d", step, l1, loss, model.nonZeros(), Files.size(file));
    }

    private static List<String> row(String name, String format, Object... figures) {
        return List.of(
                (name + "\t" + String.format(Locale.ROOT, format, figures).replace(' ', '\t')).split("\t", -1));
    }

    /** In Vowpal Wabbit's text format, which takes a feature that is named by a number as its index. */
    void export() throws IOException {
        export(clicks, folder.resolve("clicks.train"));
        export(heldOut, folder.resolve("clicks.test"));
    }

    private static void export(Clicks events, Path path) throws IOException {
        try (Writer out = Files.newBufferedWriter(path)) {
            for (int event = 0; event < events.labels.length; event++) {
                out.write(events.labels[event] > 0 ? "1 |" : "-1 |");
                for (int at = event * Clicks.ENTRIES; at < (event + 1) * Clicks.ENTRIES; at++) {
                    out.write(" " + events.indices[at] + (events.values[at] < 0 ? ":-1" : ""));
                }
                out.write('\n');
            }
        }
    }
}
