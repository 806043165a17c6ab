package dev.lockstep.internal.rows;

import static dev.lockstep.internal.rows.Panel.SPAN;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.PerThread;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.Tile;
import java.util.Arrays;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** RBF features, which are random Fourier features: φᵢ(x) = √(2/m)·cos(⟨ωᵢ, x⟩/s + τᵢ). Immutable. */
public final class Fourier {
    private static final int MOST_FEATURES = 1 << 20;

    private static final long MOST_FREQUENCIES = 1 << 28;

    /** This many rows share each read of a tile of frequencies. */
    private static final int BATCH = 16;

    /** Past this many turns, rounding leaves hardly a correct digit in an angle's cosine. */
    private static final double MOST_TURNS = 0x1p44;

    private static final int PHASES = -1;

    /** Threads share a map, so each has its own scratch space. */
    private static final PerThread<Scratch> SCRATCH = new PerThread<>(Scratch::new);

    private static final class Scratch {
        final Panel.Terms terms = new Panel.Terms();
        final RowView view = new RowView();
        final double[] lastTile = new double[SPAN];
        double[] centredValues = {};
    }

    public final Inputs inputs;
    public final int features;
    public final double bandwidth;
    public final long seed;

    /** A line of standard normal numbers for each input. */
    private final Panel frequencies;

    /** The phases, in turns; and for each input, the turns per unit of its value at a frequency of 1. */
    private final double[] phases, rates;

    private final double size;

    public Fourier(Inputs inputs, int features, double bandwidth, long seed) {
        this(inputs, features, bandwidth, seed, null);
    }

    private Fourier(Inputs inputs, int features, double bandwidth, long seed, @Nullable Panel known) {
        requireRoom(inputs.count(), features);
        this.inputs = inputs;
        this.features = features;
        this.bandwidth = Require.positive("the bandwidth", bandwidth);
        this.seed = seed;
        size = Math.sqrt(2.0 / features);
        frequencies = known != null && known.lines == inputs.count() ? known : drawn(known);
        phases = new double[frequencies.tiles * SPAN];
        Random random = stream(PHASES);
        Arrays.setAll(phases, i -> random.nextDouble());
        rates = Arrays.stream(inputs.scale.spread)
                .map(spread -> 1 / (2 * Math.PI * bandwidth * spread))
                .toArray();
    }

    public static int checkFeatures(int features) {
        return Require.within("the number of kernel features", features, 1, MOST_FEATURES);
    }

    public static void requireRoom(int inputs, int features) {
        // A tile has 64 numbers at most, and the limit must not depend on the machine.
        long count = (long) inputs * ((checkFeatures(features) + 63) & -64);
        Require.that(
                count <= MOST_FREQUENCIES, "columns times kernel features", inputs + " * " + features, "at most 2^28");
        Heap.require("a kernel of " + features + " features on " + inputs + " columns", (double) count * Double.BYTES);
    }

    private Panel drawn(@Nullable Panel known) {
        Panel all = new Panel(inputs.count(), features);
        if (known != null) {
            all.copy(known);
        }
        for (int input = known == null ? 0 : known.lines; input < all.lines; input++) {
            Random random = stream(inputs.scale.columnOf[input]);
            for (int i = 0; i < features; i++) {
                all.set(input, i, random.nextGaussian());
            }
        }
        return all;
    }

    /**
     * Saved models hold only the seed, so this must never change. Of the JDK's generators, only {@link Random} is
     * specified bit for bit.
     */
    private Random stream(int column) {
        return new Random(mixed(mixed(seed) + column));
    }

