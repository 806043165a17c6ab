package dev.lockstep.prepare;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Hands some of a data set's rows to an optimizer, pass by pass, in an order. Rows are first copied into a block that
 * fits the cache: the copies' misses overlap, whereas each step would wait for its own.
 */
public final class Feeder {
    private static final int BLOCK_ROWS = 256;
    private static final int BLOCK_VALUES = 8192;

    /** The dense step takes rows in pairs, and pays for one extra sweep a block. */
    private static final int LEAST_BLOCK_ROWS = 16;

    /** Takes a range of a block's rows. */
    public interface Sink {
        void accept(Rows block, int from, int to);
    }

    private final Rows rows;
    private final int[] members;
    private final Order order;
    private final @Nullable Norms norms;
    private final @Nullable AliasTable byNorm;
    private final int[] visits;

    private final RowStore store;
    private final Rows block;
    private final int capacity;
    private final double[] labels;
    private final double[] weights;
    private final int[] starts;
    private final int[] ends;

    /** Every member must have a positive weight, so that a pass is as many steps as there are members. Only the norm order needs norms. */
    public Feeder(Rows rows, int[] members, Order order, @Nullable Norms norms) {
        this.rows = rows;
        this.members = members;
        this.order = order;
        this.norms = norms;
        byNorm = order == Order.NORM
                ? new AliasTable(
                        Arrays.stream(members).mapToDouble(row -> mass(row)).toArray())
                : null;
        visits = new int[members.length];

        int longest = Arrays.stream(members)
                .map(row -> rows.offset(row + 1) - rows.offset(row))
                .max()
                .orElse(0);
        int fitting = Math.min(rows.size(), Math.max(LEAST_BLOCK_ROWS, BLOCK_VALUES / Math.max(1, longest)));
        int size = rows.isSparse() ? BLOCK_ROWS : Math.min(BLOCK_ROWS, fitting);
        capacity = rows.isSparse() ? Math.max(BLOCK_VALUES, longest) : size * rows.features();
        labels = new double[size];
        weights = new double[size];
        starts = new int[size];
        ends = new int[size];
        store = new RowStore(!rows.isSparse(), rows.precision(), rows.features(), labels, capacity);
        block = store.rows().withWeights(weights);
    }

    private double mass(int row) {
        return requireNonNull(norms).ofRow()[row] + norms.mean();
    }

    public void pass(SplittableRandom random, Sink sink) {
        if (order == Order.GIVEN && members.length == rows.size()) {
            sink.accept(rows, 0, rows.size());
            return;
        }
        chooseVisits(random);
        for (int done = 0; done < visits.length; ) {
            int count = gather(done);
            sink.accept(block, 0, count);
            done += count;
        }
    }

    /** Depends on no earlier pass, so that a resumed run makes the same choices. */
    private void chooseVisits(SplittableRandom random) {
        System.arraycopy(members, 0, visits, 0, visits.length);
        if (order == Order.SHUFFLE) {
            shuffle(visits, random);
        } else if (order != Order.GIVEN) {
            for (int i = 0; i < visits.length; i++) {
                visits[i] = members[byNorm == null ? random.nextInt(members.length) : byNorm.draw(random)];
            }
        }
    }

    public static void shuffle(int[] items, SplittableRandom random) {
        for (int i = items.length - 1; i > 0; i--) {
            int other = random.nextInt(i + 1);
            int item = items[i];
            items[i] = items[other];
            items[other] = item;
        }
    }

    /** Two loops, so that no copy waits for the miss that finds its row. */
    private int gather(int first) {
        int most = Math.min(labels.length, visits.length - first);
        int count = 0;
        for (int room = capacity; count < most; count++) {
            int row = visits[first + count];
            starts[count] = rows.offset(row);
            ends[count] = rows.offset(row + 1);
            room -= ends[count] - starts[count];
            if (room < 0) {
                break;
            }
            labels[count] = rows.label(row);
            weights[count] = byNorm == null ? rows.weight(row) : rows.weight(row) * byNorm.meanMass() / mass(row);
        }
        for (int i = 0; i < count; i++) {
            store.copy(i, rows, starts[i], ends[i]);
        }
        return count;
    }
}
