package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Publisher;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Learns from {@link Clicks} with one call an event. */
interface ClickLearner {
    int EVENTS_A_SNAPSHOT = 100_000;

    /** Ours, and its rivals; each of ours also comes with {@code Publishing} after its name. */
    String OURS = "l1", PLAIN = "plain";

    List<String> RIVALS = List.of("ftrl", "ftrlBranchless");

    double step(Clicks clicks, int event);

    LinearModel model();

    default double pass(Clicks clicks, int from, int to) {
        double sum = 0;
        for (int event = from; event < to; event++) {
            sum += step(clicks, event);
        }
        return sum;
    }

    static ClickLearner named(String name) {
        if (RIVALS.contains(name)) {
            // Its threshold is where ours ends.
            return ftrl(Clicks.FTRL_STEP, Clicks.L1 * Clicks.EVENTS, name.equals("ftrl"));
        }
        Sgd sgd = name.startsWith(OURS)
                ? Clicks.sparse(Clicks.ADAPTIVE_STEP, Clicks.L1)
                : Clicks.plain(Clicks.PLAIN_STEP);
        return of(sgd, name.endsWith("Publishing") ? sgd.publisher() : null);
    }

    static ClickLearner of(Sgd sgd, @Nullable Publisher publisher) {
        Row row = new Row();
        return new ClickLearner() {
            @Override
            public double step(Clicks clicks, int event) {
                if (publisher != null && event % EVENTS_A_SNAPSHOT == 0 && !publisher.refresh()) {
                    throw new IllegalStateException("a snapshot was skipped");
                }
                return sgd.step(clicks.view(event, row));
            }

            @Override
            public LinearModel model() {
                return sgd.model();
            }
        };
    }

    static ClickLearner ftrl(double step, double threshold, boolean branches) {
        Ftrl ftrl = new Ftrl(Clicks.HASHING.width(), step, threshold, branches);
        return new ClickLearner() {
            @Override
            public double step(Clicks clicks, int event) {
                return ftrl.step(
                        clicks.indices, clicks.values, event * Clicks.ENTRIES, Clicks.ENTRIES, clicks.labels[event]);
            }

            @Override
            public LinearModel model() {
                return ftrl.model();
            }
        };
    }
}
