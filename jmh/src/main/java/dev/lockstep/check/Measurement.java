package dev.lockstep.check;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * One benchmark's results on one side.
 *
 * @param forks each fork's iterations, in nanoseconds an operation whatever the mode, so that more is always worse
 * @param bytes what an operation allocates, or NaN without GC data
 * @param harnessBytes how much of that JMH's own work in an iteration could explain
 * @param backend {@code vector} or {@code scalar}; this and the CPU are empty where the results do not say
 */
record Measurement(
        List<List<Double>> forks, double bytes, double harnessBytes, String backend, String jdk, String cpu) {
    /** An allocation or a fall to scalar code counts only if every run shows it. */
    Measurement plus(Measurement other) {
        return new Measurement(
                Stream.concat(forks.stream(), other.forks.stream()).toList(),
                Math.min(bytes, other.bytes),
                Math.max(harnessBytes, other.harnessBytes),
                backend.equals("vector") ? backend : other.backend,
                jdk.equals(other.jdk) ? jdk : jdk + " and " + other.jdk,
                cpu.equals(other.cpu) ? cpu : cpu + " and " + other.cpu);
    }

    /** One figure for each fork. Iterations share their fork's compiled code and memory layout, so they are not independent. */
    double[] scores() {
        return forks.stream()
                .mapToDouble(fork ->
                        fork.stream().mapToDouble(time -> time).average().orElseThrow())
                .toArray();
    }

    /** Keeps each fork's fastest iteration: a busy neighbour only ever adds time. */
    Measurement fastestIterations() {
        return new Measurement(
                forks.stream().map(fork -> List.of(Collections.min(fork))).toList(),
                bytes,
                harnessBytes,
                backend,
                jdk,
                cpu);
    }
}
