package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Require;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/**
 * The candidates' losses on recent rows, and so which of them leads. The sums cover the last one to two periods. Unlike an exponential mean they then
 * forget a row wholly, so that no huge loss decides the lead for long.
 */
public final class RecentLosses {
    /** A period has so many rows plus a share of the rows so far, up to a limit. */
    private static final double SHORTEST = 16, SHARE = 0.25, LONGEST = 1000;

    /** After the candidates' losses: the weights, the served loss, a constant model's loss, and the labels' sum, or else each class's weight. */
    private static final int WEIGHT = Chains.CANDIDATES,
            SERVED = WEIGHT + 1,
            CONSTANT = WEIGHT + 2,
            LABELS = WEIGHT + 3;

    private final Loss loss;
    private final boolean classifies;

    /** The sums since the last period began, and those since this one did. */
    private final double[] sums, latest;

    /** The rows left in this period. */
    private double left, fade;

    int leader;

    RecentLosses(Loss loss, int classes) {
        this.loss = loss;
        classifies = loss.isClassification();
        sums = new double[LABELS + Math.max(2, classes)];
        latest = sums.clone();
    }

    void reset(int first) {
        Arrays.fill(sums, 0);
        Arrays.fill(latest, 0);
        left = 0;
        leader = first;
    }

    /** Takes a row's losses. Its weight in the contest is damped if it had a wild value. */
    void add(double[] losses, double label, double weight, double damped, double rows) {
        if (left < 1) {
            System.arraycopy(latest, 0, sums, 0, sums.length);
            Arrays.fill(latest, 0);
            left = Math.min(LONGEST, SHORTEST + SHARE * rows);
            fade = 1 - 1 / left;
        }
        left--;
        for (int k = 0; k < Chains.CANDIDATES; k++) {
            sums[k] = fade * sums[k] + damped * losses[k];
            latest[k] = fade * latest[k] + damped * losses[k];
        }
        if (classifies) {
            add(LABELS + Math.max(0, (int) label), weight);
        } else {
            add(CONSTANT, weight * loss.value(label, sums[WEIGHT] == 0 ? 0 : sums[LABELS] / sums[WEIGHT]));
            add(LABELS, weight * label);
        }
        add(WEIGHT, weight);
        add(SERVED, weight * losses[leader]);
    }

    private void add(int at, double value) {
        sums[at] += value;
        latest[at] += value;
    }

    void chooseLeader() {
        double lowest = sums[leader];
        for (int k = 0; k < Chains.CANDIDATES; k++) {
            if (sums[k] < lowest) {
                lowest = sums[k];
                leader = k;
            }
        }
    }

    public double loss() {
        return sums[SERVED] / sums[WEIGHT];
    }

    /** For classes it is the loss of the best constant score. */
    public double constantLoss() {
        if (!classifies || sums[WEIGHT] == 0) {
            return sums[CONSTANT] / sums[WEIGHT];
        }
        if (loss.equals(Loss.hinge())) {
            return 2 * Math.min(sums[LABELS], sums[LABELS + 1]) / sums[WEIGHT];
        }
        return Arrays.stream(sums, LABELS, sums.length)
                .map(weight -> weight / sums[WEIGHT])
                .filter(p -> p > 0)
                .map(p -> -p * Math.log(p))
                .sum();
    }

    /** Takes the state of one with no more classes. */
    void copy(RecentLosses from) {
        System.arraycopy(from.sums, 0, sums, 0, from.sums.length);
        System.arraycopy(from.latest, 0, latest, 0, from.latest.length);
        left = from.left;
        fade = from.fade;
        leader = from.leader;
    }

    void visit(DoubleUnaryOperator visitor) {
        Arrays.setAll(sums, at -> visitor.applyAsDouble(sums[at]));
        Arrays.setAll(latest, at -> visitor.applyAsDouble(latest[at]));
        left = visitor.applyAsDouble(left);
        fade = visitor.applyAsDouble(fade);
        leader = Require.within("the leader", (int) visitor.applyAsDouble(leader), 0, Chains.CANDIDATES - 1);
    }
}
