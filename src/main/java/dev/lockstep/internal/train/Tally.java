package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Loss;
import java.util.function.DoubleUnaryOperator;

/** Weighted sums over scored rows: of 1, the loss, a right class, and the squared error. */
public record Tally(double weights, double losses, double hits, double squares) {
    /** A row of weight 0 must be sound, but is not scored. */
    public static Tally of(Predictor model, Loss loss, Block rows, DoubleUnaryOperator relabel) {
        double weights = 0, losses = 0, hits = 0, squares = 0;
        RowView row = new RowView();
        for (int i = 0; i < rows.size(); i++) {
            RowCheck.labelAndWeight(rows.load(i, row), Labels.NUMBERS);
            row.label = relabel.applyAsDouble(row.label);
            RowCheck.labelAndWeight(row, Labels.of(loss));
            if (row.weight == 0) {
                RowCheck.shape(row, model.features);
                RowCheck.entries(row, Integer.MAX_VALUE, Precision.DOUBLE);
                continue;
            }
            double score = model.score(row);
            weights += row.weight;
            losses += row.weight * loss.value(row.label, score);
            hits += (score > 0) == (row.label > 0) ? row.weight : 0;
            squares += row.weight * (score - row.label) * (score - row.label);
        }
        return new Tally(weights, losses, hits, squares);
    }

    public Tally plus(Tally other) {
        return new Tally(weights + other.weights, losses + other.losses, hits + other.hits, squares + other.squares);
    }

    public double loss() {
        return losses / weights;
    }
}
