package dev.lockstep.internal.tune;

import dev.lockstep.internal.engine.layout.TunedLayout;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;

/**
 * Each column's centre, scale and limit, and the running moments that they come from. A scaled value is z = (x − centre)·scale.
 *
 * <p>With m₁ and m₂ the means of |z| and z², the ratio r = m₂/m₁ is the size of a column's usual deviation, and p = m₁²/m₂ the share of rows that have one.
 * The unit is r·p^¼. That is about the standard deviation of a normal column, and it gives a rare column a larger step than a common one. Neither
 * changes if a centred column is shifted.
 */
final class Units {
    /**
     * The fields that each value reads and writes, which fill one cache line. The three sums are over the values since
     * the column's last update.
     */
    static final int CENTRE = 0, SCALE = 1, LIMIT = 2, SUM = 3, MAGNITUDES = 4, SQUARES = 5, COUNT = 6, PLACE = 7;

    /**
     * The fields that only updates use: the rows behind the moments, the row of the last update, the moments, the share
     * and number of non-zeros, and the non-zeros between updates.
     */
    private static final int ROWS = 0, SINCE = 1, MEAN = 2, M1 = 3, M2 = 4, SHARE = 5, VALUES = 6, DUE = 7;

    static final int SIZE = 8;

    /** A column's limit is this many times r. See {@link Clamp}. */
    static final double LIMIT_RATIO = 10;

    /** The moments cover about {@code MEMORY} deviations, and at most {@code MOST_ROWS} rows. */
    private static final double MEMORY = 1024, MOST_ROWS = 1 << 14;

    /** No column counts as rarer than this. On text, still larger steps would only add noise. */
    private static final double RAREST = 1.0 / 64;

    /** The mean of |z| under the standard normal distribution. */
    private static final double NORMAL_M1 = Math.sqrt(2 / Math.PI);

    /** A column is <i>young</i>, and its unit unreliable, until it has had this many deviations. */
    private static final double YOUNG = 16;

    /** The most values between two updates of a column's unit. */
    static final double LONGEST_PERIOD = 256;

    /** A change of unit multiplies a young column's scaled weight by no more than this. */
    private static final double MOST_GROWTH = 2;

    /**
     * Clamped values enter the moments at this fraction of the clamp, so that a few outliers cannot raise the limit
     * without end.
     */
    static final double WINSOR = 0.3;

    /** It takes at least this many new values to discard the old moments. */
    private static final double ENOUGH = 8;

    /**
     * In its first rows a column has no limit to keep an outlier out. The units of a warm start are trusted for longer.
     */
    private static final double FIRST_ROWS = 128, TRUSTED_ROWS = 4096;

    /** Relative differences below this may be only rounding error. */
    private static final double NOISE = 1e-12;

    /** Within these sizes no square, and no weight in the rows' own units, overflows. */
    static final double LARGEST = 1e150;

    /** The most values in L1's mean subgradient. More would give more zeros, and make a weight slower to come back after a drift. */
    private static final double LONGEST_SUBGRADIENT = 1 << 16;

    final double[] hot;

    /** Each column's three factors for {@link Tuning#penalise}; empty without a penalty. */
    final double[] penalties;

    private final double[] cold;
    private final TunerOptions options;
    private final TunedLayout weights;

    Units(TunerOptions options, int features, TunedLayout weights) {
        this.options = options;
        this.weights = weights;
        hot = new double[at(features)];
        cold = new double[hot.length];
        penalties = new double[options.isPenalised() ? 3 * features : 0];
    }

    static int at(int j) {
        return Lanes.PAD + j * SIZE;
    }

    void reset() {
        Arrays.fill(hot, 0);
        Arrays.fill(cold, 0);
        Arrays.fill(penalties, 0);
        for (int at = at(0); at < hot.length; at += SIZE) {
            hot[at + SCALE] = 1;
        }
    }

    double centre(int j) {
        return hot[at(j) + CENTRE];
    }

    double scale(int j) {
        return hot[at(j) + SCALE];
    }

    /** Returns the rows that the column has seen, given the count of all sampled rows. */
    double rowsSeen(int j, double rows) {
        return cold[at(j) + ROWS] + (rows - cold[at(j) + SINCE]);
    }

    /** Leaves the present row out of a column's moments. */
    void skip(int j) {
        cold[at(j) + SINCE]++;
    }

