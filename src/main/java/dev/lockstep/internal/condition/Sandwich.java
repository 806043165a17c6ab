package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.rows.Gram;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Loss;

/** Sums over all rows at one model: the gradient, H = Σ wℓ″xxᵀ and C = Σ (wℓ′)²xxᵀ. The intercept has the last place. */
public final class Sandwich {
    /** A standardised value under this is rounding noise around a constant. */
    private static final double NOISE = 1e-12;

    /** Rounding leaves a perfect fit residuals far under this share of its labels. */
    private static final double LEAST_RESIDUAL = 1e-8;

    final Model model;
    final Gram hessian, scatter;
    final double[] gradient;
    private final StandardLoss loss;
    private final boolean intercept, bounding;
    private final int[] places;
    private final double[] values, squares, fourthPowers;
    private double losses, lossesAtZero, weights, bends, squaredPulls, squaredSlopes, squaredLabels;
    private final long[] entries;
    private long rows, bentRows, misses;

    /** @param bounding whether to take, in place of ℓ″, that of a parabola which bounds the loss, and so is never flat */
    public Sandwich(Model model, Loss loss, boolean intercept, boolean bounding) {
        this.model = model;
        this.loss = (StandardLoss) loss;
        this.intercept = intercept;
        this.bounding = bounding;
        int size = model.features + 1;
        hessian = new Gram(size);
        scatter = new Gram(size);
        gradient = new double[size];
        places = new int[size];
        entries = new long[size];
        values = new double[size];
        squares = new double[size];
        fourthPowers = new double[size];
    }

    /** Whether the loss has a second derivative that this knows. */
    public static boolean suits(Loss loss) {
        return loss instanceof StandardLoss && !loss.equals(Loss.hinge());
    }

    /** Takes a standardised row, which repeats no column. */
    public void add(RowView row) {
        double score = model.score(row), slope = loss.derivative(row.label, score), pull = row.weight * slope;
        double bend =
                row.weight * (bounding ? loss.boundingCurvature(row.label, score) : loss.curvature(row.label, score));
        int count = gather(row);
        hessian.add(bend, places, values, count);
        scatter.add(pull * pull, places, values, count);
        for (int i = 0; i < count; i++) {
            double square = values[i] * values[i];
            entries[places[i]]++;
            gradient[places[i]] += pull * values[i];
            squares[places[i]] += square;
            fourthPowers[places[i]] += square * square;
        }
        rows++;
        bentRows += bend > 0 ? 1 : 0;
        misses += row.label * score > 0 ? 0 : 1;
        weights += row.weight;
        losses += row.weight * loss.value(row.label, score);
        lossesAtZero += row.weight * loss.value(row.label, 0);
        bends += bend;
        squaredPulls += pull * pull;
        squaredSlopes += pull * slope;
        squaredLabels += row.weight * row.label * row.label;
    }

    private int gather(RowView row) {
        int count = 0;
        for (int at = row.from; at < row.to; at++) {
            places[count] = row.column(at);
            values[count] = row.value(at);
            count += Math.abs(values[count]) > NOISE ? 1 : 0;
        }
        places[count] = model.features;
        values[count] = 1;
        return count + (intercept ? 1 : 0);
    }

    public double loss() {
        return losses;
    }

    /** Whether a model of zeros would do better. */
    public boolean isWild() {
        return !(losses <= lossesAtZero);
    }

    public long rows() {
        return rows;
    }

    /** Those at whose scores the loss bends. */
    public long bentRows() {
        return bentRows;
    }

    /** Whether only one row has a feature. That row is then fitted exactly, and shows none of its noise. */
    public boolean isLone(int feature) {
        return entries[feature] == 1;
    }

    /** Whether the model puts every row on its own class's side. */
    public boolean separates() {
        return loss.isClassification() && misses == 0;
    }

    /** The size of a feature's larger values. */
    double size(int place) {
        return squares[place] > 0 ? Math.sqrt(fourthPowers[place] / squares[place]) : 0;
    }

    /** The change of a score that changes its row's part in the matrices by about that part's size. */
    double unit() {
        double residual = Math.sqrt(squaredSlopes / weights),
                least = LEAST_RESIDUAL * Math.sqrt(squaredLabels / weights);
        return loss.isClassification() ? 1 : Math.max(Math.max(residual, least), Double.MIN_NORMAL);
    }

    double bends() {
        return bends;
    }

    /** About C over H. Rows that are fitted perfectly have no slopes left to show it. */
    double dispersion() {
        return Math.max(squaredPulls / bends, unit() * unit() * weights / (double) rows);
    }
}
