package dev.lockstep.internal.rows;

import dev.lockstep.data.Order;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a range of a block's rows, pass by pass, in a given {@link Order} and without a copy. For the shuffled
 * order the block must already be stored in random order. A pass then only permutes runs of rows, which the hardware
 * prefetcher streams as it does the given order.
 */
public final class Feeder {
    /** This many runs make passes differ enough, and this many rows amortise the jump to a run. */
    private static final int LEAST_RUNS = 512, LONGEST_RUN = 1024;

    /**
     * Rows drawn with replacement go in batches that fit the cache. The dense step pays for one extra sweep a batch.
     */
    private static final int BATCH_ROWS = 256, LEAST_BATCH_ROWS = 16, BATCH_VALUES = 8192;

    /** Takes a range of a block's rows. */
    public interface Sink {
        void accept(Block block, int from, int to);
    }

    private final Block rows;
    private final int first, size;
    private final Order order;
    private final double[] masses;
    private final @Nullable AliasTable byNorm;

    /** Every row must have a positive weight, so that a pass is as many steps as there are rows. */
    public Feeder(Block rows, int first, int end, Order order, Norms norms) {
        this.rows = rows;
        this.first = first;
        this.order = order;
        size = end - first;
        masses = new double[order == Order.NORM ? size : 0];
        Arrays.setAll(masses, i -> norms.ofRow[first + i] + norms.mean);
        byNorm = order == Order.NORM ? new AliasTable(masses) : null;
    }

    /**
     * Feeds the visits {@code from} up to {@code to} of one pass. They depend on no earlier pass, so a resumed run gets
     * the same.
     */
    public void pass(SplittableRandom random, int from, int to, Sink sink) {
        if (order == Order.GIVEN) {
            sink.accept(rows, first + from, first + to);
        } else if (order == Order.SHUFFLE) {
            inRuns(random, from, to, sink);
        } else {
            drawn(random, from, to, sink);
        }
    }

    private void inRuns(SplittableRandom random, int from, int to, Sink sink) {
        int length = Math.max(1, Math.min(LONGEST_RUN, size / LEAST_RUNS)), visited = 0;
        for (int run : permutation((size - 1) / length + 1, random)) {
            int start = run * length, count = Math.min(length, size - start);
            int skipped = Math.max(0, from - visited), taken = Math.min(count, to - visited);
            if (skipped < taken) {
                sink.accept(rows, first + start + skipped, first + start + taken);
            }
            visited += count;
        }
    }

    private void drawn(SplittableRandom random, int from, int to, Sink sink) {
        int most = Math.min(BATCH_ROWS, size);
        int[] bounds = new int[2 * most];
        double[] weights = new double[most];
        Block batch = rows.view(bounds, new double[most], weights);
        RowPrefetcher prefetcher = new RowPrefetcher();
        for (int visit = 0; visit < from; visit++) {
            draw(random);
        }
        while (from < to) {
            int count = 0;
            for (long values = 0; from < to && count < most && (values < BATCH_VALUES || count < LEAST_BATCH_ROWS); ) {
                int row = first + draw(random);
                bounds[2 * count] = rows.from(row);
                bounds[2 * count + 1] = rows.to(row);
                values += rows.to(row) - rows.from(row);
                batch.labels[count] = rows.labels[row];
                weights[count++] = rows.weight(row) * (byNorm == null ? 1 : byNorm.meanMass / masses[row - first]);
                from++;
            }
            prefetcher.prefetch(batch, 0, count);
            sink.accept(batch, 0, count);
        }
    }

    private int draw(SplittableRandom random) {
        return byNorm == null ? random.nextInt(size) : byNorm.draw(random);
    }

    public static int[] permutation(int size, SplittableRandom random) {
        int[] items = new int[size];
        permute(items, size, random);
        return items;
    }

    /** Fills the start of an array with the numbers below {@code size}, in random order. */
    private static void permute(int[] items, int size, SplittableRandom random) {
        for (int i = 0; i < size; i++) {
            int other = i == 0 ? 0 : random.nextInt(i + 1);
            items[i] = items[other];
            items[other] = i;
        }
    }

    /**
     * Splits the numbers below {@code size} at random into {@code count} ascending lists, whose lengths differ by one
     * at most.
     */
    public static int[][] deal(int size, int count, SplittableRandom random) {
        int[][] parts = new int[count][];
        Arrays.setAll(parts, part -> new int[size / count + (part < size % count ? 1 : 0)]);
        int[] turn = new int[count];
        for (int round = 0; (long) round * count < size; round++) {
            int start = round * count, inRound = Math.min(count, size - start);
            permute(turn, inRound, random);
            for (int part = 0; part < inRound; part++) {
                parts[part][round] = start + turn[part];
            }
        }
        return parts;
    }
}
