package dev.lockstep.internal.rows;

import static dev.lockstep.internal.simd.Tile.SPAN;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.Tile;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Made-up work for a feature map. The sweeps are also called by themselves, as C2 may compile them only into a hot caller. */
public final class FourierWarmUp {
    private static final int ROWS = 16, MOST_INPUTS = 64;
    private static final Duration QUIET = Duration.ofMillis(60);

    private FourierWarmUp() {}

    /** Returns whether it stopped allocating. */
    public static boolean run(Fourier real) {
        real.reserve();
        return Jit.watched(() -> settle(real));
    }

    private static boolean settle(Fourier real) {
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
        Runnable sweeps = () -> {
            for (int count = 0; count <= inputs; count++) {
                Tile.SWEEPS.combine(offsets, x, 0, count, out, 0, out, 0, out, 0);
                Tile.SWEEPS.cosines(out, 0, 1);
            }
        };
        return Jit.settle(
                Jit.PATIENCE, QUIET, List.of(sweeps, () -> map.map(rows, 0, ROWS, out), () -> map.map(x, out)));
    }
}