    private static long mixed(long bits) {
        for (int round = 0; round < 3; round++) {
            bits = (bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L + 1;
        }
        return bits ^ (bits >>> 32);
    }

    /** Returns a map with the same random draws and another bandwidth, for inputs that begin with this map's. */
    public Fourier with(Inputs more, double otherBandwidth) {
        return new Fourier(more, features, otherBandwidth, seed, frequencies);
    }

    /** Writes a row's features. An invalid row is refused before any is written. */
    public void map(RowView row, double[] out) {
        Scratch scratch = SCRATCH.get();
        scratch.terms.clear();
        read(row, scratch);
        project(scratch, out, 0);
    }

    public void map(double[] x, double[] out) {
        RowView view = SCRATCH.get().view;
        try {
            view.number = RowView.ALONE;
            map(view.point(null, x, null, 0, x.length), out);
        } finally {
            view.release();
        }
    }

    /** Writes the features of a range of rows, one row after another. */
    public void map(Block rows, int from, int to, double[] out) {
        map(rows, null, from, to, out);
    }

    private void map(Block rows, int @Nullable [] numbers, int from, int to, double[] out) {
        Scratch scratch = SCRATCH.get();
        try {
            for (int at = 0; from < to; at += scratch.terms.lists() * features) {
                scratch.terms.clear();
                for (; from < to && scratch.terms.lists() < BATCH; from++) {
                    read(rows.load(numbers == null ? from : numbers[from], scratch.view), scratch);
                }
                project(scratch, out, at);
            }
        } finally {
            scratch.view.release();
        }
    }

    /** Returns a view of the mapped rows, which are computed whenever they are read, and never stored. */
    public Block view(Block rows) {
        ExternalRows.Producer producer = (numbers, count, out) -> map(rows, numbers, 0, count, out);
        return new Block(null, new ExternalRows(producer), features, rows.labels).with(rows.labels, rows.weights);
    }

    /** Sizes this thread's scratch space for a batch of full rows, or of rows of 4,096 entries if that is less. */
    void reserve() {
        Scratch scratch = SCRATCH.get();
        scratch.terms.reserve(BATCH * Math.min(inputs.count(), 4096) + 1);
        reserveCentred(scratch);
    }

    private void reserveCentred(Scratch scratch) {
        if (inputs.centred.length > 0 && scratch.centredValues.length < inputs.count()) {
            scratch.centredValues = new double[inputs.count()];
        }
    }

    /** Appends a row's inputs, converted to turns, to the terms of the projection. */
    private void read(RowView row, Scratch scratch) {
        RowCheck.shape(row, inputs.dense.length());
        int shift = row.isSparse() ? 0 : inputs.dense.first();
        double[] centre = inputs.scale.centre;
        reserveCentred(scratch);
        double totalTurns = 0;
        for (int at = row.from; at < row.to; at++) {
            int column = row.column(at) + shift;
            int input = inputs.inputOf(column);
            double value = row.value(at);
            if (input < 0) {
                totalTurns += column >= 0 && inputs.ofModel ? 0 * value : Double.NaN;
            } else if (centre[input] != 0) {
                scratch.centredValues[input] += value;
            } else {
                totalTurns += add(input, value, scratch);
            }
        }
        for (int input : inputs.centred) {
            totalTurns += add(input, scratch.centredValues[input] - centre[input], scratch);
            scratch.centredValues[input] = 0;
        }
        scratch.terms.endList();
        if (!(totalTurns <= MOST_TURNS)) {
            RowCheck.entries(row, inputs.ofModel ? Integer.MAX_VALUE : inputs.scale.columns, Precision.DOUBLE);
            throw RowCheck.refuse(row, "its values are over 10^14 times the kernel's bandwidth; scale them");
        }
    }

    private double add(int input, double value, Scratch scratch) {
        double turns = value * rates[input];
        scratch.terms.add(input, turns);
        return Math.abs(turns);
    }

    private void project(Scratch scratch, double[] out, int at) {
        for (int tile = 0; tile < frequencies.tiles; tile++) {
            int first = tile * SPAN, left = features - first;
            for (int row = 0; row < scratch.terms.lists(); row++) {
                int to = at + row * features + first;
                double[] target = left < SPAN ? scratch.lastTile : out;
                frequencies.combine(scratch.terms, row, tile, phases, target, left < SPAN ? 0 : to);
                Tile.SWEEPS.cosines(target, left < SPAN ? 0 : to, size);
                if (left < SPAN) {
                    System.arraycopy(target, 0, out, to, left);
                }
            }
        }
    }
}
