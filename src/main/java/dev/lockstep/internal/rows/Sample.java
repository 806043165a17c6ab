package dev.lockstep.internal.rows;

import java.io.Serializable;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A few rows in random order that stand for all, those that are held out apart from the rest. A row with a rare column, an
 * outlier or a large weight is likelier to be here, and weighs less by as much.
 */
public final class Sample implements Serializable {
    private static final long serialVersionUID = 1;

    public final Block kept, heldOut;

    /** The number of rows that it stands for. */
    private final long population;

    public Sample(Block kept, Block heldOut, long population) {
        this.population = population;
        this.kept = kept;
        this.heldOut = heldOut;
    }

    /**
     * Draws one shard's part.
     *
     * @param order the shard's rows at random, of which those from {@code firstHeld} on are held out
     * @param all the statistics of all shards
     * @param size the rows wanted of all shards, roughly
     */
    public static Sample of(
            Block rows, int[] order, int firstHeld, ColumnStatistics all, int size, SplittableRandom random) {
        double rate = size / (double) all.rows;
        double[] chances = new double[rows.size()];
        if (rate < 1) {
            fillChances(rows, all, rate, chances);
        } else {
            Arrays.fill(chances, 1);
        }
        return new Sample(
                draw(rows, order, 0, firstHeld, chances, random),
                draw(rows, order, firstHeld, order.length, chances, random),
                rows.size());
    }

    /** Half of the chance is even, and half goes by the row's weighted norm in standard units. */
    private static void fillChances(Block rows, ColumnStatistics all, double rate, double[] chances) {
        double[] means = new double[all.columns.count], inverses = new double[means.length];
        for (int slot = 0; slot < means.length; slot++) {
            means[slot] = all.mean(slot);
            inverses[slot] = Double.isFinite(1 / all.deviation(slot)) ? 1 / all.deviation(slot) : 0;
        }
        double mean = all.meanWeight() * (1 + all.used());
        rows.forEach(row -> {
            double norm = 1;
            for (int at = row.from; at < row.to; at++) {
                int slot = all.columns.slot(row.column(at));
                double standard = row.value(at) == 0 ? 0 : (row.value(at) - means[slot]) * inverses[slot];
                norm += standard * standard;
            }
            double chance = rate * (1 + row.weight * norm / mean) / 2;
            chances[row.number] = chance < 1 ? chance : 1;
        });
    }

    private static Block draw(Block rows, int[] order, int from, int to, double[] chances, SplittableRandom random) {
        int[] drawn = new int[to - from];
        int count = 0;
        for (int i = from; i < to; i++) {
            drawn[count] = order[i];
            count += random.nextDouble() < chances[order[i]] ? 1 : 0;
        }
        Block picked = rows.pick(Arrays.copyOf(drawn, count));
        double[] weights = new double[count];
        Arrays.setAll(weights, i -> picked.weight(i) / chances[drawn[i]]);
        return picked.with(picked.labels, weights);
    }

    public Sample merge(Sample other) {
        return new Sample(
                RowStore.copyOf(kept, other.kept),
                RowStore.copyOf(heldOut, other.heldOut),
                population + other.population);
    }

    /** Returns a sample that shares nothing with the rows, and so may travel. */
    public Sample copy() {
        return new Sample(RowStore.copyOf(kept), RowStore.copyOf(heldOut), population);
    }

    /** Returns the kept rows and then the others, weighted so that a mean over them estimates that over all. */
    public Block joined() {
        Block all = RowStore.copyOf(kept, heldOut);
        double[] weights = new double[all.size()];
        double share = (double) weights.length / (double) population;
        Arrays.setAll(weights, i -> share * all.weight(i));
        return all.with(all.labels, weights);
    }
}
