package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Bounds;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Schema;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.sgd.Hashing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The schemas of a file's models as bytes. */
final class SchemaSection {
    private SchemaSection() {}

    static void write(List<Predictor> models, SectionWriter out) {
        write(models.get(0).schema.hashing(), out);
        out.section(Section.SCHEMAS);
        for (Predictor model : models) {
            Schema schema = model.schema;
            out.putBoolean(schema.loss() != null).putString(Objects.requireNonNullElse(schema.loss(), ""));
            write(model.denseRange(), out.putBoolean(schema.mapped()));
        }
        if (models.stream().anyMatch(model -> model.schema.bounds() != null)) {
            writeBounds(models, out.section(Section.BOUNDS));
        }
    }

    /** The classes of one optimizer may share their bounds, which are then written once. */
    @SuppressWarnings("ReferenceEquality") // Sharing is what it looks for.
    private static void writeBounds(List<Predictor> models, SectionWriter out) {
        Bounds last = null;
        for (Predictor model : models) {
            Bounds bounds = model.schema.bounds();
            out.putBoolean(bounds != null).putBoolean(bounds == last);
            if (bounds != null && bounds != last) {
                int[] columns = Objects.requireNonNullElse(bounds.columns, new int[0]);
                out.putBoolean(bounds.takesMissing).putInt(columns.length);
                Arrays.stream(columns).forEach(out::putInt);
                out.putDoubles(bounds.ranges);
            }
            last = bounds;
        }
    }

    private static Bounds readBounds(ByteBuffer in) {
        boolean takesMissing = ModelFile.getBoolean(in);
        int[] columns = new int[ModelFile.count(in, Integer.BYTES)];
        Arrays.setAll(
                columns,
                at -> Require.within(
                        "a bounded feature", in.getInt(), at == 0 ? 0 : columns[at - 1] + 1, Integer.MAX_VALUE - 1));
        return new Bounds(
                columns.length == 0 ? null : columns, Require.finite("bounds", ModelFile.getDoubles(in)), takesMissing);
    }

    static void write(DenseRange range, SectionWriter out) {
        out.putInt(range.first()).putInt(range.length());
    }

    static void write(@Nullable Hashing hashing, SectionWriter out) {
        if (hashing != null) {
            out.section(Section.HASHING).putInt(hashing.width()).putInt(hashing.seed());
        }
    }

    /** Returns a schema for each of {@code count} models. */
    static List<Schema> read(ModelFile file, int count) throws ModelFormatException {
        List<Schema> schemas = readUnbounded(file, count);
        return !file.has(Section.BOUNDS)
                ? schemas
                : file.parse(Section.BOUNDS, "bounds", in -> {
                    List<Schema> all = new ArrayList<>();
                    Bounds last = null;
                    for (Schema schema : schemas) {
                        boolean bounded = ModelFile.getBoolean(in), asLast = ModelFile.getBoolean(in);
                        last = !bounded ? null : asLast ? last : readBounds(in);
                        all.add(schema.withBounds(last));
                    }
                    return all;
                });
    }

    private static List<Schema> readUnbounded(ModelFile file, int count) throws ModelFormatException {
        Hashing hashing = readHashing(file);
        if (file.has(Section.SCHEMAS)) {
            return file.parse(
                    Section.SCHEMAS,
                    "schema",
                    in -> Stream.generate(() -> read(in, hashing)).limit(count).toList());
        }
        // Checkpoints, and all files before format 3, have these facts in other sections.
        Section options = file.has(Section.FIT) ? Section.FIT : Section.OPTIMIZER;
        String loss = file.has(options)
                ? file.parse(options, "loss", ModelFile::getString)
                : count > 1 ? Schema.SOFTMAX : null;
        DenseRange dense = file.has(Section.NO_COLUMN_ZERO) ? DenseRange.UNKNOWN : null;
        return Collections.nCopies(count, new Schema(hashing, loss, file.has(Section.RBF), dense));
    }

    private static Schema read(ByteBuffer in, @Nullable Hashing hashing) {
        boolean knowsLoss = ModelFile.getBoolean(in);
        String loss = ModelFile.getString(in);
        return new Schema(hashing, knowsLoss ? loss : null, ModelFile.getBoolean(in), readRange(in));
    }

    static DenseRange readRange(ByteBuffer in) {
        return new DenseRange(
                Require.within("a dense row's first feature", in.getInt(), 0, 1),
                Require.within("a dense row's length", in.getInt(), DenseRange.UNKNOWN.length(), Integer.MAX_VALUE));
    }

    static @Nullable Hashing readHashing(ModelFile file) throws ModelFormatException {
        return file.has(Section.HASHING)
                ? file.parse(Section.HASHING, "hashing", in -> new Hashing(in.getInt(), in.getInt()))
                : null;
    }
}
