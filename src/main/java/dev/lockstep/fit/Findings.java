package dev.lockstep.fit;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run counted and noticed on its way to a {@link Fit}. A file keeps only the counts. */
final class Findings {
    long rows;

    /** These two include the runs that this one resumed. */
    long steps;

    long passes;

    /** The average that was used, in words. */
    String average = "";

    double penalty;

    final List<Fit.Trial> trials = new ArrayList<>();
    final List<Fit.Point> curve = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    @Nullable
    Metrics heldOut;

    /** Returns the findings that a run starts with when it resumes this one. */
    Findings continued() {
        Findings next = new Findings();
        next.steps = steps;
        next.passes = passes;
        next.average = average;
        return next;
    }
}
