package dev.lockstep.internal.rows;

import dev.lockstep.internal.base.Require;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A row's feature names in UTF-8, concatenated, and their MurmurHash3. The JDK's encoders would allocate for each name.
 */
public final class Names {
    private static final int MOST_BYTES = 1 << 28, MOST_DIGITS = 20;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes = new byte[1 << 12];

    /** Where the next byte goes. */
    public int end;

    /** Leaves a word to spare, which the hash reads and masks. */
    private void reserve(long more) {
        long needed = end + more + Integer.BYTES;
        if (needed > bytes.length) {
            Require.that(needed <= MOST_BYTES, "the room for a row's names", needed + " bytes", "at most 2^28");
            bytes = Arrays.copyOf(bytes, (int) Math.min(2 * needed, MOST_BYTES));
        }
    }

    /** Half a surrogate pair becomes a question mark, as in {@code String.getBytes}. */
    public Names put(CharSequence text) {
        int length = text.length(), i = 0;
        reserve(3L * length);
        for (char c; i < length && (c = text.charAt(i)) < 0x80; i++) {
            bytes[end + i] = (byte) c;
        }
        for (end += i; i < length; ) {
            int point = Character.codePointAt(text, i);
            i += Character.charCount(point);
            putCodePoint(Character.getType(point) == Character.SURROGATE ? '?' : point);
        }
        return this;
    }

    private void putCodePoint(int point) {
        int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        bytes[end++] = (byte) (following == 0 ? point : (0xFF80 >> following) | (point >> (6 * following)));
        while (following-- > 0) {
            bytes[end++] = (byte) (0x80 | ((point >> (6 * following)) & 0x3F));
        }
    }

    public Names put(byte[] utf8, int offset, int length) {
        reserve(length);
        System.arraycopy(utf8, offset, bytes, end, length);
        end += length;
        return this;
    }

    public Names putAscii(char c) {
        reserve(1);
        bytes[end++] = (byte) c;
        return this;
    }

    public Names putDecimal(long number) {
        reserve(MOST_DIGITS);
        bytes[end] = '-';
        end += number < 0 ? 2 : 1;
        for (long rest = number / 10; rest != 0; rest /= 10) {
            end++;
        }
        int at = end;
        do {
            bytes[--at] = (byte) ('0' + Math.abs(number % 10));
            number /= 10;
        } while (number != 0);
        return this;
    }

    /** Appends a copy of the bytes between two earlier values of {@link #end}. */
    public Names repeat(int from, int to) {
        return put(bytes, from, to - from);
    }

    /** Returns MurmurHash3_x86_32 of the bytes from {@code from} to the end. */
    public int hash(int from, int seed) {
        int hash = seed, at = from;
        for (; end - at >= Integer.BYTES; at += Integer.BYTES) {
            hash = Integer.rotateLeft(hash ^ scramble((int) WORDS.get(bytes, at)), 13) * 5 + 0xE6546B64;
        }
        // An empty tail scrambles to 0, so its length needs no branch.
        hash ^= scramble((int) WORDS.get(bytes, at) & ~(-1 << (Byte.SIZE * (end - at)))) ^ (end - from);
        hash = (hash ^ (hash >>> 16)) * 0x85EBCA6B;
        hash = (hash ^ (hash >>> 13)) * 0xC2B2AE35;
        return hash ^ (hash >>> 16);
    }

    private static int scramble(int word) {
        return Integer.rotateLeft(word * 0xCC9E2D51, 15) * 0x1B873593;
    }
}
