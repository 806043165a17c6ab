package dev.lockstep.internal.metrics;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Weighted sums over scored rows. An instance never changes once it has been returned. */
public final class Tally {
    /** Stands for a label that a classifier has no class for. Such a row is a miss, and has no loss. */
    public static final double UNKNOWN_CLASS = Double.NaN;

    public final boolean classifies;

    /** The number of classes of a softmax, or else 0. */
    private final int classes;

    private final double[] classWeights, classHits;
    private double weights, weightsWithLoss, losses, hits, squares;

    /** The labels' mean, and the sum of their squared deviations from it. */
    private double mean, deviations;

    private Ranking ranking = Ranking.NONE;

    private Tally(boolean classifies, int classes) {
        this.classifies = classifies;
        this.classes = classes;
        classWeights = new double[Math.max(2, classes)];
        classHits = new double[classWeights.length];
    }

    /** A row of weight 0 must be valid, but is not scored. */
    public static Tally of(List<? extends Predictor> models, Loss loss, Block rows, DoubleUnaryOperator relabel) {
        int count = models.size();
        Tally tally = new Tally(loss.isClassification(), count > 1 ? count : 0);
        Ranking.Builder ranked = new Ranking.Builder();
        Labels labels = count > 1 ? Labels.NUMBERS : Labels.of(loss);
        double[] scores = new double[count];
        Consumer<RowView> add = row -> {
            RowCheck.labelAndWeight(row, Labels.NUMBERS);
            row.label = relabel.applyAsDouble(row.label);
            boolean unknown = Double.isNaN(row.label);
            if (!unknown) {
                RowCheck.labelAndWeight(row, labels);
            }
            if (row.weight == 0 || unknown) {
                models.get(0).check(row);
                tally.weights += row.weight;
                return;
            }
            for (int c = 0; c < count; c++) {
                scores[c] = models.get(c).score(row);
            }
            if (count == 1) {
                tally.add(row, scores[0], loss, ranked);
            } else {
                tally.add(row, scores, ranked);
            }
        };
        RowView view = new RowView();
        Stage.inBatches(
                rows,
                0,
                rows.size(),
                (batch, from, to) -> IntStream.range(from, to).forEach(i -> add.accept(batch.load(i, view))));
        tally.ranking = ranked.build();
        return tally;
    }

    private void add(RowView row, double score, Loss loss, Ranking.Builder ranked) {
        weightsWithLoss += row.weight;
        losses += row.weight * loss.value(row.label, score);
        double hit = (score > 0) == (row.label > 0) ? row.weight : 0;
        hits += hit;
        squares += row.weight * (score - row.label) * (score - row.label);
        addLabels(row.weight, row.label, 0);
        if (classifies) {
            ranked.add(score, row.label > 0, row.weight);
            classHits[row.label > 0 ? 1 : 0] += hit;
            classWeights[row.label > 0 ? 1 : 0] += row.weight;
        }
    }

    private void add(RowView row, double[] scores, Ranking.Builder ranked) {
        int label = (int) row.label;
        weights += row.weight;

        if (scores.length == 2) {
            ranked.add(scores[1] == scores[0] ? 0 : scores[1] - scores[0], label == 1, row.weight);
        }
        double hit = SoftmaxLoss.top(scores, 0, scores.length) == label ? row.weight : 0;
        hits += hit;
        classHits[label] += hit;
        classWeights[label] += row.weight;
        weightsWithLoss += row.weight;
        losses += row.weight * SoftmaxLoss.normalise(scores, 0, scores.length, label);
    }

    /** Uses Chan's update, as a plain sum of squares would lose the deviations of labels far from 0 to cancellation. */
    private void addLabels(double weight, double theirMean, double theirDeviations) {
        double gap = theirMean - mean, share = weight == 0 ? 0 : weight / (weights + weight);
        deviations += theirDeviations + gap * (gap * (weights * share));
        mean += share * gap;
        weights += weight;
    }

    public Tally plus(Tally other) {
        Require.same("the other's number of classes", other.classes, classes, "these metrics");
        Tally sum = new Tally(classifies, classes);
        sum.add(this);
        sum.add(other);
        return sum;
    }

    private void add(Tally other) {
        addLabels(other.weights, other.mean, other.deviations);
        weightsWithLoss += other.weightsWithLoss;
        losses += other.losses;
        hits += other.hits;
        squares += other.squares;
        Arrays.setAll(classWeights, c -> classWeights[c] + other.classWeights[c]);
        Arrays.setAll(classHits, c -> classHits[c] + other.classHits[c]);
        ranking = ranking.plus(other.ranking);
    }

    public double loss() {
        return losses / weightsWithLoss;
    }

    public double accuracy() {
        return classifies ? hits / weights : Double.NaN;
    }

    public double[] classAccuracies() {
        return IntStream.range(0, classifies ? classHits.length : 0)
                .mapToDouble(c -> classHits[c] / classWeights[c])
                .toArray();
    }

    public double auc() {
        return ranking.auc();
    }

    public double rmse() {
        return classifies ? Double.NaN : Math.sqrt(squares / weights);
    }

    public double r2() {
        return classifies || deviations == 0 ? Double.NaN : 1 - squares / deviations;
    }
}
