package dev.lockstep.check;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One of the two builds, which can run its benchmarks a fork at a time. */
interface Side {
    /** The names of the benchmarks that the filter matches. */
    List<String> benchmarks() throws IOException, InterruptedException;

    /** Runs one fork of each of a benchmark's variants, or only of the one given. Whatever fails is left out. */
    Map<Key, Measurement> fork(String benchmark, @Nullable Key variant) throws IOException, InterruptedException;
}