    boolean isYoung(int j) {
        int at = at(j);
        return cold[at + ROWS] * cold[at + M1] * cold[at + M1] <= YOUNG * cold[at + M2];
    }

    /** Takes a column's first value as its centre. */
    void centreAt(int j, double value) {
        move(j, (value - centre(j)) * scale(j), 1);
        hot[at(j) + CENTRE] = value;
    }

    /** Gives a column that has been constant a unit, from its first deviation. */
    void setFirstUnit(int j, double value, boolean frequent, double rows) {
        double rarityFactor = rarityFactor(1 / (rowsSeen(j, rows) + 1));
        double factor = bounded(j, Math.abs(value - centre(j)) * rarityFactor) * scale(j);
        move(j, 0, factor);
        hot[at(j) + LIMIT] = LIMIT_RATIO / rarityFactor;
        setPenalties(j, frequent, rows);
    }

    /** Gives a new column the moments of a normal one that has been seen in this many rows. */
    void assume(int j, double centre, double deviation, double rows) {
        int at = at(j);
        centreAt(j, centre);
        move(j, 0, bounded(j, deviation));
        hot[at + LIMIT] = LIMIT_RATIO / NORMAL_M1;
        cold[at + ROWS] = cold[at + VALUES] = rows;
        cold[at + M1] = NORMAL_M1;
        cold[at + M2] = cold[at + SHARE] = 1;
        setPenalties(j, true, rows);
    }

    private static double rarityFactor(double share) {
        return Math.sqrt(Math.sqrt(Math.max(RAREST, share)));
    }

    private double bounded(int j, double unit) {
        return Math.max(unit, Math.max(1 / LARGEST, NOISE * Math.abs(centre(j))));
    }

    /** Moves the centre by a shift in the present units, and then multiplies the unit by a factor. The chains stay the same functions of the raw row. */
    private void move(int j, double shift, double factor) {
        int at = at(j);
        double centre = hot[at + CENTRE] + shift / hot[at + SCALE];
        // Weights that were learnt while the spread seemed tiny are mostly noise, which a larger unit would amplify.
        weights.convert(
                j,
                (centre - hot[at + CENTRE]) * hot[at + SCALE],
                options.isWarm() || !isYoung(j) ? factor : Math.min(factor, MOST_GROWTH));
        hot[at + CENTRE] = centre;
        hot[at + SCALE] /= factor;
    }

    /** Restarts a column's count. */
    private void startCount(int at, boolean frequent) {
        cold[at + DUE] = frequent ? 0 : Math.min(LONGEST_PERIOD, cold[at + VALUES]);
        hot[at + COUNT] = -cold[at + DUE];
    }

    /**
     * Merges the sums into the moments, and sets the units from those. Returns whether the column is frequent from now
     * on. A frequent column counts its zeros. A rare one counts its non-zeros, up from a negative number, and its next
     * update is due when that passes 0.
     */
    boolean update(int j, double rows, boolean wasFrequent, boolean staysFrequent) {
        int at = at(j);
        double newRows = rows - cold[at + SINCE];
        if (newRows <= 0) {
            startCount(at, wasFrequent || staysFrequent);
            return wasFrequent || staysFrequent;
        }
        double values = wasFrequent ? newRows - hot[at + COUNT] : hot[at + COUNT] + cold[at + DUE];
        // If most new values were clamped, the column has shifted. Their variance then means nothing, and the unit
        // grows to their size.
        boolean outgrown =
                wasFrequent && values >= ENOUGH && hot[at + MAGNITUDES] / newRows > 0.75 * WINSOR * hot[at + LIMIT];
        double old = outgrown ? 0 : keptRows(at, newRows, values, rows, wasFrequent), all = old + newRows;
        double mean = (old * cold[at + MEAN] + hot[at + SUM]) / all,
                m1 = (old * cold[at + M1] + hot[at + MAGNITUDES]) / all;
        double uncentred = (old * cold[at + M2] + hot[at + SQUARES]) / all,
                share = (old * cold[at + SHARE] + values) / all;
        boolean frequent = staysFrequent || share > 0.5;
        double shift = frequent && options.intercept() ? mean : -centre(j) * scale(j);
        double m2 = outgrown ? uncentred : uncentred - shift * (2 * mean - shift), factor = 1;
        if (m2 > NOISE * uncentred && m2 > Double.MIN_NORMAL) {
            double p = wasFrequent && !frequent ? share : Math.min(1, m1 * m1 / m2),
                    r = Math.sqrt(m2 / Math.max(Double.MIN_NORMAL, p));
            factor = bounded(j, r * rarityFactor(p) / scale(j)) * scale(j);
            r /= factor;
            m1 = p * r;
            m2 = m1 * r;
            hot[at + LIMIT] = LIMIT_RATIO * Math.max(1, r);
        } else {
            // The column is constant, or its centre was so far off that its spread is lost in rounding.
            all = uncentred == 0 ? all : 0;
            m1 = m2 = hot[at + LIMIT] = 0;
        }
        move(j, shift, factor);
        hot[at + CENTRE] = frequent ? hot[at + CENTRE] : 0;
        hot[at + SUM] = hot[at + MAGNITUDES] = hot[at + SQUARES] = 0;
        cold[at + ROWS] = all;
        cold[at + SINCE] = rows;
        cold[at + MEAN] = (mean - shift) / factor;
        cold[at + M1] = m1;
        cold[at + M2] = m2;
        cold[at + SHARE] = share;
        cold[at + VALUES] += values;
        startCount(at, frequent);
        setPenalties(j, frequent, rows);
        return frequent;
    }

