package dev.lockstep.internal.rows;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Many rows in shared arrays: dense, CSR, or picked out of another block without a copy. Nothing here is checked. */
public final class Block implements Serializable {
    public static final int MAX_LENGTH = Integer.MAX_VALUE - 8;
    private static final long serialVersionUID = 1;

    /**
     * These three are as in {@link RowView}. For external rows they are empty or null, and only tell the kind of row.
     */
    public final int @Nullable [] indices;

    public final double @Nullable [] doubles;
    public final float @Nullable [] floats;
    public final int features;
    public final double[] labels;
    public final double @Nullable [] weights;

    public final transient @Nullable ExternalRows external;

    /** The number that error messages give row 0, if this is a batch copied from the middle of another block. */
    int firstNumber;

    /** The distance from one dense row to the next; 1 for external rows that are addressed by their number. */
    private final int stride;

    /** Null where dense rows are contiguous. */
    private final int @Nullable [] offsets;

    /** 1 where a row ends as the next starts, and 2 where each has its own pair of offsets. */
    private final int offsetsPerRow;

    public Block(
            int @Nullable [] offsets,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int features,
            double[] labels) {
        this(offsets, indices, doubles, floats, null, features, labels);
    }

    public Block(int @Nullable [] offsets, ExternalRows external, int features, double[] labels) {
        this(
                offsets,
                external.emptyIndices(),
                external.emptyDoubles(),
                external.emptyFloats(),
                external,
                features,
                labels);
    }

    private Block(
            int @Nullable [] offsets,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            @Nullable ExternalRows external,
            int features,
            double[] labels) {
        this.external = external;
        stride = external == null || external.isBuffered() ? features : 1;
        this.offsets = offsets;
        this.indices = indices;
        this.doubles = doubles;
        this.floats = floats;
        this.features = features;
        this.labels = labels;
        offsetsPerRow = 1;
        weights = null;
    }

    private Block(
            Block values, int @Nullable [] offsets, int offsetsPerRow, double[] labels, double @Nullable [] weights) {
        indices = values.indices;
        doubles = values.doubles;
        floats = values.floats;
        external = values.external;
        stride = values.stride;
        features = values.features;
        this.offsets = offsets;
        this.offsetsPerRow = offsetsPerRow;
        this.labels = labels;
        this.weights = weights;
    }

    /** Returns a block of zeros, to be filled in order by {@link #put} and {@link #endRow}. */
    public static Block allocate(boolean dense, Precision precision, int features, double[] labels, long entries) {
        Require.that(entries <= MAX_LENGTH, "the number of values", entries, "at most 2^31 - 9");
        double[] doubles = precision == Precision.DOUBLE ? new double[(int) entries] : null;
        int[] offsets = dense ? null : new int[labels.length + 1], indices = dense ? null : new int[(int) entries];
        return new Block(
                offsets, indices, doubles, doubles == null ? new float[(int) entries] : null, features, labels);
    }

    /** The same for sparse rows of ones. */
    public static Block allocateOnes(int features, double[] labels, long entries) {
        Require.that(entries <= MAX_LENGTH, "the number of values", entries, "at most 2^31 - 9");
        return new Block(new int[labels.length + 1], new int[(int) entries], null, null, features, labels);
    }

    /** Writes a row's value: at its column if the block is dense, and else as entry {@code at}. */
    public void put(int row, int at, int column, double value) {
        if (indices == null) {
            at = row * features + column;
        } else {
            indices[at] = column;
        }
        if (doubles != null) {
            doubles[at] = value;
        } else if (floats != null) {
            floats[at] = (float) value;
        }
    }

    public void endRow(int row, int at) {
        if (offsets != null) {
            offsets[row + 1] = at;
        }
    }

    public Block with(double[] newLabels, double @Nullable [] newWeights) {
        return new Block(this, offsets, offsetsPerRow, newLabels, newWeights);
    }

    /** Returns a view of these values, in which row i runs from {@code bounds[2i]} to {@code bounds[2i + 1]}. */
    Block view(int[] bounds, double[] newLabels, double @Nullable [] newWeights) {
        return new Block(this, bounds, 2, newLabels, newWeights);
    }

    /** Returns a view of the rows with these numbers. Their values are not copied. */
    public Block pick(int[] rows) {
        int[] bounds = new int[2 * rows.length];
        double[] newLabels = new double[rows.length], newWeights = weights == null ? null : new double[rows.length];
        for (int i = 0; i < rows.length; i++) {
            bounds[2 * i] = from(rows[i]);
            bounds[2 * i + 1] = to(rows[i]);
            newLabels[i] = labels[rows[i]];
            if (newWeights != null) {
                newWeights[i] = weight(rows[i]);
            }
        }
        return view(bounds, newLabels, newWeights);
    }

    /** Returns a view of at most {@code most} evenly spaced rows. */
    public Block spaced(int most) {
        int[] rows = new int[Math.min(most, size())];
        Arrays.setAll(rows, i -> (int) ((long) i * size() / rows.length));
        return pick(rows);
    }

    /**
     * Returns these dense rows, renumbered so that their first entry is this feature. Unless that is 0, the result is a
     * sparse copy.
     */
    public Block startingAt(int first) {
        if (first == 0) {
            return this;
        }
        Block copy = allocate(false, Precision.DOUBLE, first + features, labels, (long) features * size());
        RowView row = new RowView();
        for (int i = 0; i < size(); i++) {
            load(i, row);
            for (int j = 0; j < features; j++) {
                copy.put(i, i * features + j, first + j, row.value(row.from + j));
            }
            copy.endRow(i, (i + 1) * features);
        }
        return copy.with(labels, weights);
    }

    public int size() {
        return labels.length;
    }

    public boolean isSparse() {
        return indices != null;
    }

    public boolean isOnes() {
        return indices != null && doubles == null && floats == null;
    }

    /**
     * Whether these are RBF features, which are computed when they are read. A {@link Stage} does that faster than
     * {@link #load}.
     */
    public boolean isComputed() {
        return external != null && external.producer != null;
    }

    /** Whether these are dense rows in their original order, with no table of offsets. */
    public boolean isContiguous() {
        return offsets == null;
    }

    public int from(int row) {
        return offsets == null ? row * stride : offsets[row * offsetsPerRow];
    }

    public int to(int row) {
        return offsets == null ? (row + 1) * stride : offsets[row * offsetsPerRow + 1];
    }

    public double weight(int row) {
        return weights == null ? 1 : weights[row];
    }

    /** Points the view at a row, and returns it. */
    public RowView load(int row, RowView view) {
        view.number = firstNumber + row;
        view.label = labels[row];
        view.weight = weight(row);
        if (external == null) {
            return view.point(indices, doubles, floats, from(row), to(row));
        }
        return isComputed() ? compute(row, view) : external.load(from(row), to(row), view);
    }

    private RowView compute(int row, RowView view) {
        view.pointAtOwn(false, true, false, features);
        compute(new int[] {from(row)}, 1, Objects.requireNonNull(view.doubles));
        return view;
    }

    /** Computes the rows that start at these offsets. */
    void compute(int[] starts, int count, double[] out) {
        Objects.requireNonNull(Objects.requireNonNull(external).producer).compute(starts, count, out);
    }

    /** Passes each row to the action, reusing one view. */
    public void forEach(Consumer<RowView> action) {
        RowView view = new RowView();
        for (int row = 0; row < size(); row++) {
            action.accept(load(row, view));
        }
    }
}
