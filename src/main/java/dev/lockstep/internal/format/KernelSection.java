package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.Inputs;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A fit's feature map as bytes. Its frequencies are drawn again from the seed. */
public final class KernelSection {
    private KernelSection() {}

    static void write(@Nullable Fourier map, SectionWriter out) {
        if (map == null) {
            return;
        }
        Inputs inputs = map.inputs;
        out.section(Section.KERNEL)
                .putInt(map.features)
                .putDouble(map.bandwidth)
                .putLong(map.seed);
        out.putInt(inputs.columns).putBoolean(inputs.countsFromOne).putInt(inputs.count());
        for (int j = 0; j < inputs.count(); j++) {
            out.putInt(inputs.columnOf[j]).putDouble(inputs.centre[j]).putDouble(inputs.spread[j]);
        }
    }

    static @Nullable Fourier read(ModelFile file) throws ModelFormatException {
        if (!file.has(Section.KERNEL)) {
            return null;
        }
        // Too small a heap is no damage, so the map is made outside the parser.
        return file.<Supplier<Fourier>>parse(Section.KERNEL, "kernel", in -> {
                    int features = Fourier.checkFeatures(in.getInt());
                    double bandwidth = Require.positive("the bandwidth", in.getDouble());
                    long seed = in.getLong();
                    Inputs inputs = readInputs(in);
                    return () -> new Fourier(inputs, features, bandwidth, seed);
                })
                .get();
    }

    private static Inputs readInputs(ByteBuffer in) {
        int columns = Require.within("the number of columns", in.getInt(), 0, Integer.MAX_VALUE);
        boolean countsFromOne = ModelFile.getBoolean(in);
        int[] columnOf = new int[ModelFile.count(in, Integer.BYTES + 2 * Double.BYTES)];
        double[] centre = new double[columnOf.length], spread = new double[columnOf.length];
        for (int j = 0; j < columnOf.length; j++) {
            columnOf[j] = Require.within("a kernel's column", in.getInt(), 0, columns - 1);
            centre[j] = in.getDouble();
            spread[j] = Require.positive("a column's spread", in.getDouble());
        }
        return new Inputs(columns, columnOf, Require.finite("centres", centre), spread, countsFromOne);
    }

    /** Returns the file, for a reader that would lose a feature map. */
    public static ModelFile refuseIn(ModelFile file) throws ModelFormatException {
        if (file.has(Section.KERNEL)) {
            throw file.refuse("the model needs its kernel's feature map; open it as a Fit");
        }
        return file;
    }
}
