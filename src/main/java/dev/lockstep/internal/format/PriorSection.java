package dev.lockstep.internal.format;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.io.Section;
import dev.lockstep.internal.io.SectionWriter;
import dev.lockstep.internal.solve.Coordinates;
import dev.lockstep.internal.solve.Prior;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The quadratic model of a fit's loss as bytes. Each row of the Hessian's square root is stored without its leading
 * zeros.
 */
final class PriorSection {
    private PriorSection() {}

    static void write(@Nullable Prior prior, SectionWriter out) {
        if (prior != null) {
            out.section(Section.PRIOR)
                    .putDoubles(prior.centre())
                    .putDoubles(prior.gradient())
                    .putDouble(prior.meanLoss());
            for (double[] row : prior.root()) {
                out.putDoubles(
                        Arrays.stream(row).dropWhile(number -> number == 0).toArray());
            }
        }
    }

    static @Nullable Prior read(ModelFile file, int outputs, int features) throws ModelFormatException {
        if (!file.has(Section.PRIOR)) {
            return null;
        }
        return file.parse(Section.PRIOR, "Hessian", in -> {
            double[] centre = Require.finite("the centre", ModelFile.getDoubles(in)),
                    gradient = Require.finite("the gradient", ModelFile.getDoubles(in));
            int size = Require.within(
                    "the Hessian's size", new Coordinates(outputs, features, true).size(), 1, Constants.NARROW);
            Require.same("the centre's length", centre.length, size, "the model");
            Require.same("the gradient's length", gradient.length, size, "the model");
            double meanLoss = in.getDouble();
            double[][] root = new double[size][size];
            for (double[] row : root) {
                double[] end = Require.finite("the Hessian", ModelFile.getDoubles(in));
                System.arraycopy(end, 0, row, size - Require.within("a row's length", end.length, 0, size), end.length);
            }
            return new Prior(features, centre, gradient, meanLoss, root);
        });
    }
}
