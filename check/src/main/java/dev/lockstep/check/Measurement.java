package dev.lockstep.check;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One benchmark's results on one side.
 *
 * @param forks each fork's iterations, in nanoseconds an operation whatever the mode, so that more is always worse
 * @param batch the calls that JMH counts as one operation
 * @param backend {@code vector} or {@code scalar}, or empty where the results do not say
 */
record Measurement(
        List<List<Double>> forks, Allocation allocation, int batch, String backend, Map<Setting, String> settings) {
    private static final String AND = " and ";

    /** One run on scalar code marks them all, and a setting that varies lists its values. */
    Measurement plus(Measurement more) {
        Measurement other = more.inBatchesOf(batch);
        Map<Setting, String> both = new EnumMap<>(Setting.class);
        both.putAll(settings);
        other.settings.forEach((setting, value) -> both.merge(
                setting,
                value,
                (known, added) -> (AND + known + AND).contains(AND + added + AND) ? known : known + AND + added));
        return new Measurement(
                Stream.concat(forks.stream(), other.forks.stream()).toList(),
                allocation.plus(other.allocation),
                batch,
                backend.equals("scalar") || other.backend.isEmpty() ? backend : other.backend,
                both);
    }

    Measurement inBatchesOf(int size) {
        double factor = (double) size / batch;
        return new Measurement(
                forks.stream()
                        .map(fork -> fork.stream().map(time -> factor * time).toList())
                        .toList(),
                allocation.times(factor),
                size,
                backend,
                settings);
    }

    /** The same run, as one fork with this figure. */
    Measurement reducedTo(double time) {
        return new Measurement(List.of(List.of(time)), allocation, batch, backend, settings);
    }

    String setting(Setting which) {
        return settings.getOrDefault(which, "");
    }

    List<Double> iterations() {
        return forks.stream().flatMap(List::stream).toList();
    }

    /** One figure for each fork. Iterations share their fork's compiled code and memory layout, so they are not independent. */
    double[] scores() {
        return forks.stream()
                .mapToDouble(fork ->
                        fork.stream().mapToDouble(time -> time).average().orElseThrow())
                .toArray();
    }
}
