package dev.lockstep.internal.train;

import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns checked rows into those that the engine sees: relabelled and scaled, as an earlier run's were if there is one. */
public final class Preparation {
    final Options options;
    final @Nullable Outcome earlier;
    final Classes classes;

    final Findings findings;
    private @Nullable Scaling scaling;

    /** The engine's features, which may be more than the scaling has. */
    private int width;

    public Preparation(Options options, @Nullable Outcome earlier) {
        this.options = options;
        this.earlier = earlier;
        classes = earlier == null ? new Classes(options) : earlier.classes().copy(options);
        findings = earlier == null ? new Findings() : earlier.findings().continued();
        if (earlier != null) {
            scaling = earlier.resumable().scaling().copy();
            width = earlier.resumable().engine().features;
        }
    }

    public static IllegalArgumentException noRows() {
        return new IllegalArgumentException("there are no rows with a positive weight");
    }

    /**
     * Makes the copy that is trained on. The first rows settle the scaling, and later ones may bring more features.
     *
     * @param moreToCome whether to leave room for those, as widening an engine costs O(features)
     */
    Block prepare(Block rows, boolean moreToCome) {
        double[] labels = classes.relabel(rows.labels);
        if (scaling == null) {
            scaling = new Scaling(rows, options.scale, options.intercept);
        } else {
            scaling.extend(rows);
        }
        if (scaling.features > width) {
            width = Math.max(scaling.features, moreToCome ? width + width / 4 : 0);
        }
        return scaling.apply(rows.with(labels, rows.weights), options.precision, width);
    }

    /** The way back: takes the model of the scaled rows to the rows' own units. */
    Outcome outcome(Model scaled, Engine engine) {
        Model model = Objects.requireNonNull(scaling).restore(scaled, classes.orientation());
        return new Outcome(model, options, classes, findings, new Outcome.State(scaling, engine));
    }

    /** Settles the scaling of rows that lie elsewhere, from statistics with a slot for each column. */
    public Scaling settle(ColumnStatistics statistics) {
        scaling = Scaling.ofColumns(statistics, options.scale, options.intercept);
        return scaling;
    }
}
