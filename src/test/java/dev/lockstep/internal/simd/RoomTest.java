package dev.lockstep.internal.simd;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RoomTest {
    @Test
    void roomsOfAnySizeStartEmptyAndNeverOverlap() {
        int[] lengths = new SplittableRandom(1)
                .doubles(600, 0, 18)
                .mapToInt(bits -> (int) Math.pow(2, bits))
                .toArray();
        List<FloatDenseRoom> rooms = IntStream.range(0, lengths.length)
                .parallel()
                .mapToObj(i -> {
                    FloatDenseRoom room = FloatDenseRoom.of(lengths[i]);
                    assertThat(holdsOnly(room, lengths[i], 0)).isTrue();
                    Arrays.fill(room.array, room.start, room.start + lengths[i], i + 1);
                    return room;
                })
                .toList();
        for (int i = 0; i < lengths.length; i++) {
            assertThat(holdsOnly(rooms.get(i), lengths[i], i + 1))
                    .as("room %d", i)
                    .isTrue();
        }
    }

    private static boolean holdsOnly(FloatDenseRoom room, int length, int value) {
        return IntStream.range(0, length).allMatch(j -> room.array[room.start + j] == value);
    }
}
