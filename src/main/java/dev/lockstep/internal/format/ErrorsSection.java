package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.train.Errors;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A fit's standard errors as bytes. */
final class ErrorsSection {
    private ErrorsSection() {}

    static void write(List<Errors> each, SectionWriter out) {
        if (!each.isEmpty()) {
            out.section(Section.ERRORS);
        }
        for (Errors errors : each) {
            out.putInt(errors.ofColumns().size());
            errors.ofColumns().forEach((column, error) -> out.putInt(column).putDouble(error));
            out.putDouble(errors.ofIntercept()).putInt(errors.notes().size());
            errors.notes().forEach(out::putString);
        }
    }

    static List<Errors> read(ModelFile file, int columns, int outputs) throws ModelFormatException {
        return file.has(Section.ERRORS)
                ? file.parse(
                        Section.ERRORS,
                        "standard errors",
                        in -> Stream.generate(() -> read(in, columns))
                                .limit(outputs)
                                .toList())
                : List.of();
    }

    private static Errors read(ByteBuffer in, int columns) {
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
    }
}
