package dev.lockstep.check;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The two builds, which can run their benchmarks a pair of forks at a time. */
interface Sides {
    /** What a pair gave, with one figure for each fork. Whatever failed is left out. */
    record Pair(Map<Key, Measurement> before, Map<Key, Measurement> after) {}

    /** The old side's benchmarks that the filter matches. */
    List<String> benchmarks() throws IOException, InterruptedException;

    /** Runs a pair for each of a benchmark's variants, or only for the one given. */
    Pair forks(String benchmark, @Nullable Key variant, boolean newFirst) throws IOException, InterruptedException;
}
