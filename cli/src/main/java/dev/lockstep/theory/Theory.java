package dev.lockstep.theory;

import dev.lockstep.data.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Every experiment, in the order in which the manual shows them. */
public final class Theory {
    private static final int POOL = 100_000;
    private static final int FEATURES = 12;
    private static final int COVERTYPE_PASSES = 10;

    /** A run of least squares is short, so it can afford this many seeds for each of the others'. */
    private static final int SQUARES_SEEDS = 20;

    private static final int SETS_FOR_SIX_SEEDS = 400;

    private Theory() {}

    /** Takes the length of the logistic runs, the runs in each mean, and what {@link Covertype#of} made, if anything. */
    public static List<Experiment> run(long steps, int seeds, @Nullable Rows covertype, DoubleConsumer progress) {
        Risk synthetic = new Risk(Synthetic.logistic(POOL, FEATURES, 1), true);
        LogisticRuns logistic = new LogisticRuns(synthetic, 0.5 / synthetic.meanSquaredNorm(), steps, seeds);
        progress.accept(0.3);
        SquaresRuns squares =
                new SquaresRuns(new Risk(Synthetic.bounded(POOL, FEATURES, 2), false), SQUARES_SEEDS * seeds);
        List<Experiment> experiments = new ArrayList<>(List.of(
                logistic.averaging(),
                squares.rate(),
                logistic.stall(),
                squares.contraction(),
                StationaryRuns.run(synthetic, steps * seeds / 2),
                logistic.extrapolation("synthetic", 20, 100)));
        progress.accept(0.5);
        if (covertype != null) {
            Risk risk = new Risk(covertype, true);
            long length = (long) COVERTYPE_PASSES * covertype.size();
            experiments.add(new LogisticRuns(risk, 1 / risk.meanSquaredNorm(), length, (seeds + 1) / 2)
                    .extrapolation("Covertype", 3, 8));
        }
        progress.accept(0.8);
        experiments.addAll(List.of(
                CoverageRuns.run((SETS_FOR_SIX_SEEDS * seeds + 5) / 6),
                AcceleratedRuns.run(seeds),
                KernelRuns.run(seeds)));
        return experiments;
    }
}
