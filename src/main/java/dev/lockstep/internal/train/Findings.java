package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import dev.lockstep.internal.metrics.Tally;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The counts, diagnostics and warnings of a run. A file stores only the counts and the standard errors. */
public final class Findings {
    public long rows;

    /** These include the runs that this one resumed. {@code allRows} counts only rows with positive weight. */
    public long steps, passes, allRows;

    /** The average that was used, in words. */
    public String average = "";

    public double penalty;

    /** The L2 penalty that was chosen, or 0. */
    public double ridge;

    public boolean converged;
    public final List<Fit.Trial> trials = new ArrayList<>();
    public final List<Fit.Point> curve = new ArrayList<>();
    public final List<String> warnings = new ArrayList<>();
    public @Nullable Tally heldOut;

    /** The standard errors of each output, in ascending order of label; empty unless intervals were asked for. */
    public List<Errors> errors = List.of();

    /** Returns the findings that a run starts with when it resumes this one. */
    Findings continued() {
        Findings next = new Findings();
        next.steps = steps;
        next.passes = passes;
        next.average = average;
        return next;
    }
}
