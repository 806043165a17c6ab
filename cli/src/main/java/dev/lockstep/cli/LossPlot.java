package dev.lockstep.cli;

import dev.lockstep.fit.Fit;
import dev.lockstep.plot.Figure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Draws a fit's loss during the run and, if the step was chosen, the loss of each candidate. */
final class LossPlot {
    /** Candidates worse than the best by more than this factor would flatten the rest. */
    private static final double WORST_SHOWN = 2;

    private LossPlot() {}

    static void draw(Fit fit, Path file) throws IOException {
        List<Figure> panels = new ArrayList<>();
        String rows = fit.heldOut().isPresent() ? "held-out" : "training";
        panels.add(new Figure("The estimate during the run", "steps", rows + " loss", false)
                .curve(
                        rows + " loss",
                        fit.curve().stream()
                                .mapToDouble(point -> (double) point.steps())
                                .toArray(),
                        fit.curve().stream().mapToDouble(Fit.Point::loss).toArray()));
        if (!fit.trials().isEmpty()) {
            panels.add(ladder(fit));
        }
        Figure.save(file, panels);
    }

    private static Figure ladder(Fit fit) {
        double best = fit.trials().stream()
                .filter(trial -> trial.step() == fit.step() && trial.richardson() == fit.richardson())
                .mapToDouble(Fit.Trial::loss)
                .findFirst()
                .orElseThrow();
        Figure figure = new Figure("The steps that were tried", "step size", TrainReport.criterion(fit), false);
        for (int chains : List.of(1, 2, 3)) {
            List<Fit.Trial> trials = fit.trials().stream()
                    .filter(trial -> trial.richardson() == chains && trial.loss() <= WORST_SHOWN * best)
                    .toList();
            figure.curve(
                    chains == 1 ? "plain average" : "richardson " + chains,
                    trials.stream().mapToDouble(Fit.Trial::step).toArray(),
                    trials.stream().mapToDouble(Fit.Trial::loss).toArray());
        }
        return figure.curve("chosen", new double[] {fit.step()}, new double[] {best});
    }
}
