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

    List<String> NAMES = List.of("l1", "l1Publishing", "ftrl", "ftrlBranchless", "plain", "plainPublishing");

    double step(Clicks clicks, int event);

    LinearModel model();

    default double pass(Clicks clicks, int events) {
        double sum = 0;
        for (int event = 0; event < events; event++) {
            sum += step(clicks, event);
        }
        return sum;
    }

    static ClickLearner named(String name) {
        if (name.startsWith("ftrl")) {
            return ftrl(Clicks.ADAPTIVE_STEP, Clicks.L1, name.equals("ftrl"));
        }
        Sgd sgd = name.startsWith("l1") ? Clicks.sparse(Clicks.ADAPTIVE_STEP, Clicks.L1) : Clicks.plain(Clicks.PLAIN_STEP);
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

    /** Its threshold is where ours ends. */
    static ClickLearner ftrl(double step, double l1, boolean branches) {
        Ftrl ftrl = new Ftrl(Clicks.HASHING.width(), step, l1 * Clicks.EVENTS, branches);
        return new ClickLearner() {
            @Override
            public double step(Clicks clicks, int event) {
                return ftrl.step(clicks.indices, clicks.values, event * Clicks.ENTRIES, Clicks.ENTRIES, clicks.labels[event]);
            }

            @Override
            public LinearModel model() {
                return ftrl.model();
            }
        };
    }
}
