package dev.lockstep.internal.simd;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Zeros that start on a cache line, where a wide store costs about half. Java cannot ask for that, but G1 puts an array
 * of over half a region at a region's start and never moves it. So small rooms are cut from one such slab. No part of a
 * slab is used twice, and the collector frees it with its last room. All this is a hint: no result depends on it.
 */
public final class DoubleDenseRoom {
    private static final int HEADER = 16 / Double.BYTES, LINE = 64 / Double.BYTES, PAGE = 4096 / Double.BYTES;

    /**
     * A load waits for any recent store to the same place in another page, and a large array of rows starts a page. With
     * weights one line ahead of such rows, those of 1,024 features took twice as long. So long rooms start well behind.
     */
    private static final int PLACE_IN_PAGE = PAGE - 8 * LINE, LONG_ROOM = PAGE / 2;

    private static final long REGION_BYTES = Platform.current().isVector() ? Platform.g1RegionBytes() : 0;
    private static final int SLAB = (int) (REGION_BYTES / Double.BYTES) - HEADER;

    /** One room can keep a whole slab alive, so slabs stop at a 64th of the heap. */
    private static final long MOST_SLABS =
            REGION_BYTES == 0 ? 0 : Runtime.getRuntime().maxMemory() / 64 / REGION_BYTES;

    private static final List<WeakReference<Slab>> SLABS = new ArrayList<>();

    private static final class Slab {
        final double[] array = new double[SLAB];
        int used;
    }

    public final double[] array;
    public final int start;

    @SuppressWarnings("UnusedVariable") // It keeps the slab counted.
    private final @Nullable Slab slab;

    private DoubleDenseRoom(double[] array, int start, @Nullable Slab slab) {
        this.array = array;
        this.start = start;
        this.slab = slab;
    }

    public static DoubleDenseRoom of(int length) {
        DoubleDenseRoom room = length <= SLAB / 2 && MOST_SLABS > 0 ? cut(length) : null;
        int start = length > SLAB / 2 && REGION_BYTES > 0 ? startAfter(0, length) : 0;
        return room != null ? room : new DoubleDenseRoom(new double[start + length], start, null);
    }

    private static synchronized @Nullable DoubleDenseRoom cut(int length) {
        Slab slab = SLABS.isEmpty() ? null : SLABS.get(SLABS.size() - 1).get();
        if (slab == null || startAfter(slab.used, length) + length > SLAB) {
            SLABS.removeIf(reference -> reference.refersTo(null));
            if (SLABS.size() >= MOST_SLABS) {
                return null;
            }
            slab = new Slab();
            SLABS.add(new WeakReference<>(slab));
        }
        int start = startAfter(slab.used, length);
        // Neighbours may be on other threads, and lines are fetched in pairs.
        slab.used = start + length + 2 * LINE;
        return new DoubleDenseRoom(slab.array, start, slab);
    }

    private static int startAfter(int used, int length) {
        return used + Math.floorMod(PLACE_IN_PAGE - HEADER - used, length < LONG_ROOM ? LINE : PAGE);
    }
}
