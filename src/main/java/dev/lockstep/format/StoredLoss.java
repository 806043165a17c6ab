package dev.lockstep.format;

import dev.lockstep.data.ModelFormatException;
import org.jspecify.annotations.Nullable;

/** A loss in a file: a standard one by its name, and a user's own as the empty string. */
public final class StoredLoss {
    private StoredLoss() {}

    /** Refuses a file whose loss is not the one handed in, or is a user's own when none was. */
    public static void check(ModelFile file, String stored, @Nullable String given) throws ModelFormatException {
        if (given == null && stored.isEmpty()) {
            throw file.refuse("it was trained with a loss of your own; hand that in again");
        }
        if (given != null && !stored.equals(given)) {
            throw file.refuse("it was trained with " + describe(stored) + ", not " + describe(given));
        }
    }

    private static String describe(String name) {
        return name.isEmpty() ? "a loss of your own" : "the " + name + " loss";
    }

    /** Returns the name under which a loss is stored, given any standard one to tell its class by. */
    public static String name(Object loss, Object standard) {
        return loss.getClass() == standard.getClass() ? loss.toString() : "";
    }
}
