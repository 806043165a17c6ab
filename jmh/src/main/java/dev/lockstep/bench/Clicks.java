package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A generated stream of hashed events, of which about one in twenty is a click. Each has 24 fields, of 4 to a million values that
 * follow Zipf's law, and 8 crosses of them. A fifth of the fields' values sway the chance of a click.
 */
final class Clicks {
    static final Hashing HASHING = new Hashing(1 << 20, 0);
    static final int EVENTS = 3_000_000, FIELDS = 24, ENTRIES = 32;

    /** The best steps of each for this penalty on held-out events, as {@link ClickStudy} finds them. */
    static final double PLAIN_STEP = 0.02, ADAPTIVE_STEP = 0.8, FTRL_STEP = 0.2, L1 = 2e-6;

    private static final String[] NAMES =
            IntStream.range(0, FIELDS).mapToObj(f -> "f" + f).toArray(String[]::new);

    final int[] indices;
    final float[] values;
    final double[] labels;

    Clicks(int events, long seed) {
        indices = new int[events * ENTRIES];
        values = new float[indices.length];
        labels = new double[events];
        SplittableRandom random = new SplittableRandom(seed);
        Hasher hasher = new Hasher(HASHING);
        for (int event = 0; event < events; event++) {
            labels[event] = random.nextDouble() * (1 + Math.exp(-draw(random, hasher))) < 1 ? 1 : -1;
            for (int entry = 0; entry < ENTRIES; entry++) {
                indices[event * ENTRIES + entry] = hasher.index(entry);
                values[event * ENTRIES + entry] = (float) hasher.value(entry);
            }
        }
    }

    /** Fills the hasher with an event, and returns its true score. */
    private static double draw(SplittableRandom random, Hasher hasher) {
        hasher.clear();
        double score = -3.5;
        for (int field = 0; field < FIELDS; field++) {
            double bits = 2 + 18.0 * field / (FIELDS - 1);
            long id = (long) Math.exp(random.nextDouble() * bits * Math.log(2));
            hasher.addId(NAMES[field], id);
            SplittableRandom taste = new SplittableRandom(id * FIELDS + field);
            score += taste.nextInt(5) == 0 ? taste.nextDouble(-1, 1) : 0;
        }
        for (int cross = 0; cross < ENTRIES - FIELDS; cross++) {
            hasher.addCross(cross, FIELDS / 2 + cross);
        }
        return score;
    }

    static Sgd plain(double step) {
        return Sgd.builder(HASHING)
                .stepSize(StepSize.constant(step))
                .average(Average.linear())
                .build();
    }

    static Sgd sparse(double step, double l1) {
        return Sgd.builder(HASHING)
                .stepSize(StepSize.constant(step))
                .average(Average.linear())
                .adaptive(true)
                .l1(l1)
                .build();
    }

    Row view(int event, Row row) {
        return row.sparse(indices, values, event * ENTRIES, ENTRIES).label(labels[event]);
    }

    Rows rows() {
        int[] offsets = IntStream.rangeClosed(0, labels.length)
                .map(event -> event * ENTRIES)
                .toArray();
        return Rows.sparse(offsets, indices, values, HASHING.width(), labels);
    }
}
