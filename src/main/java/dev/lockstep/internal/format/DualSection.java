package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import org.jspecify.annotations.Nullable;

/** The options of dual averaging, in a checkpoint or a fit. Plain SGD has no such section. */
final class DualSection {
    private DualSection() {}

    static void write(@Nullable DualAveraging dual, SectionWriter out) {
        if (dual != null) {
            out.section(Section.DUAL).putDouble(dual.l1()).putBoolean(dual.adaptive());
        }
    }

    static @Nullable DualAveraging read(ModelFile file) throws ModelFormatException {
        return file.has(Section.DUAL)
                ? file.parse(Section.DUAL, "l1", in -> new DualAveraging(in.getDouble(), ModelFile.getBoolean(in)))
                : null;
    }
}
