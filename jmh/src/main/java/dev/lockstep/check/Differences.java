package dev.lockstep.check;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** How the two sides' runs differ, other than in their code. Each entry is a sentence for the user. */
final class Differences {
    private final Set<String> named = new LinkedHashSet<>();

    /** Those under which a ratio says nothing about the code. */
    final Set<String> grave = new LinkedHashSet<>();

    Differences(List<Change> changes, String oldName, String newName) {
        for (Change change : changes) {
            Measurement before = change.before(), after = change.after();
            if (before == null || after == null) {
                continue;
            }
            for (Setting setting : Setting.values()) {
                String was = before.setting(setting), is = after.setting(setting);
                // The whole version says it too.
                if (setting != Setting.JAVA && !was.isEmpty() && !is.isEmpty() && !was.equals(is)) {
                    (setting.role == Setting.Role.DECLINES ? grave : named)
                            .add(Commands.printable("the %s differs: '%s' in %s, '%s' in %s%s"
                                    .formatted(
                                            setting.words,
                                            was,
                                            oldName,
                                            is,
                                            newName,
                                            setting == Setting.BATCH ? "; both are shown at the old size" : "")));
                }
            }
        }
    }

    List<String> all() {
        return Stream.concat(grave.stream(), named.stream()).toList();
    }
}
