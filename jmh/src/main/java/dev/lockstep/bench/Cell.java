package dev.lockstep.bench;

import java.util.List;
import java.util.stream.Stream;

/**
 * One shape of work, named like {@code dense-cache-double-logistic-54}, with a suffix for any use but plain training.
 *
 * @param streamed whether the rows are 256 MiB, or else 512 KiB
 */
record Cell(boolean sparse, boolean streamed, boolean isFloat, boolean logistic, int features, Use use) {
    private static final int CACHE_BYTES = 512 << 10;
    private static final int STREAM_BYTES = 256 << 20;

    static final List<Cell> GRID = Stream.of(
                    "dense-cache-double-logistic-16",
                    "dense-cache-double-logistic-54",
                    "dense-cache-double-logistic-256",
                    "dense-cache-double-logistic-1000",
                    "dense-cache-double-logistic-1024",
                    "dense-cache-float-logistic-54",
                    "dense-cache-float-logistic-1000",
                    "dense-cache-double-squared-54",
                    "dense-cache-double-squared-1000",
                    "dense-stream-double-logistic-54",
                    "dense-stream-double-logistic-1000",
                    "dense-stream-double-logistic-10000",
                    "dense-stream-double-logistic-1000000",
                    "dense-stream-float-logistic-10000",
                    "sparse-stream-double-logistic-123",
                    "sparse-stream-double-logistic-47236",
                    "sparse-stream-double-logistic-1048576",
                    "sparse-stream-double-logistic-123-ones",
                    "sparse-stream-double-logistic-47236-ones",
                    "sparse-stream-double-logistic-1048576-ones",
                    "sparse-stream-double-logistic-123-uneven",
                    "sparse-stream-double-logistic-47236-uneven",
                    "sparse-stream-double-logistic-1048576-uneven",
                    "sparse-stream-double-logistic-124-a9a",
                    "sparse-stream-double-logistic-8316-reuters",
                    "sparse-stream-double-logistic-62062-news20",
                    "dense-cache-double-logistic-54-arrays",
                    "dense-stream-double-logistic-1000-arrays",
                    "dense-cache-double-logistic-54-buffer",
                    "dense-stream-double-logistic-1000-buffer",
                    "dense-cache-double-logistic-54-step",
                    "dense-cache-double-logistic-1000-step",
                    "sparse-stream-double-logistic-123-step",
                    "sparse-stream-double-logistic-47236-step",
                    "sparse-stream-double-logistic-1048576-step",
                    "dense-cache-double-logistic-54-predictThenStep",
                    "dense-cache-double-logistic-1000-predictThenStep",
                    "sparse-stream-double-logistic-47236-predictThenStep",
                    "dense-cache-double-logistic-16-score",
                    "dense-cache-double-logistic-54-score",
                    "dense-cache-double-logistic-1000-score",
                    "dense-stream-double-logistic-54-score",
                    "dense-stream-double-logistic-1000-score")
            .map(Cell::parse)
            .toList();

    Cell(boolean sparse, boolean streamed, boolean isFloat, boolean logistic, int features) {
        this(sparse, streamed, isFloat, logistic, features, Use.TRAIN);
    }

    static Cell parse(String name) {
        Use use = Stream.of(Use.values())
                .filter(it -> it != Use.TRAIN && name.endsWith(it.suffix))
                .findFirst()
                .orElse(Use.TRAIN);
        return parse(name.substring(0, name.length() - use.suffix.length()), use);
    }

    private static Cell parse(String name, Use use) {
        if (!name.matches("(dense|sparse)-(cache|stream)-(double|float)-(logistic|squared)-[1-9]\\d{0,7}")) {
            throw new IllegalArgumentException("'" + name + "' is no cell; one is dense-cache-double-logistic-54");
        }
        return new Cell(
                name.contains("sparse"),
                name.contains("stream"),
                name.contains("float"),
                name.contains("logistic"),
                Integer.parseInt(name.substring(name.lastIndexOf('-') + 1)),
                use);
    }

    /** The values in a row. Sparse rows are shaped like a9a, like RCV1 and news20, or like hashed features. */
    int nonZeros() {
        if (!sparse) {
            return features;
        }
        return features < 1000 ? 14 : isZipf() ? 75 : 40;
    }

    boolean isZipf() {
        return sparse && (features == 47_236 || features == 62_061);
    }

    /** The rows of one call. */
    int rows() {
        if (use.data() != null) {
            return use == Use.A9A ? 32_561 : use == Use.REUTERS ? 7770 : 15_935;
        }
        long rowBytes = (long) nonZeros() * ((isFloat ? 4 : 8) + (sparse ? 4 : 0));
        return (int) (((streamed ? STREAM_BYTES : CACHE_BYTES) + rowBytes - 1) / rowBytes);
    }

    /** The same code path at a size where calls come fast enough to reach C2. */
    Cell small() {
        return new Cell(
                sparse,
                false,
                isFloat,
                logistic,
                sparse || features <= 10_000 ? Math.min(features, 47_236) : 1000,
                use.data() != null ? Use.UNEVEN : use);
    }

    String layout() {
        return sparse ? "sparse" : "dense";
    }

    String memory() {
        return streamed ? "stream" : "cache";
    }

    String precision() {
        return isFloat ? "float" : "double";
    }

    String loss() {
        return logistic ? "logistic" : "squared";
    }

    @Override
    public String toString() {
        return String.join("-", layout(), memory(), precision(), loss(), Integer.toString(features)) + use.suffix;
    }
}
