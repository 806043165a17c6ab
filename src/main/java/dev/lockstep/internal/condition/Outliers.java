package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * How a classifier's far-out rows enter the Hessian. One that agrees with the other rows stops bending the loss after a tiny move,
 * and would hide all that they can gain, so it counts little. One that their move would push to the wrong side is a wall.
 */
final class Outliers {
    private static final int MOST_ROUNDS = 4;

    private final Block sample;
    private final Model model;
    private final Loss loss;
    private final Curvature bend;
    private final double[] undamped;
    private final RowView row = new RowView();

    /** The far-out rows that are no walls. */
    private final List<Integer> damped;

    /** Changes the curvature of the far-out rows. */
    Outliers(Block sample, Model model, Loss loss, Curvature bend, boolean intercept) {
        this.sample = sample;
        this.model = model;
        this.loss = loss;
        this.bend = bend;
        undamped = bend.ofRow.clone();
        damped = damp(sample, bend, intercept);
    }

    /** Lowers the curvature of the far-out rows, and returns them. */
    static List<Integer> damp(Block sample, Curvature bend, boolean intercept) {
        Norms norms = new Norms(sample, intercept);
        double limit = norms.farOut();
        List<Integer> far = new ArrayList<>();
        IntStream.range(0, sample.size()).filter(i -> norms.ofRow[i] > limit).forEach(far::add);
        far.forEach(i -> bend.ofRow[i] *= limit / norms.ofRow[i]);
        return far;
    }

    /** Takes the Hessian at the curvature again and again, until no more walls show. */
    Hessian settle(Supplier<Hessian> take, Model gradient) {
        Hessian hessian = take.get();
        for (int round = 0; round < MOST_ROUNDS && !damped.isEmpty(); round++) {
            Model moved = hessian.descend(model, withoutDamped(gradient), 0, 1);
            if (!damped.removeIf(i -> becomesWall(i, moved))) {
                break;
            }
            hessian = take.get();
        }
        return hessian;
    }

    private Model withoutDamped(Model gradient) {
        double[] rest = gradient.weights.clone();
        double intercept = gradient.intercept;
        for (int i : damped) {
            sample.load(i, row);
            double slope = row.weight * loss.derivative(row.label, model.score(row)) / sample.size();
            intercept -= slope;
            for (int at = row.from; at < row.to; at++) {
                rest[row.column(at)] -= slope * row.value(at);
            }
        }
        return new Model(rest, intercept);
    }

    /** A wall that is still some way off has no curvature yet, and gets what stops a move about there. */
    private boolean becomesWall(int i, Model moved) {
        double score = model.score(sample.load(i, row));
        double rise = loss.value(row.label, moved.score(row)) - loss.value(row.label, score);
        boolean wall = rise > loss.value(row.label, 0);
        if (wall) {
            bend.ofRow[i] = Math.max(undamped[i], bend.mean / (1 + score * score));
        }
        return wall;
    }
}
