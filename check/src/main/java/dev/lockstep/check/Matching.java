package dev.lockstep.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Two files' results, under keys that match like with like. Runs of one benchmark that were joined count as more forks if they
 * ran alike. If they did not, the settings that tell them apart become part of the key.
 */
record Matching(Map<Key, Measurement> before, Map<Key, Measurement> after) {
    /** The entries of a key in {@code byPosition} are not pooled within a list, if both files repeat it as often. */
    static Matching of(List<Result> oldResults, List<Result> newResults, Set<Key> byPosition) {
        Map<Key, Integer> oldRepeats = repeats(oldResults), newRepeats = repeats(newResults);
        Predicate<Key> numbered = key -> byPosition.contains(key)
                && oldRepeats.getOrDefault(key, 1) > 1
                && Objects.equals(oldRepeats.get(key), newRepeats.get(key));
        Map<Key, List<Measurement>> oldRuns = runs(oldResults, numbered), newRuns = runs(newResults, numbered);
        Matching matching = new Matching(new LinkedHashMap<>(), new LinkedHashMap<>());
        Stream.concat(oldRuns.keySet().stream(), newRuns.keySet().stream())
                .distinct()
                .forEach(key ->
                        matching.add(key, oldRuns.getOrDefault(key, List.of()), newRuns.getOrDefault(key, List.of())));
        return matching;
    }

    private static Map<Key, Integer> repeats(List<Result> results) {
        return results.stream().collect(Collectors.toMap(Result::key, Result::position, Math::max));
    }

    private static Map<Key, List<Measurement>> runs(List<Result> results, Predicate<Key> numbered) {
        return results.stream()
                .collect(Collectors.groupingBy(
                        result -> numbered.test(result.key())
                                ? result.key().under(Map.of("entry", "" + result.position()))
                                : result.key(),
                        LinkedHashMap::new,
                        Collectors.mapping(Result::measurement, Collectors.toList())));
    }

    private void add(Key key, List<Measurement> oldRuns, List<Measurement> newRuns) {
        List<Setting> distinguishing = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            if (setting.role != Setting.Role.NAMED
                    && (splits(oldRuns, distinguishing, setting) || splits(newRuns, distinguishing, setting))) {
                distinguishing.add(setting);
            }
        }
        oldRuns.forEach(run -> before.merge(key.under(values(run, distinguishing)), run, Measurement::plus));
        newRuns.forEach(run -> after.merge(key.under(values(run, distinguishing)), run, Measurement::plus));
    }

    /** Whether the setting differs between runs that are alike so far. */
    private static boolean splits(List<Measurement> runs, List<Setting> distinguishing, Setting setting) {
        Map<Map<String, String>, Set<String>> groups = runs.stream()
                .collect(Collectors.groupingBy(
                        run -> values(run, distinguishing),
                        Collectors.mapping(run -> run.setting(setting), Collectors.toSet())));
        return groups.values().stream().anyMatch(group -> group.size() > 1);
    }

    private static Map<String, String> values(Measurement run, List<Setting> distinguishing) {
        Map<String, String> values = new TreeMap<>();
        distinguishing.forEach(setting -> values.put(setting.words, run.setting(setting)));
        return values;
    }
}
