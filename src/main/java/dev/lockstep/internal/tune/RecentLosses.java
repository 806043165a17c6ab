package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * The candidates' losses on recent rows, which decide the leader. The sums cover the last one to two periods. Unlike an
 * exponential mean they then forget a row entirely, so that no huge loss decides the lead for long.
 */
public final class RecentLosses {
    /** A period has {@code SHORTEST} rows plus a share of the rows so far, up to {@code LONGEST}. */
    private static final double SHORTEST = 64, SHARE = 0.5, LONGEST = 1000;

    /**
     * The sums after the candidates' losses: of the rows' weights, the leader's loss, a constant model's loss, and the
     * labels, or for a classifier each class's weight.
     */
    private static final int WEIGHT = 2 * Chains.sumAt(1),
            SERVED = WEIGHT + 1,
            CONSTANT = WEIGHT + 2,
            LABELS = WEIGHT + 3;

    private final Loss loss;
    private final boolean classifies;
    private final double delta;

    /** The sums over the last period, and over this one so far. */
    private final double[] previous, latest;

    /** The rows left in this period. Within one, a row's loss counts a little more than that of the row before. */
    private double left, growth, recencyWeight;

    int leader;

    RecentLosses(Loss loss, int classes) {
        this.loss = loss;
        delta = loss instanceof StandardLoss standard ? standard.delta() : 0;
        classifies = loss.isClassification();
        previous = new double[LABELS + Math.max(2, classes)];
        latest = previous.clone();
    }

    void reset(int first) {
        Arrays.fill(previous, 0);
        Arrays.fill(latest, 0);
        left = growth = 0;
        recencyWeight = 1;
        leader = first;
    }

    /**
     * Adds the candidates' losses on the row that they have scored. {@code damped} is the row's weight, reduced if it
     * had an outlier.
     */
    void addLosses(Chains chains, double label, double weight, double damped, double rows) {
        if (left < 1) {
            startPeriod(rows);
        }
        left--;
        recencyWeight *= growth;
        chains.addLosses(label, recencyWeight * damped, latest);
        if (classifies) {
            latest[LABELS + Math.max(0, (int) label)] += weight;
        } else {
            double constant = sum(WEIGHT) == 0 ? label : sum(LABELS) / sum(WEIGHT);
            // Under the Huber loss an outlying label must not drag the constant. The mean loss divided by δ is about
            // the mean error.
            double bound = delta == 0 || sum(CONSTANT) == 0
                    ? Double.MAX_VALUE
                    : delta + 4 * sum(CONSTANT) / (delta * sum(WEIGHT));
            latest[CONSTANT] += weight * loss.value(label, constant);
            latest[LABELS] += weight
                    * (Math.abs(label - constant) <= bound ? label : constant + Math.copySign(bound, label - constant));
        }
        latest[WEIGHT] += weight;
        latest[SERVED] += weight * chains.loss(leader);
    }

    private void startPeriod(double rows) {
        for (int at = 0; at < latest.length; at++) {
            previous[at] = at < WEIGHT ? latest[at] / recencyWeight : latest[at];
            latest[at] = 0;
        }
        left = Math.min(LONGEST, SHORTEST + SHARE * rows);
        growth = 1 + 1 / left;
        recencyWeight = 1;
    }

    private double sum(int at) {
        return previous[at] + latest[at];
    }

    /**
     * Picks the candidate with the lowest loss, after multiplying that of {@link Chains#STEADIEST} by the factor. A tie
     * keeps the leader.
     */
    void chooseLeader(double factor) {
        double lowest = sumOf(leader, factor);
        for (int k = 0; k < Chains.CANDIDATES; k++) {
            if (sumOf(k, factor) < lowest) {
                lowest = sumOf(k, factor);
                leader = k;
            }
        }
    }

    private double sumOf(int candidate, double factor) {
        return sum(Chains.sumAt(candidate)) * (candidate == Chains.STEADIEST ? factor : 1);
    }

    public double loss() {
        return sum(SERVED) / sum(WEIGHT);
    }

    /** The recent loss of a constant model. For a classifier it is that of the best constant score. */
    public double constantLoss() {
        if (!classifies || sum(WEIGHT) == 0) {
            return sum(CONSTANT) / sum(WEIGHT);
        }
        if (loss.equals(Loss.hinge())) {
            return 2 * Math.min(sum(LABELS), sum(LABELS + 1)) / sum(WEIGHT);
        }
        return IntStream.range(LABELS, latest.length)
                .mapToDouble(at -> sum(at) / sum(WEIGHT))
                .map(p -> p > 0 ? -p * Math.log(p) : 0)
                .sum();
    }

    /** Copies the state of another with no more classes. */
    void copy(RecentLosses from) {
        System.arraycopy(from.previous, 0, previous, 0, from.previous.length);
        System.arraycopy(from.latest, 0, latest, 0, from.latest.length);
        left = from.left;
        growth = from.growth;
        recencyWeight = from.recencyWeight;
        leader = from.leader;
    }

    void visit(DoubleUnaryOperator visitor) {
        for (int at : IntStream.concat(
                        IntStream.range(0, Chains.CANDIDATES).map(Chains::sumAt),
                        IntStream.range(WEIGHT, latest.length))
                .toArray()) {
            previous[at] = visitor.applyAsDouble(previous[at]);
            latest[at] = visitor.applyAsDouble(latest[at]);
        }
        left = visitor.applyAsDouble(left);
        growth = visitor.applyAsDouble(growth);
        recencyWeight = visitor.applyAsDouble(recencyWeight);
        leader = Require.within("the leader", (int) visitor.applyAsDouble(leader), 0, Chains.CANDIDATES - 1);
    }
}
