package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.train.Errors;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fit's standard errors as bytes. */
final class ErrorsSection {
    private ErrorsSection() {}

    static void write(@Nullable Errors errors, SectionWriter out) {
        if (errors != null) {
            out.section(Section.ERRORS).putInt(errors.ofColumns().size());
            errors.ofColumns().forEach((column, error) -> out.putInt(column).putDouble(error));
            out.putDouble(errors.ofIntercept()).putInt(errors.notes().size());
            errors.notes().forEach(out::putString);
        }
    }

    static @Nullable Errors read(ModelFile file, int columns) throws ModelFormatException {
        if (!file.has(Section.ERRORS)) {
            return null;
        }
        return file.parse(Section.ERRORS, "standard errors", in -> {
            SortedMap<Integer, Double> errors = new TreeMap<>();
            for (int left = ModelFile.count(in, Integer.BYTES + Double.BYTES); left > 0; left--) {
                errors.put(Require.within("a standard error's column", in.getInt(), 0, columns - 1), in.getDouble());
            }
            double intercept = in.getDouble();
            int notes = ModelFile.count(in, Integer.BYTES);
            return new Errors(
                    errors,
                    intercept,
                    Stream.generate(() -> ModelFile.getString(in)).limit(notes).toList());
        });
    }
}