    /**
     * Returns how many rows the old moments still count for. That is 0 if the new values vary so much less that the old
     * ones must have been outliers.
     */
    private double keptRows(int at, double newRows, double values, double rows, boolean frequent) {
        double m2 = cold[at + M2], p = m2 == 0 ? 0 : cold[at + M1] * cold[at + M1] / m2;
        double mean = hot[at + SUM] / newRows,
                square = hot[at + SQUARES] / newRows,
                variance = frequent ? square - mean * mean : square;
        // A column with a long tail can vary little for a while by chance, and one that marks a rare event is mostly
        // constant.
        boolean trusted = options.isWarm() && rows < TRUSTED_ROWS;
        double collapse = trusted ? 1e-6 : newRows * p >= ENOUGH ? 1.0 / 16 : rows <= FIRST_ROWS ? 1e-3 : 1e-6;
        boolean informative = values >= ENOUGH && (variance > NOISE * square || (rows <= FIRST_ROWS && !trusted));
        return informative && variance < collapse * m2 ? 0 : Math.min(cold[at + ROWS], Math.min(MOST_ROWS, MEMORY / p));
    }

    /**
     * The penalties are on the trainer's scale. A rare column is penalised only when it occurs, so its penalty is
     * multiplied by the mean gap between its values.
     */
    private void setPenalties(int j, boolean frequent, double rows) {
        if (penalties.length == 0) {
            return;
        }
        int at = at(j);
        double share = Math.max(1 / (rows + 1), cold[at + SHARE]), scale = scale(j), unit = scale;
        if (options.scaledPenalty()) {
            double centre = centre(j) * scale, size = Math.sqrt((cold[at + M2] + centre * centre) / share);
            boolean indicator = Math.abs(size / scale - 1) < 1e-6;
            unit = share > 0.5 && !indicator ? Math.sqrt(cold[at + M2]) : Math.max(scale, size);
        }
        double gap = frequent ? 1 : 1 / share;
        penalties[3 * j] = Math.min(LARGEST, options.l2() * gap * unit * unit);
        penalties[3 * j + 1] = Math.min(LARGEST, options.l1() * gap * unit);
        penalties[3 * j + 2] = Math.min(LONGEST_SUBGRADIENT, 1 + cold[at + VALUES]);
    }

    /** Copies the state of units for no more features. */
    void copy(Units from) {
        System.arraycopy(from.hot, 0, hot, 0, from.hot.length);
        System.arraycopy(from.penalties, 0, penalties, 0, from.penalties.length);
        System.arraycopy(from.cold, 0, cold, 0, from.cold.length);
    }

    void visit(DoubleUnaryOperator visitor) {
        Arrays.setAll(penalties, at -> visitor.applyAsDouble(penalties[at]));
        for (int at = at(0); at < hot.length; at += SIZE) {
            for (int i = 0; i < PLACE; i++) {
                hot[at + i] = visitor.applyAsDouble(hot[at + i]);
            }
            for (int i = 0; i < SIZE; i++) {
                cold[at + i] = visitor.applyAsDouble(cold[at + i]);
            }
        }
    }
}
