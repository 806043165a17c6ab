package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import java.nio.ByteBuffer;

/** A {@link Model} as bytes. */
public final class ModelSection {
    private ModelSection() {}

    public static byte[] toFile(Model model) {
        return write(model, new SectionWriter().section(Section.MODEL)).finish();
    }

    public static Model read(ModelFile file) throws ModelFormatException {
        return file.parse(Section.MODEL, "single model", ModelSection::read);
    }

    static SectionWriter write(Model model, SectionWriter out) {
        return out.putDoubles(model.weights).putDouble(model.intercept);
    }

    static Model read(ByteBuffer in) {
        return Model.checked(ModelFile.getDoubles(in), in.getDouble());
    }
}
