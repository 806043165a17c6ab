package dev.lockstep.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Order;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out some of a block's rows, pass by pass, in an order and without a copy. They go in batches that fit the cache,
 * and are touched first: those misses overlap, whereas each step would wait for its own.
 */
public final class Feeder {
    private static final int BATCH_ROWS = 256, BATCH_VALUES = 8192, DOUBLES_PER_LINE = 8;

    /** The dense step takes rows in pairs, and pays for one extra sweep a batch. */
    private static final int LEAST_BATCH_ROWS = 16;

    /** Takes a range of a block's rows. */
    public interface Sink {
        void accept(Block block, int from, int to);
    }

    private final Block rows;
    public final int[] members;
    private final Order order;
    private final @Nullable Norms norms;
    private final @Nullable AliasTable byNorm;
    private final int[] visits;

    private final int[] bounds = new int[2 * BATCH_ROWS];
    private final double[] weights = new double[BATCH_ROWS];
    private final Block batch;
    private final RowView view = new RowView();

    @SuppressWarnings("UnusedVariable") // Without a use, the JIT would drop the loads that touch the rows.
    private double touched;

    /** Every member must have weight, so that a pass is as many steps as there are members. Only the norm order needs norms. */
    public Feeder(Block rows, int[] members, Order order, @Nullable Norms norms) {
        this.rows = rows;
        this.members = members;
        this.order = order;
        this.norms = norms;
        DoubleStream masses = Arrays.stream(members).mapToDouble(row -> mass(row));
        byNorm = order == Order.NORM ? new AliasTable(masses.toArray()) : null;
        visits = new int[members.length];
        batch = rows.view(bounds, new double[BATCH_ROWS], weights);
    }

    private double mass(int row) {
        return requireNonNull(norms).ofRow()[row] + norms.mean();
    }

    /** Makes a pass's visits from one up to another. */
    public void pass(SplittableRandom random, int from, int to, Sink sink) {
        if (order == Order.GIVEN && members.length == rows.size()) {
            sink.accept(rows, from, to);
            return;
        }
        chooseVisits(random);
        while (from < to) {
            int count = fillBatch(from, to);
            touch(count);
            sink.accept(batch, 0, count);
            from += count;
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

    /** Deals rows at random into hands of nearly one size, each in the order in which its rows were given. */
    public static List<int[]> deal(int[] rows, int hands, SplittableRandom random) {
        if (hands == 1) {
            return List.of(rows);
        }
        int[] handOf = IntStream.range(0, rows.length).map(i -> i % hands).toArray();
        shuffle(handOf, random);
        List<IntStream.Builder> dealt =
                Stream.generate(IntStream::builder).limit(hands).toList();
        IntStream.range(0, rows.length).forEach(i -> dealt.get(handOf[i]).add(rows[i]));
        return dealt.stream().map(hand -> hand.build().toArray()).toList();
    }

    private int fillBatch(int from, int to) {
        int most = Math.min(BATCH_ROWS, to - from), count = 0;
        for (long values = 0; count < most && (values < BATCH_VALUES || count < LEAST_BATCH_ROWS); count++) {
            int row = visits[from + count];
            bounds[2 * count] = rows.from(row);
            bounds[2 * count + 1] = rows.to(row);
            values += rows.to(row) - rows.from(row);
            batch.labels[count] = rows.labels[row];
            weights[count] = byNorm == null ? rows.weight(row) : rows.weight(row) * byNorm.meanMass / mass(row);
        }
        return count;
    }

    /** A loop of its own, so that no load here waits for the miss that finds its row. */
    private void touch(int count) {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            RowView row = batch.load(i, view);
            for (int at = row.from; at < row.to; at += DOUBLES_PER_LINE) {
                sum += row.value(at) + row.column(at);
            }
            sum += row.from < row.to ? row.value(row.to - 1) + row.column(row.to - 1) : 0;
        }
        touched = sum;
    }
}
