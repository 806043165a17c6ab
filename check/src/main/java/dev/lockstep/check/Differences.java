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

    private final String oldName, newName;

    Differences(List<Change> changes, String oldName, String newName) {
        this.oldName = oldName;
        this.newName = newName;
        for (Change change : changes) {
            Measurement before = change.before(), after = change.after();
            if (before != null && after != null) {
                for (Setting setting : Setting.values()) {
                    compare(setting, before.setting(setting), after.setting(setting));
                }
                if (before.allocation().isKnown() != after.allocation().isKnown()) {
                    unchecked("allocation", before.allocation().isKnown());
                }
            }
        }
    }

    private void compare(Setting setting, String was, String is) {
        // The JDK's whole version tells of its release too.
        if (was.equals(is) || setting == Setting.JAVA) {
            return;
        }
        boolean declines = setting.role == Setting.Role.DECLINES;
        if (!was.isEmpty() && !is.isEmpty()) {
            String remedy = setting == Setting.BATCH ? "; both are shown at the old size" : "";
            (declines ? grave : named)
                    .add(Commands.printable("the %s differs: '%s' in %s, '%s' in %s%s"
                            .formatted(setting.words, was, oldName, is, newName, remedy)));
        } else if (declines) {
            unchecked("the " + setting.words, is.isEmpty());
        }
    }

    private void unchecked(String what, boolean oldHasIt) {
        named.add(Commands.printable(
                what + " is not checked, as only " + (oldHasIt ? oldName : newName) + " records it"));
    }

    List<String> all() {
        return Stream.concat(grave.stream(), named.stream()).toList();
    }
}
