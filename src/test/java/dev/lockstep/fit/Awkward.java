package dev.lockstep.fit;

import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Kinds of table that defeat a scale for each column. Each is a linear image of plain columns, on which Newton is at ease. */
enum Awkward {
    SMALL_SPARSE,
    ONE_OUTLIER,
    /** Entries that are wrong, so that some contradict their rows' labels. */
    WRONG_ENTRIES,
    HEAVY_TAILS,
    TWIN_COLUMNS,
    TIMESTAMP,
    NEARLY_CONSTANT,
    OFFSET;
    private static final int NUMBERS = 6, CATEGORIES = 30;

    /** The plain rows end in a 1, which stands for the intercept. */
    @SuppressWarnings("ArrayRecordComponent") // No one compares two.
    record Drawn(double[][] plain, double[] labels, Rows rows) {}

    boolean hasIntercept() {
        return this != OFFSET;
    }

    /** The seed fixes the model; training and test rows are drawn apart. */
    Drawn draw(Loss loss, int size, long seed, boolean test) {
        int width = NUMBERS + (this == TIMESTAMP ? CATEGORIES - 1 : 0);
        double[] truth = new SplittableRandom(seed).doubles(width + 1, -1, 1).toArray();
        SplittableRandom random = new SplittableRandom(2 * seed + (test ? 1000 : 1001));
        double[][] plain = new double[size][], shown = new double[size][];
        double[] labels = new double[size];
        for (int i = 0; i < size; i++) {
            plain[i] = plainRow(random, width);
            if (this == ONE_OUTLIER && !test && i == size / 3) {
                plain[i][1] = 1e7;
            }
            double score = 0;
            for (int j = 0; j <= width; j++) {
                score += truth[j] * plain[i][j];
            }
            labels[i] = !loss.isClassification()
                    ? score + 0.1 * random.nextGaussian()
                    : random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1;
            if (this == WRONG_ENTRIES && !test && i < 4) {
                plain[i][i] = 1e6;
            }
            shown[i] = disguised(Arrays.copyOf(plain[i], width + 1), random, test);
        }
        return new Drawn(
                plain, labels, new Table(shown, labels, labels).unweighted().rows(false, Precision.DOUBLE));
    }

    private double[] plainRow(SplittableRandom random, int width) {
        double[] row = new double[width + 1];
        for (int j = 0; j < NUMBERS; j++) {
            double normal = random.nextGaussian();
            row[j] = this == HEAVY_TAILS
                    ? Math.exp(1.5 * normal)
                    : this == SMALL_SPARSE && random.nextInt(5) > 0 ? 0 : normal;
        }
        row[this == TIMESTAMP ? NUMBERS + random.nextInt(CATEGORIES) : width] = 1;
        row[width] = 1;
        return row;
    }

    /** The last column is 0 unless the kind has a use for it. */
    private double[] disguised(double[] row, SplittableRandom random, boolean test) {
        int last = row.length - 1;
        row[last] = 0;
        switch (this) {
            case SMALL_SPARSE -> Arrays.setAll(row, j -> row[j] * Math.pow(10, -2 - j));
            case TWIN_COLUMNS -> row[1] = row[0] + 0.003 * row[1];
            case TIMESTAMP -> {
                row[0] = 1.7e9 + 3e6 * row[0];
                row[last] = 1 - Arrays.stream(row, NUMBERS, last).sum();
            }
            case NEARLY_CONSTANT -> row[last] = 0.3 + Math.ulp(0.3) * random.nextInt(3) + (test ? 1e-6 : 0);
            case OFFSET -> {
                row[0] += 5000;
                row[last] = 1;
            }
            case ONE_OUTLIER, WRONG_ENTRIES, HEAVY_TAILS -> {}
        }
        return row;
    }
}
