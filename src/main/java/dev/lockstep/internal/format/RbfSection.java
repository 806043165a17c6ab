package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.Inputs;
import dev.lockstep.internal.rows.ScaledColumns;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A fit's RBF feature map as bytes. Its frequencies are drawn again from the seed. */
public final class RbfSection {
    private RbfSection() {}

    static void write(@Nullable Fourier map, SectionWriter out) {
        if (map == null) {
            return;
        }
        Inputs inputs = map.inputs;
        out.section(Section.RBF).putInt(map.features).putDouble(map.bandwidth).putLong(map.seed);
        SchemaSection.write(inputs.dense, out.putInt(inputs.scale.columns));
        write(inputs.scale, out);
    }

    static void write(ScaledColumns scale, SectionWriter out) {
        out.putInt(scale.count());
        for (int j = 0; j < scale.count(); j++) {
            out.putInt(scale.columnOf[j]).putDouble(scale.centre[j]).putDouble(scale.spread[j]);
        }
    }

    /** Checks the map's number of features against the model's weights before it allocates anything for them. */
    static @Nullable Fourier read(ModelFile file) throws ModelFormatException {
        if (!file.has(Section.RBF)) {
            return null;
        }
        int features = ModelSection.readAll(file).get(0).features;
        // Running out of heap must not be reported as a damaged file, so the map is built outside the parser.
        return file.<Supplier<Fourier>>parse(Section.RBF, "kernel", in -> {
                    Require.same(
                            "the number of kernel features", Fourier.checkFeatures(in.getInt()), features, "the model");
                    double bandwidth = Require.positive("the bandwidth", in.getDouble());
                    long seed = in.getLong();
                    int columns = Require.within("the number of columns", in.getInt(), 0, Integer.MAX_VALUE);
                    DenseRange dense = file.format >= 3
                            ? SchemaSection.readRange(in)
                            : ModelFile.getBoolean(in) ? DenseRange.UNKNOWN : new DenseRange(0, columns);
                    Inputs inputs = new Inputs(readScale(in, columns), dense);
                    return () -> new Fourier(inputs, features, bandwidth, seed);
                })
                .get();
    }

    static ScaledColumns readScale(ByteBuffer in, int columns) {
        int[] columnOf = new int[ModelFile.count(in, Integer.BYTES + 2 * Double.BYTES)];
        double[] centre = new double[columnOf.length], spread = new double[columnOf.length];
        for (int j = 0; j < columnOf.length; j++) {
            columnOf[j] = Require.within("a scaled column", in.getInt(), 0, columns - 1);
            centre[j] = in.getDouble();
            spread[j] = Require.positive("a column's spread", in.getDouble());
        }
        return new ScaledColumns(columns, columnOf, Require.finite("centres", centre), spread);
    }

    /** Refuses a file with a feature map, for a reader that would drop the map. Returns the file otherwise. */
    static ModelFile refuseIn(ModelFile file) throws ModelFormatException {
        if (file.has(Section.RBF)) {
            throw file.refuse("the model needs its kernel's feature map; open it as a Fit");
        }
        return file;
    }
}
