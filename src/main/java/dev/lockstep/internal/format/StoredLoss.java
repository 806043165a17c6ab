package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.sgd.Loss;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A loss in a file: a standard one by its name, and a user's own as the empty string. */
public final class StoredLoss {
    private StoredLoss() {}

    /** Whether a fit or a checkpoint, whichever section is named, was trained with a loss of the user's own. */
    public static boolean isOwn(ModelFile file, Section section) throws ModelFormatException {
        return file.parse(section, "loss", ModelFile::getString).isEmpty();
    }

    /** Returns the given loss, which must match the stored one. If none is given, returns the stored one. */
    static Loss read(ModelFile file, ByteBuffer in, @Nullable Loss given) throws ModelFormatException {
        String stored = ModelFile.getString(in);
        if (given == null && stored.isEmpty()) {
            throw file.refuse("it was trained with a loss of your own; hand that in again");
        }
        if (given != null && !stored.equals(Rules.nameOf(given))) {
            throw file.refuse("it was trained with " + describe(stored) + ", not " + describe(Rules.nameOf(given)));
        }
        return given == null ? Loss.named(stored) : given;
    }

    private static String describe(String name) {
        return name.isEmpty() ? "a loss of your own" : "the " + name + " loss";
    }
}
