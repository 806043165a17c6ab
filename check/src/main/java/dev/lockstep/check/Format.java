package dev.lockstep.check;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The forms of a report. Names come from the files, so each form keeps them inert. */
enum Format {
    TEXT,
    MARKDOWN,
    JSON;

    String render(List<Change> changes, List<String> differences, Judge judge) throws IOException {
        if (this == JSON) {
            return json(changes, differences, judge);
        }
        // A page is read without the standard error that came with it.
        String notes = this == TEXT || differences.isEmpty()
                ? ""
                : differences.stream().map(note -> "- " + span(note) + "\n").collect(Collectors.joining()) + "\n";
        return table(changes, judge) + notes + summary(changes, judge);
    }

    private static String qualifier(Change change) {
        if (change.isWeak()) {
            return ": weaker evidence, from the iterations" + (change.forks() == 1 ? " of one fork" : "");
        }
        return change.verdict() == Verdict.INCONCLUSIVE && change.forks() == 1 ? ": one fork gives no interval" : "";
    }

    private String table(List<Change> changes, Judge judge) {
        Table table = new Table(
                List.of("benchmark", "old ns/op", "new ns/op", "new / old", "forks", "allocation", "verdict"));
        boolean ambiguous = changes.stream()
                        .map(change -> change.key().shortName())
                        .distinct()
                        .count()
                < changes.size();
        for (Change change :
                changes.stream().sorted(Comparator.comparing(Change::verdict)).toList()) {
            String name = Commands.printable(
                    ambiguous ? change.key().toString() : change.key().shortName());
            String verdict = change.verdict().word() + qualifier(change);
            table.add(List.of(
                    this == MARKDOWN ? code(name) : name,
                    time(change.before()).map(Table::number).orElse(""),
                    time(change.after()).map(Table::number).orElse(""),
                    change.ratio()
                            .map(ratio -> ratio.describe(change.shownRisk()))
                            .orElse(""),
                    change.forks() == 0 ? "" : Integer.toString(change.forks()),
                    change.allocation(),
                    !judge.fails(change) ? verdict : this == MARKDOWN ? "**" + verdict + "**" : verdict + " - FAILS"));
        }
        return table.toString();
    }

    /** Nothing in it can end its cell. */
    private static String code(String name) {
        return span(name.replaceAll("(\\\\*+)\\|", "$1$1\\\\|"));
    }

    /** A code span that nothing in it can end, as escapes alone would still let a mention or a link through. */
    private static String span(String name) {
        int longest = Pattern.compile("`+")
                .matcher(name)
                .results()
                .mapToInt(run -> run.group().length())
                .max()
                .orElse(0);
        String fence = "`".repeat(longest + 1);
        String pad = longest == 0 ? "" : " ";
        return fence + pad + name + pad + fence;
    }

    /** The last line of a failed run names only what failed it. */
    private static String summary(List<Change> changes, Judge judge) {
        String threshold = " at a threshold of "
                + BigDecimal.valueOf(judge.threshold).stripTrailingZeros().toPlainString() + "%: ";
        List<Change> failures = changes.stream().filter(judge::fails).toList();
        if (failures.isEmpty()) {
            return "Passed" + threshold + counts(changes, Verdict::word) + ".";
        }
        String causes = counts(
                failures,
                verdict -> verdict == Verdict.INCONCLUSIVE
                        ? "not shown to be the same, as --strict demands"
                        : verdict.word());
        return "In all: " + counts(changes, Verdict::word) + ".\nFailed" + threshold + causes + ".";
    }

    private static String counts(List<Change> changes, Function<Verdict, String> words) {
        return changes.stream()
                .collect(Collectors.groupingBy(Change::verdict, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(count -> count.getValue() + " " + words.apply(count.getKey()))
                .collect(Collectors.joining(", "));
    }

    private static String json(List<Change> changes, List<String> differences, Judge judge) throws IOException {
        List<Map<String, Object>> benchmarks = new ArrayList<>();
        for (Change change : changes) {
            Key key = change.key();
            Map<String, Object> entry = new LinkedHashMap<>();
            entry.put("benchmark", key.benchmark());
            entry.put("params", new TreeMap<>(key.parameters()));
            entry.put("mode", key.mode());
            entry.put("threads", key.threads());
            entry.put("settings", key.settings());
            entry.put("verdict", change.verdict().word());
            entry.put("weakEvidence", change.isWeak());
            entry.put("fails", judge.fails(change));
            time(change.before()).ifPresent(time -> entry.put("oldNs", time));
            time(change.after()).ifPresent(time -> entry.put("newNs", time));
            change.ratio().ifPresent(ratio -> {
                entry.put("ratio", ratio.value());
                if (Double.isFinite(ratio.high(change.shownRisk()))) {
                    entry.put("interval", List.of(ratio.low(change.shownRisk()), ratio.high(change.shownRisk())));
                }
            });
            entry.put("forks", change.forks());
            entry.put("allocation", change.allocation());
            benchmarks.add(entry);
        }
        return com.fasterxml
                .jackson
                .jr
                .ob
                .JSON
                .std
                .with(com.fasterxml.jackson.jr.ob.JSON.Feature.PRETTY_PRINT_OUTPUT)
                .asString(new TreeMap<>(Map.of(
                        "threshold",
                        judge.threshold,
                        "passed",
                        changes.stream().noneMatch(judge::fails),
                        "differences",
                        differences,
                        "benchmarks",
                        benchmarks)));
    }

    private static Optional<Double> time(@Nullable Measurement side) {
        return Optional.ofNullable(side).map(known -> Ratio.mean(known.scores()).value());
    }
}
