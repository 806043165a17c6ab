package dev.lockstep.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Two files' results, under keys that match like with like. Runs of one benchmark that were joined count as more forks if they
 * ran alike. If they did not, the settings that tell them apart become part of the key.
 */
record Matching(Map<Key, Measurement> before, Map<Key, Measurement> after) {
    static Matching of(List<Result> oldResults, List<Result> newResults) {
        Map<Key, List<Measurement>> oldRuns = runs(oldResults), newRuns = runs(newResults);
        Matching matching = new Matching(new LinkedHashMap<>(), new LinkedHashMap<>());
        Stream.concat(oldRuns.keySet().stream(), newRuns.keySet().stream())
                .distinct()
                .forEach(key ->
                        matching.add(key, oldRuns.getOrDefault(key, List.of()), newRuns.getOrDefault(key, List.of())));
        return matching;
    }

    private static Map<Key, List<Measurement>> runs(List<Result> results) {
        return results.stream()
                .collect(Collectors.groupingBy(
                        Result::key, LinkedHashMap::new, Collectors.mapping(Result::measurement, Collectors.toList())));
    }

    private void add(Key key, List<Measurement> oldRuns, List<Measurement> newRuns) {
        List<Setting> telling = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            if (setting.role != Setting.Role.NAMED
                    && (splits(oldRuns, telling, setting) || splits(newRuns, telling, setting))) {
                telling.add(setting);
            }
        }
        oldRuns.forEach(run -> before.merge(key.under(values(run, telling)), run, Measurement::plus));
        newRuns.forEach(run -> after.merge(key.under(values(run, telling)), run, Measurement::plus));
    }

    /** Whether the setting differs between runs that are alike so far. */
    private static boolean splits(List<Measurement> runs, List<Setting> telling, Setting setting) {
        Map<Map<String, String>, Set<String>> groups = runs.stream()
                .collect(Collectors.groupingBy(
                        run -> values(run, telling),
                        Collectors.mapping(run -> run.setting(setting), Collectors.toSet())));
        return groups.values().stream().anyMatch(group -> group.size() > 1);
    }

    private static Map<String, String> values(Measurement run, List<Setting> telling) {
        Map<String, String> values = new TreeMap<>();
        telling.forEach(setting -> values.put(setting.words, run.setting(setting)));
        return values;
    }
}
