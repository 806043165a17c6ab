package dev.lockstep.internal.rows;

import static dev.lockstep.internal.simd.Tile.SPAN;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.Tile;
import java.util.Arrays;

/** Warms up a feature map on synthetic rows. */
public final class FourierWarmUp {
    private static final int ROWS = 16, MOST_INPUTS = 64;

    private FourierWarmUp() {}

    /** Returns whether it stopped allocating. */
    public static boolean run(Fourier real) {
        real.reserve();
        int inputs = Math.max(1, Math.min(real.inputs.count(), MOST_INPUTS));
        Fourier map = new Fourier(Inputs.plain(inputs), SPAN + real.features % SPAN, 1, 0);
        Block rows = Block.allocate(true, Precision.DOUBLE, inputs, new double[ROWS], (long) ROWS * inputs);
        for (int row = 1; row < ROWS; row++) {
            for (int j = 0; j < inputs; j += row) {
                rows.put(row, 0, j, 1);
            }
        }
        double[] out = new double[ROWS * map.features], x = new double[inputs];
        Arrays.fill(x, 1);
        int[] offsets = new int[inputs];
        return Jit.warmUp(() -> {
            // Real rows may have any count of non-zeros.
            for (int count = 0; count <= inputs; count++) {
                Tile.SWEEPS.combine(offsets, x, 0, count, out, 0, out, 0, out, 0);
            }
            map.map(rows, 0, ROWS, out);
            map.map(x, out);
        });
    }
}
