package dev.lockstep.internal.tune;

import static dev.lockstep.internal.tune.Units.CENTRE;
import static dev.lockstep.internal.tune.Units.COUNT;
import static dev.lockstep.internal.tune.Units.LIMIT;
import static dev.lockstep.internal.tune.Units.MAGNITUDES;
import static dev.lockstep.internal.tune.Units.PLACE;
import static dev.lockstep.internal.tune.Units.SCALE;
import static dev.lockstep.internal.tune.Units.SQUARES;
import static dev.lockstep.internal.tune.Units.SUM;
import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.layout.TunedLayout;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Scale;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Scales rows by their {@link Units}, and keeps those up to date. Only <i>frequent</i> columns are centred: all those
 * of dense rows, and any that is non-zero in over half of the sparse rows. There are at most twice as many of those as
 * the mean row has entries, so a sparse row stays sparse.
 */
final class Scaler {
    /** Rows of up to this many values never allocate. */
    private static final int FIRST_ROOM = 1 << 16;

    /** After a warm start, young columns are not clamped. This bound keeps their squares finite. */
    private static final double LARGEST_SCALED = 1e50;

    /** From this row on, the moments sample one row in four, and any row that follows an outlier. */
    private static final double SAMPLED_FROM = 2048;

    /**
     * A varying column's limit is at least {@link Units#LIMIT_RATIO}, so a row whose Σz⁸ is within this needs no clamp.
     */
    private static final double SAFE_EIGHTHS = StrictMath.pow(Units.LIMIT_RATIO, 8);

    final Units units;
    final Clamp clamp;

    /** The last row, scaled. */
    final RowView scaled = new RowView();

    /** Its ‖z‖². */
    double norm;

    /** Whether it had an outlier, which is a value past the clamp. */
    boolean hasOutlier;

    /** The rows that it has learnt from. */
    double rows;

    /** The number of those rows that have entered the moments, and the row up to which all do. */
    private double sampled, sampleAllUntil;

    private boolean samples;

    /** The frequent columns, and after them the last row's others. */
    int[] columns = {};

    int frequent;

    /**
     * A frequent column's {@code PLACE} is −1 less its position. Any other's is the serial number of its last entry,
     * which tells whether it is in the present row. This is the next serial number.
     */
    private double nextPlace = 1;

    /** The last row's values before and after scaling. */
    private double[] raw = {}, z = {};

    /** For the vector code: each frequent column's centre and scale, and its sums from dense rows, by feature. */
    private double[] centres = {}, scales = {}, sums = {}, magnitudes = {}, squares = {};

    /** The columns whose units are to be updated after this step. */
    private int[] due = {};

    private int dueCount;

    /** Frequent columns are updated round-robin, so that no step pays for them all. */
    private int turn;

    private double turnsDue;

    /** After a dense row, every column stays frequent until the count of sampled rows passes this. */
    private double denseUntil;

    private final TunerOptions options;
    private final int features;

    Scaler(TunerOptions options, int features, TunedLayout weights) {
        this.options = options;
        this.features = features;
        units = new Units(options, features, weights);
        clamp = new Clamp(options.loss(), weights);
        reserve(FIRST_ROOM);
    }

    private void reserve(long entries) {
        if (Math.min(entries, features) > columns.length) {
            int room = (int) Math.min(Math.max(entries, 2L * columns.length), features), whole = room + Lanes.WIDTH;
            columns = Arrays.copyOf(columns, room);
            due = new int[room];
            raw = new double[whole];
            z = new double[whole];
            if (room == features) {
                centres = new double[whole];
                scales = new double[whole];
                sums = new double[whole];
                magnitudes = new double[whole];
                squares = new double[whole];
                IntStream.range(0, frequent).forEach(at -> copyToVectors(columns[at]));
            }
        }
    }

    void reset() {
        units.reset();
        clamp.reset(options.isWarm());
        sampleAllUntil = SAMPLED_FROM;
        Arrays.fill(sums, 0);
        Arrays.fill(magnitudes, 0);
        Arrays.fill(squares, 0);
        rows = sampled = turnsDue = denseUntil = frequent = turn = dueCount = 0;
        ScaledColumns known = options.known();
        for (int i = 0; i < known.count(); i++) {
            // The trainer knows the spread only of the columns that it has centred.
            if (known.centre[i] != 0) {
                reserve(frequent + 1L);
                units.assume(known.columnOf[i], known.centre[i], known.spread[i], (double)
                        options.start().steps());
                place(known.columnOf[i], frequent++);
            }
        }
    }

    /**
     * Scales a row of the right shape, or refuses it and changes nothing. If it is to be learnt, {@link #updateUnits}
     * must follow the step.
     */
    void scale(RowView row, boolean learns) {
        hasOutlier = false;
        clamp.startRow();
        // A hash picks the rows, as a stream may be periodic. The penalties need every value, so with them all rows
        // are sampled.
        samples = learns
                && (rows < sampleAllUntil
                        || options.isPenalised()
                        || (((long) rows) * 0x9E3779B97F4A7C15L) >>> 62 == 0);
        if (row.isSparse() || frequent < features || !scaleDense(row)) {
            scaleEntries(row, learns);
        }
        if (learns && !row.isSparse()) {
            denseUntil = sampled + Units.LONGEST_PERIOD;
        }
    }

