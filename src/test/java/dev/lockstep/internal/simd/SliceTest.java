package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SliceTest {
    @Test
    void slicesOfAnySizeStartEmptyAndNeverOverlap() {
        int[] lengths = new SplittableRandom(1)
                .doubles(600, 0, 18)
                .mapToInt(bits -> (int) Math.pow(2, bits))
                .toArray();
        List<FloatSlice> slices = IntStream.range(0, lengths.length)
                .parallel()
                .mapToObj(i -> {
                    FloatSlice slice = FloatSlice.of(lengths[i], i);
                    assertThat(holdsOnly(slice, lengths[i], 0)).isTrue();
                    Arrays.fill(slice.array, slice.start, slice.start + lengths[i], i + 1);
                    return slice;
                })
                .toList();
        for (int i = 0; i < lengths.length; i++) {
            assertThat(holdsOnly(slices.get(i), lengths[i], i + 1))
                    .as("slice %d", i)
                    .isTrue();
        }
    }

    private static boolean holdsOnly(FloatSlice slice, int length, int value) {
        return IntStream.range(0, length).allMatch(j -> slice.array[slice.start + j] == value);
    }
}
