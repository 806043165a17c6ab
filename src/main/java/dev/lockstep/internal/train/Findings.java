package dev.lockstep.internal.train;

import dev.lockstep.fit.Fit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run counted and noticed. A file keeps only the counts and the standard errors. */
public final class Findings {
    public long rows;

    /** These two include the runs that this one resumed. */
    public long steps, passes;

    /** The average that was used, in words. */
    public String average = "";

    public double penalty;
    public boolean converged;
    public final List<Fit.Trial> trials = new ArrayList<>();
    public final List<Fit.Point> curve = new ArrayList<>();
    public final List<String> warnings = new ArrayList<>();
    public @Nullable Tally heldOut;

    /** Null unless intervals were asked for. */
    public @Nullable Errors errors;

    /** Returns what forgets all that is counted from now on, should it come to nothing. */
    Runnable mark() {
        long stepsThen = steps, passesThen = passes;
        int points = curve.size(), warned = warnings.size();
        return () -> {
            steps = stepsThen;
            passes = passesThen;
            curve.subList(points, curve.size()).clear();
            warnings.subList(warned, warnings.size()).clear();
        };
    }

    /** Returns the findings that a run starts with when it resumes this one. */
    Findings continued() {
        Findings next = new Findings();
        next.steps = steps;
        next.passes = passes;
        next.average = average;
        return next;
    }
}
