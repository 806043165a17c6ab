package shop;

public final class Checksum {
    /** The test plants a slowdown here. */
    private static final int ROUNDS = 1_000;

    private Checksum() {}

    public static long of(String text) {
        long hash = text.hashCode();
        for (int round = 0; round < ROUNDS; round++) {
            hash = (hash ^ hash >>> 29) * 0x9E3779B97F4A7C15L + round;
        }
        return hash;
    }
}
