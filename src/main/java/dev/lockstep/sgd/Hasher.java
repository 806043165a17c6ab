package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Names;
import java.util.Arrays;
import java.util.Objects;

/**
 * Fills a sparse {@link Row} from named features. A name's index and sign come from the MurmurHash3 of its UTF-8, as in
 * scikit-learn's {@code FeatureHasher}. The signs make names that share an index cancel on average.
 *
 * <p>Each adding method returns the number of its entry, which {@link #addCross} takes. It keeps no argument, and
 * allocates only to outgrow the longest row so far, from 256 entries and 4 KiB of names up to 2²⁴ and 256 MiB. One that
 * throws adds nothing. Each thread needs a hasher of its own.
 */
public final class Hasher {
    private static final int FIRST_ROOM = 256, MOST_ENTRIES = 1 << 24;
    private final int width, seed;
    private final Names names = new Names();
    private final Row row = new Row();
    private int[] indices = new int[FIRST_ROOM];

    /** Each entry's value with the hash's sign, and its value as given. */
    private double[] values = new double[FIRST_ROOM], given = new double[FIRST_ROOM];

    /** Entry i's name runs from {@code bounds[i]} to {@code bounds[i + 1]}. */
    private int[] bounds = new int[FIRST_ROOM + 1];

    private int count, marked;
    private final Candidates candidates = new Candidates();

    /** Makes one with no entries. */
    public Hasher(Hashing hashing) {
        width = Require.given("hashing", hashing).width();
        seed = hashing.seed();
    }

    /** Starts the next row, with no entries, no label and weight 1. It also drops the mark and the candidates. */
    public void clear() {
        count = 0;
        mark();
        row.label(Double.NaN).weight(1);
    }

    /**
     * Makes the entries so far the context, and drops any candidates. Those entries keep their numbers, so later ones
     * can cross with them.
     */
    public void mark() {
        marked = count;
        candidates.rows.start(indices, values, count);
    }

    /** Drops the entries that were added since the {@link #mark}, or all if there is none. */
    public void rewind() {
        count = marked;
    }

    /**
     * Keeps the row as the next of the {@link #candidates}, and {@linkplain #rewind rewinds}. {@link #mark} the context
     * first, or it is dropped too. Returns the candidate's number. It allocates only to outgrow the largest request so
     * far, up to 2²⁸ entries.
     */
    public int addCandidate() {
        candidates.rows.add(indices, values, marked, count);
        rewind();
        return candidates.size() - 1;
    }

    /** Returns the candidates since the {@link #mark}, in the same object each time. */
    public Candidates candidates() {
        return candidates;
    }

    /** Returns the view of the entries so far, which is the same object each time. Ask again after adding more. */
    public Row row() {
        return row.sparse(indices, values, 0, count);
    }

    /** Adds a name that is simply present, such as a word: its value is 1. */
    public int add(CharSequence name) {
        return addNumber(name, 1);
    }

    /** The same for a name in UTF-8. */
    public int add(byte[] name, int offset, int length) {
        return addNumber(name, offset, length, 1);
    }

    /**
     * Adds a name with a value. An optimizer with a given step size does not scale it, so keep it near 1 for those.
     *
     * @throws IllegalArgumentException unless the value is finite
     */
    public int addNumber(CharSequence name, double value) {
        next().put(Require.given("name", name));
        return addNext(value);
    }

    /** The same for a name in UTF-8. */
    public int addNumber(byte[] name, int offset, int length, double value) {
        Objects.checkFromIndexSize(offset, length, Require.given("name", name).length);
        next().put(name, offset, length);
        return addNext(value);
    }

    /** Adds the name {@code field=category}, with the value 1. */
    public int addCategory(CharSequence field, CharSequence category) {
        next(field).put(Require.given("category", category));
        return addNext(1);
    }

    /** The same for a category in UTF-8. */
    public int addCategory(CharSequence field, byte[] category, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, Require.given("category", category).length);
        next(field).put(category, offset, length);
        return addNext(1);
    }

    /** The same for a category that is named by this number in decimal. */
    public int addId(CharSequence field, long id) {
        next(field).putDecimal(id);
        return addNext(1);
    }

    /**
     * Adds the cross of two of this row's entries: their names joined by {@code ^}, and the product of their values.
     *
     * @throws IndexOutOfBoundsException unless both are entries
     */
    public int addCross(int first, int second) {
        double product = given[Objects.checkIndex(first, count)] * given[Objects.checkIndex(second, count)];
        next().repeat(bounds[first], bounds[first + 1]).putAscii('^').repeat(bounds[second], bounds[second + 1]);
        return addNext(product);
    }

    /** Returns the feature that an entry hashed to. */
    public int index(int entry) {
        return indices[Objects.checkIndex(entry, count)];
    }

    /** Returns an entry's value in the row: the one given, or its negative. */
    public double value(int entry) {
        return values[Objects.checkIndex(entry, count)];
    }

    private Names next() {
        names.end = bounds[count];
        return names;
    }

    private Names next(CharSequence field) {
        return next().put(Require.given("field", field)).putAscii('=');
    }

    private int addNext(double value) {
        if (!Double.isFinite(value)) {
            Require.that(false, "the value of entry " + count, value, "finite");
        }
        if (count == indices.length) {
            grow();
        }
        int hash = names.hash(bounds[count], seed);
        // The magnitude of the least int is itself, which is right when it is read as unsigned.
        int size = Math.abs(hash);
        indices[count] = (width & (width - 1)) == 0 ? size & (width - 1) : Integer.remainderUnsigned(size, width);
        values[count] = value * ((hash >> 31) | 1);
        given[count] = value;
        bounds[count + 1] = names.end;
        return count++;
    }

    private void grow() {
        Require.within("the number of entries", count + 1, 0, MOST_ENTRIES);
        indices = Arrays.copyOf(indices, 2 * count);
        values = Arrays.copyOf(values, 2 * count);
        given = Arrays.copyOf(given, 2 * count);
        bounds = Arrays.copyOf(bounds, 2 * count + 1);
    }
}