    /** The vector path. Returns false, and changes no statistics, unless every value is sure to be within its limit. */
    private boolean scaleDense(RowView row) {
        for (int j = 0; row.doubles == null && j < features; j++) {
            raw[j] = requireNonNull(row.floats)[row.from + j];
        }
        double[] x = row.doubles != null ? row.doubles : raw;
        int from = row.doubles != null ? row.from : 0;
        norm = Scale.SWEEPS.scale(x, from, features, centres, scales, SAFE_EIGHTHS, z);
        if (Double.isNaN(norm)) {
            return false;
        }
        if (samples) {
            Scale.SWEEPS.addMoments(z, features, sums, magnitudes, squares);
            // Only the penalties ask how often a dense column is zero.
            for (int j = 0; options.isPenalised() && j < features; j++) {
                units.hot[Units.at(j) + COUNT] += x[from + j] == 0 ? 1 : 0;
            }
        }
        scaled.point(null, z, null, 0, features);
        return true;
    }

    private void scaleEntries(RowView row, boolean learns) {
        reserve((long) frequent + row.to - row.from);
        int count = gather(row);
        if (learns && (rows == 0 || !row.isSparse())) {
            makeFrequent(count);
        }
        double[] hot = units.hot, raw = this.raw, z = this.z;
        int[] columns = this.columns;
        double sum = 0;
        for (int i = 0; i < count; i++) {
            int at = Units.at(columns[i]);
            double value = (raw[i] - hot[at + CENTRE]) * hot[at + SCALE], counted = value;
            if (!(Math.abs(value) <= hot[at + LIMIT])) {
                counted = scaleOnSlowPath(i, learns);
                value = z[i];
            }
            z[i] = value;
            sum += value * value;
            if (samples) {
                hot[at + SUM] += counted;
                hot[at + MAGNITUDES] += Math.abs(counted);
                hot[at + SQUARES] += counted * counted;
                if (i < frequent) {
                    hot[at + COUNT] += raw[i] == 0 ? 1 : 0;
                } else if (++hot[at + COUNT] > 0) {
                    markDue(columns[i]);
                }
            }
        }
        norm = sum;
        scaled.point(columns, z, null, 0, count);
    }

    private void markDue(int j) {
        if (dueCount == 0 || due[dueCount - 1] != j) {
            due[dueCount++] = j;
        }
    }

    /**
     * Writes a row's values to {@link #raw}, in the order of {@link #columns}, and returns how many there are. It sums
     * an index that repeats, and leaves out a sparse row's zeros.
     */
    private int gather(RowView row) {
        double[] hot = units.hot, raw = this.raw;
        int[] columns = this.columns;
        int[] indices = row.indices;
        double[] doubles = row.doubles;
        float[] floats = row.floats;
        int count = frequent, from = row.from, to = row.to, limit = features & Integer.MAX_VALUE;
        double check = 0, first = nextPlace, next = first;
        nextPlace += to - from;
        for (int i = 0; i < count; i++) {
            raw[i] = 0;
        }
        for (int i = from; i < to; i++) {
            int j = indices == null ? i - from : indices[i];
            double value = doubles != null ? doubles[i] : floats != null ? floats[i] : 1;
            if (j < 0 || j >= limit) {
                check = Double.NaN;
                break;
            }
            check += value;
            double place = hot[Units.at(j) + PLACE];
            if (place < 0) {
                raw[-1 - (int) place] += value;
            } else if (place >= first) {
                raw[frequent + (int) (place - first)] += value;
            } else if (value != 0 || indices == null) {
                hot[Units.at(j) + PLACE] = next++;
                columns[count] = j;
                raw[count++] = value;
            }
        }
        if (!Double.isFinite(check)) {
            RowCheck.entries(row, features, Precision.DOUBLE, options.missingValues());
        }
        return count;
    }

    private void makeFrequent(int count) {
        for (; frequent < count; frequent++) {
            int j = columns[frequent];
            updateUnits(j, false, true);
            place(j, frequent);
        }
    }

    /** Scales a value that is missing, or past its limit. Sets its z, and returns the value that enters the moments. */
    private double scaleOnSlowPath(int i, boolean learns) {
        int j = columns[i];
        double value = Clamp.bounded(raw[i], Units.LARGEST);
        if (Double.isNaN(value)) {
            if (samples) {
                units.skip(j);
            }
            z[i] = 0;
            return 0;
        }
        boolean constant = units.hot[Units.at(j) + LIMIT] == 0;
        if (learns && constant) {
            if (i < frequent && options.intercept() && units.rowsSeen(j, sampled) == 0) {
                units.centreAt(j, value);
            } else {
                units.setFirstUnit(j, value, i < frequent, sampled);
            }
            copyToVectors(j);
        }
        boolean young = units.isYoung(j);
        double free = Clamp.bounded((value - units.centre(j)) * units.scale(j), LARGEST_SCALED);
        double clamped = clamp.apply(j, free, units.hot[Units.at(j) + LIMIT], !young);
        if (samples && young) {
            markDue(j);
        }
        // A young column's limit rests on few values, whereas a warm start's weights are valid beyond it.
        z[i] = young && options.isWarm() ? free : clamped;
        if (clamped == free) {
            return free;
        }
        hasOutlier = true;
        sampleAllUntil = learns ? Math.max(sampleAllUntil, rows + 2) : sampleAllUntil;
        return young ? clamped : Units.WINSOR * clamped;
    }

