package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import java.util.OptionalDouble;

/** The second step size of acceleration, in a checkpoint or a fit. No other rule has such a section. */
final class MomentumSection {
    private MomentumSection() {}

    static void write(OptionalDouble step, SectionWriter out) {
        step.ifPresent(alpha -> out.section(Section.MOMENTUM).putDouble(alpha));
    }

    static OptionalDouble read(ModelFile file) throws ModelFormatException {
        return file.has(Section.MOMENTUM)
                ? file.parse(
                        Section.MOMENTUM,
                        "momentum",
                        in -> OptionalDouble.of(Require.positive("the momentum step", in.getDouble())))
                : OptionalDouble.empty();
    }
}
