package dev.lockstep.internal.solve;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Gram;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sum H = Σ wℓ″xxᵀ in {@link Coordinates} with a reference class, and for intervals the scatter C = Σ (wℓ′)²xxᵀ
 * too.
 */
final class Hessian implements Serializable {
    private static final long serialVersionUID = 1;

    /**
     * Rows that are fitted without error keep this much curvature for intervals, which distinguishes their weights from
     * collinear ones.
     */
    private static final double CURVATURE_FLOOR = 1e-6;

    final Gram sums;
    final @Nullable Gram scatter;

    /** The number of rows that are non-zero at each index. */
    final double[] entries;

    /** The number of rows with positive curvature, and their Σ wℓ″. */
    double curvedRows, curvatures;

    private final Detail detail;
    private final boolean intercept;
    private final transient Models models;
    private final transient Loss loss;

    /** A row's indices and values, and the same repeated for each class. */
    private final transient int[] indices, allIndices;

    private final transient double[] values, allValues, probabilities;

    Hessian(Models models, Loss loss, boolean intercept, Detail detail) {
        this.models = models;
        this.loss = loss;
        this.intercept = intercept;
        this.detail = detail;
        int width = models.features() + 1, size = Math.max(1, models.count() - 1) * width;
        sums = new Gram(size, detail.small());
        scatter = detail.exact() ? new Gram(size, detail.small()) : null;
        entries = new double[width];
        indices = new int[width];
        values = new double[width];
        allIndices = new int[size];
        allValues = new double[size];
        probabilities = new double[models.count()];
    }

    /** Returns ℓ″ at a score, raised to a floor. */
    double curvature(double label, double score, double value, double derivative) {
        boolean logistic = loss.isClassification();
        double own = logistic
                ? Math.abs(derivative) * (1 - Math.abs(derivative))
                : ((StandardLoss) loss).curvature(label, score);
        double least = detail.exact()
                ? logistic ? CURVATURE_FLOOR / (1 + score * score) : 0
                : value > 0 ? Constants.LEAST_CURVATURE * derivative * derivative / (2 * value) : 0;
        return Math.max(own, least);
    }

    /**
     * Adds an importance sample of the rows, drawn by their curvature and their leverage, so that no rare column or
     * outlier is missed.
     */
    void add(Block rows, int from, double[] ofRows) {
        RowView row = new RowView();
        double[] diagonal = new double[entries.length - 1];
        double total = 0, wanted = detail.hessianShare() * ofRows.length, drawn = 0.5;
        boolean all = detail.hessianShare() >= 1;
        for (int i = 0; i < ofRows.length && !all; i++) {
            total += ofRows[i];
            addSquares(rows.load(from + i, row), ofRows[i], diagonal);
        }
        Arrays.setAll(diagonal, j -> diagonal[j] > Double.MIN_NORMAL ? 1 / (diagonal[j] * diagonal.length) : 0);
        for (int i = 0; i < ofRows.length; i++) {
            rows.load(from + i, row);
            double chance = all ? 1 : Math.min(1, wanted * ofRows[i] * (1 / total + leverage(row, diagonal)) / 2);
            drawn += chance > 0 ? chance : 0;
            if (drawn >= 1) {
                drawn--;
                add(row, ofRows[i], 1 / chance);
            }
        }
    }

    private static void addSquares(RowView row, double factor, double[] sums) {
        for (int at = row.from; at < row.to; at++) {
            sums[row.column(at)] += factor * row.value(at) * row.value(at);
        }
    }

    private static double leverage(RowView row, double[] inverses) {
        double sum = 0;
        for (int at = row.from; at < row.to; at++) {
            sum += inverses[row.column(at)] * row.value(at) * row.value(at);
        }
        return sum;
    }

    private void add(RowView row, double curvature, double copies) {
        int count = gather(row);
        if (models.count() > 1) {
            addClasses(row, count, copies * row.weight);
        } else {
            sums.add(copies * curvature, indices, values, count);
        }
        if (scatter != null && models.count() == 1) {
            double derivative =
                    row.weight * loss.derivative(row.label, models.get(0).score(row));
            scatter.add(derivative * derivative, indices, values, count);
        }
        curvedRows += curvature > 0 ? copies : 0;
        curvatures += copies * curvature;
    }

    /** A row adds (diag(p) − ppᵀ) ⊗ xxᵀ. */
    private void addClasses(RowView row, int count, double weight) {
        int label = (int) row.label;
        double value = SoftmaxLoss.normalise(models.score(row, probabilities), 0, probabilities.length, label);
        if (scatter != null) {
            probabilities[label]--;
            addProduct(scatter, weight * weight, count, 1, probabilities.length);
            probabilities[label]++;
        }
        double blend = detail.exact()
                ? CURVATURE_FLOOR * CURVATURE_FLOOR
                : Math.max(0, Constants.LEAST_CURVATURE / (2 + 2 * value) - probabilities[label]);
        Arrays.setAll(
                probabilities,
                c -> (1 - blend) * probabilities[c]
                        + (detail.exact() ? blend / probabilities.length : c == label ? blend : 0));
        addProduct(sums, -weight, count, 1, probabilities.length);
        for (int c = 1; c < probabilities.length; c++) {
            addProduct(
                    sums,
                    probabilities[c] > Double.MIN_NORMAL * weight ? weight / probabilities[c] : 0,
                    count,
                    c,
                    c + 1);
        }
    }

    /** Adds the outer product of p ⊗ x with itself, for a range of the classes. */
    private void addProduct(Gram gram, double factor, int count, int first, int end) {
        int at = 0;
        for (int c = first; c < end; c++) {
            for (int i = 0; i < count; i++, at++) {
                allIndices[at] = (c - 1) * entries.length + indices[i];
                allValues[at] = probabilities[c] * values[i];
            }
        }
        gram.add(factor, allIndices, allValues, at);
    }

    /** Lists a row's non-zeros by ascending index, and returns their count. They are nearly in order already. */
    private int gather(RowView row) {
        int count = 1;
        values[0] = intercept ? 1 : 0;
        for (int at = row.from; at < row.to; at++) {
            if (row.value(at) != 0) {
                int index = row.column(at) + 1, i = count++;
                for (; indices[i - 1] > index; i--) {
                    indices[i] = indices[i - 1];
                    values[i] = values[i - 1];
                }
                indices[i] = index;
                values[i] = row.value(at);
                entries[index]++;
            }
        }
        return count;
    }

    void merge(Hessian other) {
        sums.merge(other.sums);
        if (scatter != null) {
            scatter.merge(requireNonNull(other.scatter));
        }
        Dense.add(1, other.entries, entries);
        curvedRows += other.curvedRows;
        curvatures += other.curvatures;
    }
}