    /** How far from its centre a column's raw value is clamped, at a multiple of its limit. */
    double radius(int j, double multiple) {
        return options.isWarm() && units.isYoung(j)
                ? Double.MAX_VALUE
                : multiple * units.hot[Units.at(j) + LIMIT] / units.scale(j);
    }

    /** Counts the row that has been learnt, and updates the units of the columns that are due. */
    void updateUnits() {
        rows++;

        if (!samples) {
            return;
        }
        sampled++;
        while (dueCount > 0) {
            updateUnits(due[--dueCount]);
        }
        turnsDue += frequent / Math.min(Units.LONGEST_PERIOD, Math.max(1, sampled / 8));
        for (; turnsDue >= 1 && frequent > 0; turnsDue--) {
            turn = turn + 1 < frequent ? turn + 1 : 0;
            updateUnits(columns[turn]);
        }
    }

    private void updateUnits(int j) {
        int place = (int) Math.max(-1, -1 - units.hot[Units.at(j) + PLACE]);
        boolean was = place >= 0;
        if (updateUnits(j, was, was && sampled <= denseUntil)) {
            place(j, was ? place : frequent++);
        } else if (was) {
            place(columns[--frequent], place);
            units.hot[Units.at(j) + PLACE] = 0;
        }
    }

    private void place(int j, int place) {
        columns[place] = j;
        units.hot[Units.at(j) + PLACE] = -1 - place;
        copyToVectors(j);
    }

    private boolean updateUnits(int j, boolean was, boolean stays) {
        if (was && sums.length > 0) {
            int at = Units.at(j);
            units.hot[at + SUM] += sums[j];
            units.hot[at + MAGNITUDES] += magnitudes[j];
            units.hot[at + SQUARES] += squares[j];
            sums[j] = magnitudes[j] = squares[j] = 0;
        }
        return units.update(j, sampled, was, stays);
    }

    private void copyToVectors(int j) {
        if (centres.length > 0) {
            centres[j] = units.centre(j);
            // Any change in a column that has been constant must fail the check.
            scales[j] = units.hot[Units.at(j) + LIMIT] == 0 ? Double.MAX_VALUE : units.scale(j);
        }
    }

    /** Copies the state of a scaler for no more features. */
    void copy(Scaler from) {
        units.copy(from.units);
        reserve(from.denseUntil > 0 ? features : from.frequent);
        clamp.multiple = from.clamp.multiple;
        rows = from.rows;
        sampled = from.sampled;
        sampleAllUntil = from.sampleAllUntil;
        nextPlace = from.nextPlace;
        turn = from.turn;
        turnsDue = from.turnsDue;
        denseUntil = from.denseUntil;
        frequent = from.frequent;
        System.arraycopy(from.columns, 0, columns, 0, frequent);
        int length = from.denseUntil > 0 ? from.features : 0;
        Arrays.fill(sums, 0);
        Arrays.fill(magnitudes, 0);
        Arrays.fill(squares, 0);
        System.arraycopy(from.sums, 0, sums, 0, length);
        System.arraycopy(from.magnitudes, 0, magnitudes, 0, length);
        System.arraycopy(from.squares, 0, squares, 0, length);
        for (int place = 0; place < frequent; place++) {
            copyToVectors(columns[place]);
        }
    }

    void visit(DoubleUnaryOperator visitor) {
        units.visit(visitor);
        clamp.multiple = visitor.applyAsDouble(clamp.multiple);
        rows = visitor.applyAsDouble(rows);
        sampled = visitor.applyAsDouble(sampled);
        sampleAllUntil = visitor.applyAsDouble(sampleAllUntil);
        turnsDue = visitor.applyAsDouble(turnsDue);
        denseUntil = visitor.applyAsDouble(denseUntil);
        turn = Require.within("a turn", (int) visitor.applyAsDouble(turn), 0, features);
        int count =
                Require.within("the number of frequent columns", (int) visitor.applyAsDouble(frequent), 0, features);
        reserve(denseUntil > 0 ? features : count);
        // A new scaler may already list the frequent columns of its warm start.
        for (int place = 0; place < frequent; place++) {
            units.hot[Units.at(columns[place]) + PLACE] = 0;
        }
        frequent = count;
        for (int place = 0; place < frequent; place++) {
            int j = Require.within("a column", (int) visitor.applyAsDouble(columns[place]), 0, features - 1);
            place(j, place);
            if (denseUntil > 0) {
                sums[j] = visitor.applyAsDouble(sums[j]);
                magnitudes[j] = visitor.applyAsDouble(magnitudes[j]);
                squares[j] = visitor.applyAsDouble(squares[j]);
            }
        }
    }
}
