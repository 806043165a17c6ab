package dev.lockstep.internal.simd;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * A zeroed range of an array, with one element aligned to a cache line, where a wide store costs about half as much.
 * Java cannot ask for alignment, but G1 puts a humongous array (over half a region) at a region's start and never moves
 * it. So medium-sized slices are cut from one such array, a slab. No part of a slab is reused, and the collector frees
 * it with its last slice. Only speed depends on any of this.
 */
public final class DoubleSlice {
    private static final int HEADER = 16 / Double.BYTES, LINE = 64 / Double.BYTES, PAGE = 4096 / Double.BYTES;

    /**
     * Shorter slices gain too little, and get an array of their own. But every unaligned 512-bit store spans two cache
     * lines, which defeats store forwarding and can double the time of a short step.
     */
    private static final int SHORTEST = DoubleDenseRow.L == LINE ? 0 : 12 * LINE;

    /**
     * Avoids 4K aliasing: a load waits for any recent store to the same offset in another page. A large array of rows
     * starts at a page boundary, so the weights start well behind one.
     */
    private static final int PLACE_IN_PAGE = PAGE - 8 * LINE;

    private static final long REGION_BYTES = Platform.current().isVector() ? Platform.g1RegionBytes() : 0;
    private static final int SLAB = (int) (REGION_BYTES / Double.BYTES) - HEADER;
    private static final List<WeakReference<double[]>> SLABS = new ArrayList<>();

    /** The number of elements taken from the last slab. */
    private static int used;

    public final double[] array;
    public final int start;

    private DoubleSlice(double[] array, int start) {
        this.array = array;
        this.start = start;
    }

    /**
     * Returns {@code length} zeros, of which the one at the offset {@code aligned} starts a cache line if that can be
     * arranged.
     */
    public static DoubleSlice of(int length, int aligned) {
        if (length < SHORTEST || REGION_BYTES == 0) {
            return new DoubleSlice(new double[length], 0);
        }
        int start = startAfter(0, length, aligned);
        return length > SLAB / 2 ? new DoubleSlice(new double[start + length], start) : cut(length, aligned);
    }

    private static synchronized DoubleSlice cut(int length, int aligned) {
        double[] slab = SLABS.isEmpty() ? null : SLABS.get(SLABS.size() - 1).get();
        if (slab == null || startAfter(used, length, aligned) + length > SLAB) {
            SLABS.removeIf(reference -> reference.refersTo(null));
            // One slice can keep a whole slab alive, so slabs are limited to a 64th of the heap.
            if (SLABS.size() >= Runtime.getRuntime().maxMemory() / 64 / REGION_BYTES) {
                used = SLAB;
                return new DoubleSlice(new double[length], 0);
            }
            slab = new double[SLAB];
            SLABS.add(new WeakReference<>(slab));
            used = 0;
        }
        int start = startAfter(used, length, aligned);
        // The gap prevents false sharing with the next slice. It is two cache lines, as the CPU fetches lines in
        // pairs.
        used = start + length + 2 * LINE;
        return new DoubleSlice(slab, start);
    }

    private static int startAfter(int taken, int length, int aligned) {
        return taken + Math.floorMod(PLACE_IN_PAGE - HEADER - aligned - taken, length < PAGE ? LINE : PAGE);
    }
}
